// The queue between the thread that empties the rings and the one that unwinds. Records go in as
// the rings give them, and come out of a source in time order.
#pragma once

#include "base/relay.h"
#include "perfdata/order.h"
#include "perfdata/source.h"

// Together, the most that waits: 256 MB.
enum {
	CY_LIVE_BLOCK_SIZE = 256 << 10,
	CY_LIVE_BLOCKS = 1024,
};

// Whole records, among which FINISHED_ROUND marks the ends of rounds.
struct cy_live_block {
	uint8_t *bytes;
	size_t size;
	uint64_t newest; // once it is scanned: no record in it is later
};

CY_DEFINE_VEC(cy_live_block_vec, struct cy_live_block);
CY_DEFINE_VEC(cy_live_record_vec, const void *);

struct cy_live_queue {
	struct cy_relay relay;
	struct cy_live_block slots[CY_LIVE_BLOCKS];

	// The side that adds.
	struct cy_live_block filling;
	uint64_t sent_ns;
	struct cy_sample_scratch scratch;

	// The side that takes.
	struct cy_source source;
	struct cy_live_block_vec held; // oldest first; the last is being scanned
	size_t scanned;
	struct cy_order order;
	uint64_t safe_time;   // no record of a later round is earlier
	uint64_t released_to; // no record that still waits is this early
	struct cy_live_record_vec batch;
	bool round_has_records, ended;
};

// The queue is zeroed, and the header outlives it. The caller starts and stops the relay.
void cy_live_queue_init(struct cy_live_queue *queue, struct cy_header *header);
void cy_live_queue_deinit(struct cy_live_queue *queue);

// These wait while the queue is full. Once the relay is closed, what is added is dropped.
struct cy_error *cy_live_queue_add(struct cy_live_queue *queue, const struct cy_record *record);
struct cy_error *cy_live_queue_end_round(struct cy_live_queue *queue);
// Sends on what was added.
void cy_live_queue_flush(struct cy_live_queue *queue);
