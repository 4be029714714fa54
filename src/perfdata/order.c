#include "perfdata/order.h"

void cy_order_deinit(struct cy_order *order)
{
	cy_timed_record_vec_deinit(&order->waiting);
	cy_run_vec_deinit(&order->runs);
}

static void end_last_run(struct cy_order *order)
{
	if (order->runs.count)
		order->runs.items[order->runs.count - 1].end = order->waiting.count;
}

bool cy_order_start_run(struct cy_order *order)
{
	end_last_run(order);
	// No run may be empty, so there must be room for its first record.
	return cy_timed_record_vec_reserve(&order->waiting, order->waiting.count + 1) &&
	       cy_run_vec_push(&order->runs, (struct cy_run){ .start = order->waiting.count });
}

static bool comes_before(const struct cy_run *a, const struct cy_run *b)
{
	return a->time != b->time ? a->time < b->time : a->start < b->start;
}

static void sift_down(struct cy_run_vec *heap, size_t at)
{
	struct cy_run moving = heap->items[at];
	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
			 comes_before(&heap->items[child + 1], &heap->items[child]);
		if (!comes_before(&heap->items[child], &moving))
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = moving;
}

void cy_order_release(struct cy_order *order, uint64_t limit)
{
	end_last_run(order);
	CY_FOR_EACH(run, &order->runs)
		run->time = order->waiting.items[run->start].time;
	for (size_t at = order->runs.count / 2; at--;)
		sift_down(&order->runs, at);
	order->limit = limit;
	order->merging = true;
}

static int compare_starts(const void *a, const void *b)
{
	return CY_COMPARE(((const struct cy_run *)a)->start, ((const struct cy_run *)b)->start);
}

// Moves what still waits to the front, in its order of arrival.
static void finish_merging(struct cy_order *order)
{
	cy_run_vec_sort(&order->runs, compare_starts);
	struct cy_timed_record *records = order->waiting.items;
	size_t kept = 0;
	CY_FOR_EACH(run, &order->runs) {
		size_t length = run->end - run->start;
		memmove(records + kept, records + run->start, length * sizeof(*records));
		*run = (struct cy_run){ .start = kept, .end = kept + length };
		kept += length;
	}
	order->waiting.count = kept;
	order->previous = kept ? records[kept - 1].time : 0;
	order->merging = false;
}

size_t cy_order_take(struct cy_order *order, const void **records, size_t most)
{
	struct cy_run_vec *heap = &order->runs;
	const struct cy_timed_record *waiting = order->waiting.items;
	for (size_t taken = 0; taken < most; taken++) {
		struct cy_run *first = heap->items;
		if (!heap->count || first->time > order->limit) {
			finish_merging(order);
			return taken;
		}
		records[taken] = waiting[first->start++].record;
		if (CY_LIKELY(first->start < first->end))
			first->time = waiting[first->start].time;
		else
			*first = heap->items[--heap->count];
		sift_down(heap, 0);
	}
	return most;
}
