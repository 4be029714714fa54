#include "profile/thread_times.h"

#include "perfdata/off_cpu.h"

bool cy_is_cpu_clock(const char *event_name)
{
	return cy_starts_with(event_name, "cpu-clock") || cy_starts_with(event_name, "task-clock");
}

bool cy_is_off_cpu_time(const char *event_name)
{
	return cy_starts_with(event_name, CY_OFF_CPU_EVENT);
}

bool cy_thread_times_start(struct cy_thread_times *times, const struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events) {
		if (!times->clock && cy_is_cpu_clock((*event)->name))
			times->clock = *event;
		if (cy_is_off_cpu_time((*event)->name))
			times->off_cpu = *event;
	}
	times->has_clock = times->clock;
	return times->off_cpu;
}

struct cy_error *cy_thread_times_add(struct cy_thread_times *times, const struct cy_hit *hit)
{
	if (hit->event != times->clock && hit->event != times->off_cpu)
		return NULL;
	uint64_t *number = cy_u64_map_at(&times->numbers, (uintptr_t)hit->thread);
	CY_TRY_ALLOC(number);
	if (!*number) {
		struct cy_thread_time thread = { hit->thread->pid, hit->thread->tid };
		CY_TRY_ALLOC(cy_thread_time_vec_push(&times->threads, thread));
		*number = times->threads.count;
	}
	struct cy_thread_time *thread = &times->threads.items[*number - 1];
	if (!thread->name || strcmp(thread->name, hit->thread->name.start) != 0)
		CY_TRY_ALLOC(thread->name = cy_strings_intern(&times->names, hit->thread->name));
	if (hit->event == times->clock) {
		thread->on_cpu += hit->sample.period;
		return NULL;
	}
	thread->off_cpu += hit->sample.period;
	times->has_stacks |= hit->sample.chain_length || hit->sample.user_stack.left;
	return NULL;
}

static int busiest_first(const void *left, const void *right)
{
	const struct cy_thread_time *a = left, *b = right;
	return CY_COMPARE(b->on_cpu, a->on_cpu)	    ?:
	       CY_COMPARE(b->off_cpu, a->off_cpu) ?:
						    CY_COMPARE(a->tid, b->tid);
}

void cy_thread_times_finish(struct cy_thread_times *times)
{
	cy_thread_time_vec_sort(&times->threads, busiest_first);
	times->clock = times->off_cpu = NULL;
}

static int by_identity(const void *left, const void *right)
{
	const struct cy_thread_time *a = left, *b = right;
	return strcmp(a->host, b->host) ?: CY_COMPARE(a->pid, b->pid) ?: CY_COMPARE(a->tid, b->tid);
}

struct cy_error *cy_thread_times_merge(struct cy_thread_times *sum,
				       const struct cy_thread_times *part, const char *host)
{
	if (!part->threads.count)
		return NULL;
	sum->has_clock |= part->has_clock;
	sum->has_stacks |= part->has_stacks;
	size_t known = sum->threads.count;
	cy_thread_time_vec_sort(&sum->threads, by_identity);
	CY_FOR_EACH(theirs, &part->threads) {
		struct cy_thread_time thread = *theirs;
		thread.host = cy_strings_intern(&sum->names, cy_text_of(host));
		thread.name = cy_strings_intern(&sum->names, cy_text_of(thread.name));
		CY_TRY_ALLOC(thread.host && thread.name);
		struct cy_thread_time *same = known ? bsearch(&thread, sum->threads.items, known,
							      sizeof(thread), by_identity)
						    : NULL;
		if (!same) {
			CY_TRY_ALLOC(cy_thread_time_vec_push(&sum->threads, thread));
			continue;
		}
		same->on_cpu += thread.on_cpu;
		same->off_cpu += thread.off_cpu;
	}
	cy_thread_times_finish(sum);
	return NULL;
}

void cy_thread_times_deinit(struct cy_thread_times *times)
{
	cy_thread_time_vec_deinit(&times->threads);
	cy_u64_map_deinit(&times->numbers);
	cy_strings_deinit(&times->names);
}
