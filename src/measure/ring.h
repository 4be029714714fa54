// A ring is memory shared with the kernel, which appends whole records at the head while the reader
// releases them at the tail. Both positions only grow; the size is a power of two.
#pragma once

#include "abi/record.h"

// Zeroed, it is not mapped.
struct cy_ring {
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	size_t size;
	int fd; // of the event that owns it
	// The kernel writes from high addresses to low, over the oldest records, and has no tail.
	bool backward;
	uint64_t samples_head, others_head; // where it was when each kind was last copied
};

// The unread bytes: the second piece is what wrapped round to the ring's start. A record may be
// cut between the two, but never its header, since records are multiples of 8 bytes.
struct cy_ring_span {
	const uint8_t *first, *second;
	size_t first_size, second_size;
};

static inline struct cy_ring_span cy_ring_span_of(const void *records, size_t size)
{
	return (struct cy_ring_span){ .first = records, .first_size = size };
}

// Both set errno on failure. The second is for an event with `write_backward`.
bool cy_ring_map(struct cy_ring *ring, int fd, size_t size);
bool cy_ring_map_backward(struct cy_ring *ring, int fd, size_t size);
void cy_ring_unmap(struct cy_ring *ring);

static inline struct cy_ring_span cy_ring_peek(const struct cy_ring *ring)
{
	// Acquire: the records are in memory before the head that covers them.
	uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->control->data_tail;
	size_t offset = tail & (ring->size - 1);
	size_t before_end = CY_MIN(head - tail, ring->size - offset);
	return (struct cy_ring_span){ ring->data + offset, ring->data, before_end,
				      head - tail - before_end };
}

static inline void cy_ring_release(struct cy_ring *ring, struct cy_ring_span span)
{
	// Release: our reads are over before the kernel may write there again.
	uint64_t tail = ring->control->data_tail + span.first_size + span.second_size;
	__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
}

// Takes the next record off a span, or returns false at its end. One that was cut in two is joined
// in `spare`, which has room for CY_RECORD_MAX_SIZE bytes.
bool cy_ring_span_take(struct cy_ring_span *span, uint8_t *spare, struct cy_record *ret);

// Each copies the records of one kind that a backward ring has got since its last call, oldest
// first, to the end of `copy`, which is as large as the ring. The first pauses the ring meanwhile.
// The second sets *missed if it came too late for some.
struct cy_ring_span cy_ring_copy_samples(struct cy_ring *ring, uint8_t *copy);
struct cy_ring_span cy_ring_copy_others(struct cy_ring *ring, uint8_t *copy, bool *missed);
