// Waiting for memory would be most of the time per sample. So a record is fetched well ahead of its
// turn, then what is known of its addresses, and then what that points to. Every record is taken
// for a sample of the first event: a wrong guess only wastes a fetch.
#pragma once

#include "replay/memo.h"
#include "replay/state.h"

// How many records ahead each step is taken.
enum {
	CY_AHEAD_HEADER = 16,
	CY_AHEAD_BODY = 8,
	CY_AHEAD_LEAF = 4,
	CY_AHEAD_CHAIN = 2,
};

enum {
	CY_FORESEEN_BYTES = 512, // of a record
};

struct cy_foresight {
	const struct cy_replay *replay;
	const struct cy_memo *memo;
	const void *const *records;
	size_t count;		// of the records that have enough after them
	size_t ip_at, chain_at; // in a sample's body; the latter is 0 if no chain is expected
};

static inline struct cy_foresight cy_foresight_of(const struct cy_replay *replay,
						  const struct cy_batch *batch)
{
	const struct cy_attr *attr = &replay->header->events.items[0]->attr;
	bool is_of_use = batch->count > CY_AHEAD_HEADER && !replay->header->swapped;
	return (struct cy_foresight){
		.replay = replay,
		.memo = replay->visitor->memo,
		.records = batch->items,
		.count = is_of_use ? batch->count - CY_AHEAD_HEADER : 0,
		.ip_at = attr->sample_type & PERF_SAMPLE_IDENTIFIER ? sizeof(uint64_t) : 0,
		.chain_at = cy_attr_chain_place(attr),
	};
}

// A sample's address and pid, and the rest of its body. In a short record they are 0.
struct cy_glimpse {
	uint64_t ip;
	int32_t pid;
	struct cy_cursor body;
};

CY_INLINE struct cy_glimpse cy_glimpse_at(const struct cy_foresight *foresight, size_t at)
{
	struct cy_glimpse glimpse = { .body = cy_record_at(foresight->records[at], false).body };
	struct cy_cursor fields = glimpse.body;
	if (fields.left >= foresight->ip_at + 2 * sizeof(uint64_t)) {
		cy_cursor_bytes(&fields, foresight->ip_at);
		glimpse.ip = cy_cursor_u64(&fields);
		glimpse.pid = (int32_t)cy_cursor_u32(&fields);
	}
	return glimpse;
}

CY_INLINE void cy_foresee_chain(const struct cy_foresight *foresight, struct cy_glimpse sample)
{
	cy_cursor_bytes(&sample.body, foresight->chain_at);
	uint64_t length = cy_cursor_u64(&sample.body);
	const cy_packed_u64 *chain = cy_cursor_array(&sample.body, length, sizeof(*chain));
	for (size_t i = 0; chain && i < length; i++)
		__builtin_prefetch(
			cy_memo_line_of(foresight->memo, cy_pin_hash(sample.pid, chain[i])));
}

// Fetches the note of a leaf that is new to its process, but maybe not to its file.
void cy_foresee_new_leaf(const struct cy_foresight *foresight, int32_t pid, uint64_t ip);

CY_INLINE void cy_foresee_leaf(const struct cy_foresight *foresight, struct cy_glimpse sample)
{
	const struct cy_memo *memo = foresight->memo;
	struct cy_pin pin = { sample.ip, .hash = cy_pin_hash(sample.pid, sample.ip) };
	if (memo->used)
		cy_memo_expect_bytes(memo, pin);
	else if (CY_UNLIKELY(cy_memo_likelier(cy_memo_ways_of(memo, pin), pin.address)->address !=
			     pin.address))
		cy_foresee_new_leaf(foresight, sample.pid, sample.ip);
}

// Call it before each record's turn.
CY_INLINE void cy_foresee(const struct cy_foresight *foresight, size_t at)
{
	if (CY_UNLIKELY(at >= foresight->count))
		return;
	__builtin_prefetch(foresight->records[at + CY_AHEAD_HEADER]);
	__builtin_prefetch((const char *)foresight->records[at + CY_AHEAD_HEADER] + 32);

	struct cy_glimpse sample = cy_glimpse_at(foresight, at + CY_AHEAD_BODY);
	size_t size = CY_MIN(sample.body.left, (size_t)CY_FORESEEN_BYTES);
	for (; size > CY_CACHE_LINE / 2; size -= CY_MIN(size, (size_t)CY_CACHE_LINE))
		__builtin_prefetch(sample.body.at + size - 1);
	uint32_t hash = cy_pin_hash(sample.pid, sample.ip);
	const struct cy_memo *memo = foresight->memo;
	if (!memo) {
		__builtin_prefetch(cy_known_pair_of(foresight->replay, hash));
		return;
	}
	__builtin_prefetch(cy_memo_line_of(memo, hash));

	if (foresight->chain_at)
		cy_foresee_chain(foresight, cy_glimpse_at(foresight, at + CY_AHEAD_CHAIN));
	else
		cy_foresee_leaf(foresight, cy_glimpse_at(foresight, at + CY_AHEAD_LEAF));
}
