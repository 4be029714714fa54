// The part of a replay that makes hits of an SPE trace, between the ordinary records.
//
// A core hands over its buffer long after it wrote the first record in it. So the buffers of a file
// are all found before the replay begins, and read in place when their time comes. Those of a pipe
// are copied as they arrive, and wait only a few rounds for the records of their time.
#pragma once

#include "perfdata/spe_streams.h"
#include "replay/replay.h"

enum {
	// By then the source has given every ordinary record from before a round's end.
	CY_TRACE_ROUNDS = 3
};

struct cy_task_ids {
	int32_t pid, tid;
};

CY_DEFINE_MAP(cy_running_map, uint64_t, struct cy_task_ids, cy_hash_integer, cy_equal_integer);

struct cy_trace {
	struct cy_replay *replay;
	struct cy_itrace wanted;
	const struct cy_event *events[CY_SYNTHETIC_EVENTS];
	struct cy_spe_streams streams;
	struct cy_running_map running; // by CPU

	bool previewed;		// every buffer is in the streams already
	bool records_are_timed; // the source holds ordinary records back, to order them
	uint64_t round_ends[CY_TRACE_ROUNDS]; // how many buffers there were, oldest first
	uint64_t now;			      // the time of the latest ordinary record
	uint64_t bytes_shed;

	struct cy_hit hit;
	struct cy_branch branches[CY_SPE_MAX_BRANCHES];

	uint64_t late, truncations;
};

// Sets *ret to null if the source has no SPE trace. Otherwise it adds the events to the header.
struct cy_error *cy_trace_create(struct cy_replay *replay, struct cy_trace **ret);
void cy_trace_destroy(struct cy_trace *trace);

// Visits what the trace has before this record, and notes what the record means for the rest.
struct cy_error *cy_trace_advance(struct cy_trace *trace, const struct cy_record *record);
// Visits all that is left, and warns of what was amiss.
struct cy_error *cy_trace_finish(struct cy_trace *trace);
// The replay's outcome, given what it is otherwise. Beside another error, damage is only a warning.
struct cy_error *cy_trace_add_damage(const struct cy_trace *trace, struct cy_error *err);

// trace_samples.c
struct cy_error *cy_trace_add_events(struct cy_trace *trace, struct cy_header *header);
// Visits the hits of the stream's record.
struct cy_error *cy_trace_visit(struct cy_trace *trace, struct cy_aux_stream *stream);
