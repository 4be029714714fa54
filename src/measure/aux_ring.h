// An AUX ring is a second buffer beside a ring, which hardware fills with bytes of its own format.
// Its head and tail are in the ring's control page, and work as the ring's do.
#pragma once

#include "measure/ring.h"
#include "perfdata/writer.h"

// Set `cpu` and `tid`, and zero the rest.
struct cy_aux_ring {
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	size_t size; // a power of two of pages
	int cpu;
	int tid; // whom readers blame until they learn better, or -1
};

// An AUXTRACE record. The bytes follow it, and its header's size leaves them out.
struct cy_aux_piece {
	struct perf_event_header header;
	uint64_t size, offset, reference;
	uint32_t index;
	int32_t tid, cpu;
	uint32_t unused;
};

// The ring's event must be one that writes such data. Sets errno on failure.
bool cy_aux_ring_map(struct cy_aux_ring *aux, const struct cy_ring *ring, size_t size);
void cy_aux_ring_unmap(struct cy_aux_ring *aux);

// Moves the unread bytes, if there are any, into an AUXTRACE record. *ret is how many they were.
struct cy_error *cy_aux_ring_drain(struct cy_aux_ring *aux, struct cy_writer *writer, size_t *ret);
