#include "measure/ring.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

static bool map(struct cy_ring *ring, int fd, size_t size, bool backward)
{
	// Mapping it writable tells the kernel to respect the tail, and not to overwrite.
	size_t page = (size_t)getpagesize();
	void *memory =
		mmap(NULL, page + size, PROT_READ | (backward ? 0 : PROT_WRITE), MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return false;
	*ring = (struct cy_ring){ memory, (const uint8_t *)memory + page, size, fd, backward };
	return true;
}

bool cy_ring_map(struct cy_ring *ring, int fd, size_t size)
{
	return map(ring, fd, size, false);
}

bool cy_ring_map_backward(struct cy_ring *ring, int fd, size_t size)
{
	return map(ring, fd, size, true);
}

void cy_ring_unmap(struct cy_ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	*ring = (struct cy_ring){ 0 };
}

bool cy_ring_span_take(struct cy_ring_span *span, uint8_t *spare, struct cy_record *ret)
{
	if (span->first_size < CY_RECORD_HEADER_SIZE)
		return false;
	*ret = cy_record_at(span->first, false);
	if (ret->size < CY_RECORD_HEADER_SIZE || ret->size > span->first_size + span->second_size)
		return false;
	if (CY_LIKELY(ret->size < span->first_size) || !span->second_size) {
		span->first += ret->size;
		span->first_size -= ret->size;
		return true;
	}
	size_t wrapped = ret->size - span->first_size;
	memcpy(mempcpy(spare, span->first, span->first_size), span->second, wrapped);
	*ret = cy_record_at(spare, false);
	*span = (struct cy_ring_span){ .first = span->second + wrapped,
				       .first_size = span->second_size - wrapped };
	return true;
}

static uint64_t head_of(const struct cy_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

// Walks from the newest record towards *since, and moves that to the head. A record is trusted if,
// once it has been read, it still lies within `reach` of the head. Returns whether all were.
static bool copy_backward(const struct cy_ring *ring, uint64_t *since, size_t reach, bool samples,
			  uint8_t **copy)
{
	uint64_t at = head_of(ring), end = *since;
	*since = at;
	while (at != end) {
		size_t offset = at & (ring->size - 1);
		struct cy_record record = cy_record_at(ring->data + offset, false);
		at += record.size;
		if (record.size < CY_RECORD_HEADER_SIZE || at - *since > reach)
			return false;
		size_t size = (record.type == PERF_RECORD_SAMPLE) == samples ? record.size : 0;
		size_t before_end = CY_MIN(size, ring->size - offset);
		memcpy(mempcpy(*copy - size, ring->data + offset, before_end), ring->data,
		       size - before_end);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (at - head_of(ring) > reach)
			return false;
		*copy -= size;
	}
	return true;
}

struct cy_ring_span cy_ring_copy_samples(struct cy_ring *ring, uint8_t *copy)
{
	// What comes during the pause is counted as lost, so nothing is done in it but to copy.
	uint8_t *end = copy + ring->size, *start = end;
	ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
	copy_backward(ring, &ring->samples_head, ring->size, true, &start);
	ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
	return cy_ring_span_of(start, (size_t)(end - start));
}

struct cy_ring_span cy_ring_copy_others(struct cy_ring *ring, uint8_t *copy, bool *missed)
{
	// The kernel may be writing a record that the head does not cover yet.
	size_t reach = ring->size - CY_MIN(ring->size / 4, (size_t)CY_RECORD_MAX_SIZE);
	uint8_t *end = copy + ring->size, *start = end;
	*missed |= !copy_backward(ring, &ring->others_head, reach, false, &start);
	return cy_ring_span_of(start, (size_t)(end - start));
}
