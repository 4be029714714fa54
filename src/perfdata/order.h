// Puts records in time order. A recorder empties one CPU's buffer after another, so records arrive
// as a few long runs that are each in order already. This notes where the runs start, and merges
// them. Records of equal time stay in their order of arrival. Zeroed, it is empty.
#pragma once

#include "base/vec.h"

struct cy_timed_record {
	uint64_t time;
	const void *record;
};

struct cy_run {
	uint64_t time; // that of its first record, while merging
	size_t start, end;
};

CY_DEFINE_VEC(cy_timed_record_vec, struct cy_timed_record);
CY_DEFINE_VEC(cy_run_vec, struct cy_run);

struct cy_order {
	struct cy_timed_record_vec waiting;
	struct cy_run_vec runs; // a heap, while merging
	uint64_t previous;	// the time of the record added last
	uint64_t newest;	// the greatest time so far
	uint64_t limit;
	bool merging;
};

void cy_order_deinit(struct cy_order *order);

CY_MUST_USE bool cy_order_start_run(struct cy_order *order);

// Not while merging. False if memory runs out.
CY_MUST_USE CY_INLINE bool cy_order_add(struct cy_order *order, uint64_t time, const void *record)
{
	if (CY_UNLIKELY(time < order->previous || !order->runs.count) && !cy_order_start_run(order))
		return false;
	order->previous = time;
	order->newest = CY_MAX(order->newest, time);
	return cy_timed_record_vec_push(&order->waiting, (struct cy_timed_record){ time, record });
}

// Starts merging the records up to a time. Take them until `merging` is false again.
void cy_order_release(struct cy_order *order, uint64_t limit);
size_t cy_order_take(struct cy_order *order, const void **records, size_t most);
