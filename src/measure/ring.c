#include "measure/ring.h"

#include <sys/mman.h>

bool cy_ring_map(struct cy_ring *ring, int fd, size_t size)
{
	// Mapping it writable tells the kernel to respect the tail, and not to overwrite.
	size_t page = (size_t)getpagesize();
	void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return false;
	*ring = (struct cy_ring){ memory, (const uint8_t *)memory + page, size, fd };
	return true;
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
