#include "measure/aux_ring.h"

#include <sys/mman.h>

bool cy_aux_ring_map(struct cy_aux_ring *aux, const struct cy_ring *ring, size_t size)
{
	size_t offset = (size_t)getpagesize() + ring->size;
	ring->control->aux_offset = offset;
	ring->control->aux_size = size;
	// Writable, as a ring is, so that nothing unread is overwritten.
	void *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, (off_t)offset);
	if (memory == MAP_FAILED)
		return false;
	aux->control = ring->control;
	aux->data = memory;
	aux->size = size;
	return true;
}

void cy_aux_ring_unmap(struct cy_aux_ring *aux)
{
	if (aux->data)
		munmap((void *)aux->data, aux->size);
	aux->data = NULL;
}

struct cy_error *cy_aux_ring_drain(struct cy_aux_ring *aux, struct cy_writer *writer, size_t *ret)
{
	static const uint8_t padding[8];
	uint64_t head = __atomic_load_n(&aux->control->aux_head, __ATOMIC_ACQUIRE);
	*ret = CY_MIN(head - aux->control->aux_tail, aux->size);
	if (!*ret)
		return NULL;
	uint64_t tail = head - *ret;
	size_t offset = tail & (aux->size - 1), before_end = CY_MIN(*ret, aux->size - offset);
	struct cy_aux_piece record = {
		.header = { .type = CY_RECORD_AUXTRACE, .size = sizeof(record) },
		.size = CY_ALIGN_UP(*ret, sizeof(padding)),
		.offset = tail,
		.reference = writer->size, // any number that no other piece has
		.index = (uint32_t)aux->cpu,
		.tid = aux->tid,
		.cpu = aux->cpu,
	};
	CY_TRY(cy_writer_append(writer, &record, sizeof(record)));
	CY_TRY(cy_writer_append(writer, aux->data + offset, before_end));
	CY_TRY(cy_writer_append(writer, aux->data, *ret - before_end));
	CY_TRY(cy_writer_append(writer, padding, record.size - *ret));
	__atomic_store_n(&aux->control->aux_tail, head, __ATOMIC_RELEASE);
	return NULL;
}
