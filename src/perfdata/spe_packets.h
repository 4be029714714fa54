// Arm's Statistical Profiling Extension writes a record for each operation that it samples, as a
// run of packets. A packet is a header of one or two bytes and a payload of up to eight, which is
// little-endian whatever the recording is.
#pragma once

#include "base/out.h"
#include "perfdata/spe_info.h"

enum cy_spe_kind {
	CY_SPE_BAD, // no known header, or cut short
	CY_SPE_PADDING,
	CY_SPE_END,
	CY_SPE_TIMESTAMP, // also ends the record
	CY_SPE_EVENTS,
	CY_SPE_SOURCE,
	CY_SPE_CONTEXT,
	CY_SPE_OPERATION,
	CY_SPE_COUNTER,
	CY_SPE_ADDRESS,
	CY_SPE_PREFIX, // the first byte of a long header; no packet has this kind
};

// The indexes of address, counter and operation packets.
enum cy_spe_address {
	CY_SPE_INSTRUCTION,
	CY_SPE_TARGET,
	CY_SPE_DATA,
	CY_SPE_PHYSICAL,
	CY_SPE_PREVIOUS_TARGET,
	CY_SPE_ADDRESSES,
};

enum cy_spe_counter {
	CY_SPE_TOTAL_CYCLES,
	CY_SPE_ISSUE_CYCLES,
	CY_SPE_TRANSLATION_CYCLES,
};

enum cy_spe_class {
	CY_SPE_OTHER,
	CY_SPE_ACCESS,
	CY_SPE_BRANCH,
};

// The bits of an events packet that samples depend on.
enum cy_spe_event {
	CY_SPE_L1_ACCESS = 1 << 2,
	CY_SPE_L1_MISS = 1 << 3,
	CY_SPE_TLB_ACCESS = 1 << 4,
	CY_SPE_TLB_MISS = 1 << 5,
	CY_SPE_NOT_TAKEN = 1 << 6,
	CY_SPE_MISPREDICTED = 1 << 7,
	CY_SPE_LLC_ACCESS = 1 << 8,
	CY_SPE_LLC_MISS = 1 << 9,
	CY_SPE_REMOTE = 1 << 10,
	CY_SPE_TRANSACTION = 1 << 16,
	CY_SPE_PARTIAL_PREDICATE = 1 << 17,
	CY_SPE_EMPTY_PREDICATE = 1 << 18,
	CY_SPE_L2_ACCESS = 1 << 19,
	CY_SPE_L2_MISS = 1 << 20,
	CY_SPE_MODIFIED = 1 << 21,
	CY_SPE_RECENTLY_FETCHED = 1 << 22,
	CY_SPE_SNOOPED = 1 << 23,
};

// The bits of an operation packet, by its class.
enum cy_spe_operation {
	CY_SPE_STORE = 1 << 0,
	CY_SPE_PREDICATED = 1 << 2, // of SVE, in either class

	CY_SPE_CONDITIONAL = 1 << 0,
	CY_SPE_INDIRECT = 1 << 1,
	CY_SPE_LINK_BITS = 3 << 3, // older cores leave them zero
	CY_SPE_CALL = 1 << 3,
	CY_SPE_RETURN = 2 << 3,
	CY_SPE_JUMP = 3 << 3,
};

CY_INLINE enum cy_simd cy_spe_extension(enum cy_spe_class class, unsigned operation)
{
	if (class == CY_SPE_ACCESS && (operation & 0xfe) == 0x04)
		return CY_SIMD_ASE;
	if (class == CY_SPE_ACCESS)
		return (operation & 0x0a) == 0x08 ? CY_SIMD_SVE : CY_SIMD_NONE;
	if (class != CY_SPE_OTHER)
		return CY_SIMD_NONE;
	if ((operation & 0x09) == 0x08)
		return operation & 0x80 ? CY_SIMD_SME : CY_SIMD_SVE;
	return (operation & 0xfc) == 0x04 ? CY_SIMD_ASE : CY_SIMD_NONE;
}

struct cy_spe_packet {
	enum cy_spe_kind kind;
	unsigned index;
	uint64_t payload;
};

extern const uint8_t cy_spe_kinds[256];

CY_INLINE uint64_t cy_spe_payload(struct cy_cursor *bytes, unsigned header)
{
	unsigned size = 1U << cy_bits(header, 4, 2);
	uint64_t payload = 0;
	if (CY_LIKELY(bytes->left >= sizeof(payload)))
		memcpy(&payload, bytes->at, sizeof(payload));
	else
		memcpy(&payload, bytes->at, bytes->left);
	cy_cursor_bytes(bytes, size);
	return payload & UINT64_MAX >> (64 - 8 * size);
}

// Takes at least one of the bytes, of which there must be some. `start` is where their buffer
// begins, from which alignment counts.
CY_INLINE struct cy_spe_packet cy_spe_take_packet(struct cy_cursor *bytes, const uint8_t *start)
{
	unsigned header = cy_cursor_u8(bytes);
	struct cy_spe_packet packet = { cy_spe_kinds[header], header & 7, 0 };
	if (CY_UNLIKELY(packet.kind == CY_SPE_PREFIX)) {
		unsigned prefix = header & 3;
		header = cy_cursor_u8(bytes);
		packet = (struct cy_spe_packet){ cy_spe_kinds[header], prefix * 8 + (header & 7),
						 0 };
		if (packet.kind == CY_SPE_PADDING) {
			size_t gap = (size_t)(start - bytes->at) & ((2U << prefix) - 1);
			cy_cursor_bytes(bytes, CY_MIN(gap, bytes->left));
		} else if (packet.kind != CY_SPE_COUNTER && packet.kind != CY_SPE_ADDRESS) {
			packet.kind = CY_SPE_BAD;
		}
	}
	if (packet.kind >= CY_SPE_TIMESTAMP)
		packet.payload = cy_spe_payload(bytes, header);
	if (CY_UNLIKELY(bytes->failed))
		packet.kind = CY_SPE_BAD;
	return packet;
}

// The packets that follow an AUXTRACE record, a line for each, as `report -D` shows them. It writes
// nothing unless the recording's traces are SPE.
void cy_spe_write_packets(struct cy_out *out, const struct cy_header *header,
			  const struct cy_record *auxtrace);
