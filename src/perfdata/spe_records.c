#include "perfdata/spe_records.h"

enum {
	LONGEST_RECORD = 2048, // by the architecture
};

#define TOP_BYTE (UINT64_C(0xff) << 56)

const uint8_t cy_spe_kinds[256] = {
	[0x00] = CY_SPE_PADDING,	  [0x01] = CY_SPE_END,
	[0x20 ... 0x23] = CY_SPE_PREFIX,  [0x42] = CY_SPE_EVENTS,
	[0x52] = CY_SPE_EVENTS,		  [0x62] = CY_SPE_EVENTS,
	[0x72] = CY_SPE_EVENTS,		  [0x43] = CY_SPE_SOURCE,
	[0x53] = CY_SPE_SOURCE,		  [0x63] = CY_SPE_SOURCE,
	[0x73] = CY_SPE_SOURCE,		  [0x48 ... 0x4a] = CY_SPE_OPERATION,
	[0x64 ... 0x67] = CY_SPE_CONTEXT, [0x71] = CY_SPE_TIMESTAMP,
	[0x98 ... 0x9f] = CY_SPE_COUNTER, [0xb0 ... 0xb7] = CY_SPE_ADDRESS,
};

// A packet has other things in an address's top byte, which is all ones for the kernel's.
CY_INLINE uint64_t restore_address(unsigned index, uint64_t payload)
{
	enum {
		NON_SECURE_EL1 = 5,
		NON_SECURE_EL2 = 6
	};
	uint64_t level = payload >> 61;
	bool is_kernels = index == CY_SPE_DATA
				  ? cy_bits(payload, 52, 4) == 0xf
				  : index != CY_SPE_PHYSICAL &&
					    (level == NON_SECURE_EL1 || level == NON_SECURE_EL2);
	return is_kernels ? payload | TOP_BYTE : payload & ~TOP_BYTE;
}

enum outcome {
	WHOLE,
	UNFINISHED,
	BROKEN,
};

// Adds packets to a record until it ends.
CY_INLINE enum outcome gather(struct cy_spe_record *record, struct cy_cursor *bytes,
			      const uint8_t *start)
{
	while (bytes->left) {
		struct cy_spe_packet packet = cy_spe_take_packet(bytes, start);
		record->kinds |= (uint16_t)CY_BIT(packet.kind);
		switch (packet.kind) {
		case CY_SPE_PADDING:
			break;
		case CY_SPE_TIMESTAMP:
		case CY_SPE_END:
			record->timestamp = packet.payload;
			return WHOLE;
		case CY_SPE_EVENTS:
			record->events = packet.payload;
			break;
		case CY_SPE_SOURCE:
			record->source = packet.payload;
			break;
		case CY_SPE_CONTEXT:
			record->tid = (int32_t)packet.payload;
			break;
		case CY_SPE_OPERATION:
			record->class = (uint8_t)packet.index;
			record->operation = (uint8_t)packet.payload;
			break;
		case CY_SPE_COUNTER:
			if (packet.index == CY_SPE_TOTAL_CYCLES)
				record->cycles = (uint16_t)packet.payload;
			break;
		case CY_SPE_ADDRESS:
			// A second instruction means that the first one's end was lost.
			if (packet.index == CY_SPE_INSTRUCTION && record->has_instruction)
				return BROKEN;
			record->has_instruction |= packet.index == CY_SPE_INSTRUCTION;
			if (packet.index < CY_SPE_ADDRESSES)
				record->addresses[packet.index] =
					restore_address(packet.index, packet.payload);
			break;
		default:
			return BROKEN;
		}
	}
	return UNFINISHED;
}

// Any byte of a payload can pass for a header, so this asks for a record with the usual packets.
static bool begins_record(struct cy_cursor bytes, const uint8_t *start)
{
	bytes.left = CY_MIN(bytes.left, (size_t)LONGEST_RECORD);
	struct cy_cursor first = bytes;
	struct cy_spe_packet packet = cy_spe_take_packet(&first, start);
	if (packet.kind != CY_SPE_ADDRESS || packet.index != CY_SPE_INSTRUCTION)
		return false;
	struct cy_spe_record record = { 0 };
	return gather(&record, &bytes, start) == WHOLE && cy_spe_has(&record, CY_SPE_OPERATION);
}

static void drop_record(struct cy_spe_decoder *decoder, size_t size, struct cy_spe_damage *damage)
{
	damage->bytes += decoder->unfinished + size;
	damage->places++;
	decoder->unfinished = 0;
}

// The search starts where the broken record did: a cut packet may have swallowed the next's start.
static void resynchronise(struct cy_spe_decoder *decoder, struct cy_spe_damage *damage)
{
	struct cy_cursor *bytes = &decoder->bytes;
	size_t had = bytes->left;
	if (!decoder->unfinished)
		cy_cursor_u8(bytes);
	while (bytes->left && !begins_record(*bytes, decoder->start))
		cy_cursor_u8(bytes);
	drop_record(decoder, had - bytes->left, damage);
}

void cy_spe_decoder_feed(struct cy_spe_decoder *decoder, struct cy_cursor bytes)
{
	decoder->start = bytes.at;
	decoder->bytes = bytes;
}

// Cores pad each record to a fixed size.
CY_INLINE void skip_zeros(struct cy_cursor *bytes)
{
	while (bytes->left && !*bytes->at)
		cy_cursor_u8(bytes);
}

bool cy_spe_decoder_next(struct cy_spe_decoder *decoder, struct cy_spe_damage *damage)
{
	const uint64_t empty =
		CY_BIT(CY_SPE_PADDING) | CY_BIT(CY_SPE_END) | CY_BIT(CY_SPE_TIMESTAMP);
	struct cy_spe_record *record = &decoder->record;
	for (skip_zeros(&decoder->bytes); decoder->bytes.left; skip_zeros(&decoder->bytes)) {
		if (!decoder->unfinished)
			*record = (struct cy_spe_record){ 0 };
		struct cy_cursor bytes = decoder->bytes;
		enum outcome outcome = gather(record, &bytes, decoder->start);
		if (CY_UNLIKELY(outcome == BROKEN)) {
			resynchronise(decoder, damage);
			continue;
		}
		size_t size = decoder->bytes.left - bytes.left;
		decoder->bytes = bytes;
		if (CY_LIKELY(outcome == WHOLE && record->has_instruction)) {
			decoder->unfinished = 0;
			return true;
		}
		if (!(record->kinds & ~empty))
			continue;
		if (outcome == WHOLE)
			drop_record(decoder, size, damage);
		else
			decoder->unfinished += size;
	}
	return false;
}

void cy_spe_decoder_finish(struct cy_spe_decoder *decoder, struct cy_spe_damage *damage)
{
	if (decoder->unfinished)
		drop_record(decoder, 0, damage);
}
