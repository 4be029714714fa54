// Gathers the packets of one stream into records. Where it meets bytes that are no packet, it drops
// the record that they are in, and goes on at the next place where a whole one begins.
#pragma once

#include "perfdata/spe_packets.h"

// What the record lacks is zero.
struct cy_spe_record {
	uint64_t addresses[CY_SPE_ADDRESSES]; // as a program would write them
	uint64_t timestamp;
	uint64_t events;
	uint64_t source;
	int32_t tid;
	uint16_t cycles;
	uint16_t kinds; // a bit for each kind of packet that it had
	uint8_t class, operation;
	bool has_instruction;
};

CY_INLINE bool cy_spe_has(const struct cy_spe_record *record, enum cy_spe_kind kind)
{
	return record->kinds & CY_BIT(kind);
}

struct cy_spe_damage {
	uint64_t bytes, places;
};

// Zeroed, it is at the start of a stream.
struct cy_spe_decoder {
	const uint8_t *start;
	struct cy_cursor bytes;
	struct cy_spe_record record;
	size_t unfinished; // how many bytes of the record were in earlier buffers
};

// The stream's next buffer, once the one before is used up.
void cy_spe_decoder_feed(struct cy_spe_decoder *decoder, struct cy_cursor bytes);
// True if `record` is now the next one; false if the buffer is used up.
bool cy_spe_decoder_next(struct cy_spe_decoder *decoder, struct cy_spe_damage *damage);
// At the end of the stream, a record that never ended is damage.
void cy_spe_decoder_finish(struct cy_spe_decoder *decoder, struct cy_spe_damage *damage);
