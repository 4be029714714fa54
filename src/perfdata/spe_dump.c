// Packets as text, in the words of perf's dump.
#include <inttypes.h>

#include "perfdata/spe_packets.h"

enum {
	BYTES_PER_LINE = 16,
	LATE_PREFETCH_BIT = 12, // on Neoverse N1
};

static const char *const event_names[64] = {
	"EXCEPTION-GEN", "RETIRED",	     "L1D-ACCESS",
	"L1D-REFILL",	 "TLB-ACCESS",	     "TLB-REFILL",
	"NOT-TAKEN",	 "MISPRED",	     "LLC-ACCESS",
	"LLC-REFILL",	 "REMOTE-ACCESS",    "ALIGNMENT",
	[16] = "TXN",	 "SVE-PARTIAL-PRED", "SVE-EMPTY-PRED",
	"L2D-ACCESS",	 "L2D-MISS",	     "HITM",
	"LFB",		 "SNOOPED",	     "STREAMING-SVE",
	"SMCU",
};

static void write_if(struct cy_out *out, uint64_t condition, const char *word)
{
	if (condition)
		cy_out_string(out, word);
}

static void write_events(struct cy_out *out, uint64_t events, uint32_t core)
{
	cy_out_string(out, "EV");
	for (unsigned bit = 0; bit < CY_COUNT(event_names); bit++) {
		if (!(events & CY_BIT(bit)) || !event_names[bit])
			continue;
		cy_out_char(out, ' ');
		cy_out_string(out, event_names[bit]);
		events &= ~CY_BIT(bit);
	}
	if (core == CY_SPE_NEOVERSE_N1) {
		write_if(out, events & CY_BIT(LATE_PREFETCH_BIT), " LATE-PREFETCH");
		events &= ~CY_BIT(LATE_PREFETCH_BIT);
	}
	for (const char *before = " IMPDEF:"; events; events &= events - 1, before = ",")
		cy_out_printf(out, "%s%d", before, __builtin_ctzll(events));
}

static void write_vector_length(struct cy_out *out, const char *name, unsigned operation)
{
	cy_out_printf(out, "%s EVLEN %u", name, 32U << cy_bits(operation, 4, 3));
}

static void write_other(struct cy_out *out, unsigned operation)
{
	switch (cy_spe_extension(CY_SPE_OTHER, operation)) {
	case CY_SIMD_SVE:
		write_vector_length(out, "SVE-OTHER", operation);
		write_if(out, operation & 2, " FP");
		write_if(out, operation & CY_SPE_PREDICATED, " PRED");
		break;
	case CY_SIMD_SME:
		cy_out_printf(out, "SME-OTHER ETS %u",
			      128U << (cy_bits(operation, 4, 3) << 1 | cy_bits(operation, 2, 1)));
		write_if(out, operation & 2, " FP");
		break;
	default:
		cy_out_string(out, "OTHER");
		write_if(out, operation & 4, " ASE");
		write_if(out, operation & 2, " FP");
		cy_out_string(out, operation & 1 ? " COND-SELECT" : " INSN-OTHER");
	}
}

static void write_access(struct cy_out *out, unsigned operation)
{
	static const char *const subclasses[] = {
		[0x00] = " GP-REG",    [0x04] = " SIMD-FP", [0x10] = " UNSPEC-REG",
		[0x14] = " MTE-TAG",   [0x20] = " MEMCPY",  [0x24] = " MEMSET",
		[0x30] = " NV-SYSREG", [0x40] = " GCS",	    [0x44] = " GCS COMM",
	};
	unsigned subclass = operation & ~(unsigned)CY_SPE_STORE;
	cy_out_string(out, operation & CY_SPE_STORE ? "ST" : "LD");
	if (cy_spe_extension(CY_SPE_ACCESS, operation) == CY_SIMD_SVE) {
		write_vector_length(out, " SVE-SME-REG", operation);
		write_if(out, operation & CY_SPE_PREDICATED, " PRED");
		write_if(out, operation & 0x80, " SG");
	} else if ((operation & 0xe2) == 0x02) {
		write_if(out, operation & 0x04, " AT");
		write_if(out, operation & 0x08, " EXCL");
		write_if(out, operation & 0x10, " AR");
	} else if (subclass < CY_COUNT(subclasses) && subclasses[subclass]) {
		cy_out_string(out, subclasses[subclass]);
	}
}

static void write_branch(struct cy_out *out, unsigned operation)
{
	static const char *const links[] = { "", " CR-BL", " CR-RET", " CR-NON-BL-RET" };
	cy_out_char(out, 'B');
	write_if(out, operation & CY_SPE_CONDITIONAL, " COND");
	write_if(out, operation & CY_SPE_INDIRECT, " IND");
	write_if(out, operation & 4, " GCS");
	cy_out_string(out, links[cy_bits(operation, 3, 2)]);
}

static void write_address(struct cy_out *out, unsigned index, uint64_t payload)
{
	static const char *const names[] = { "PC", "TGT", "VA", "PA", "PBT" };
	if (index >= CY_SPE_ADDRESSES) {
		cy_out_printf(out, "ADDR 0x%" PRIx64 " (%u)", payload, index);
		return;
	}
	unsigned top = (unsigned)(payload >> 56);
	cy_out_printf(out, "%s 0x%" PRIx64, names[index],
		      index == CY_SPE_DATA ? payload : cy_bits(payload, 0, 56));
	if (index == CY_SPE_PHYSICAL)
		cy_out_printf(out, " ns=%u ch=%u pat=%x", top >> 7, top >> 6 & 1, top & 15);
	else if (index != CY_SPE_DATA)
		cy_out_printf(out, " el%u ns=%u", top >> 5 & 3, top >> 7);
}

static void write_meaning(struct cy_out *out, struct cy_spe_packet packet, uint32_t core)
{
	static const char *const counters[] = { " TOT", " ISSUE", " XLAT" };
	static void (*const classes[])(struct cy_out *, unsigned) = { write_other, write_access,
								      write_branch };
	switch (packet.kind) {
	case CY_SPE_PADDING:
		cy_out_string(out, "PAD");
		break;
	case CY_SPE_END:
		cy_out_string(out, "END");
		break;
	case CY_SPE_TIMESTAMP:
		cy_out_printf(out, "TS %" PRIu64, packet.payload);
		break;
	case CY_SPE_EVENTS:
		write_events(out, packet.payload, core);
		break;
	case CY_SPE_SOURCE:
		cy_out_printf(out, "DATA-SOURCE %" PRIu64, packet.payload);
		break;
	case CY_SPE_CONTEXT:
		cy_out_printf(out, "CONTEXT 0x%" PRIx64 " el%u", packet.payload,
			      (packet.index & 3) + 1);
		break;
	case CY_SPE_OPERATION:
		classes[packet.index](out, (unsigned)packet.payload);
		break;
	case CY_SPE_COUNTER:
		cy_out_printf(out, "LAT %" PRIu64 "%s", packet.payload,
			      packet.index < CY_COUNT(counters) ? counters[packet.index] : "");
		break;
	case CY_SPE_ADDRESS:
		write_address(out, packet.index, packet.payload);
		break;
	default:
		cy_out_string(out, "Bad packet!");
	}
}

static void write_bytes(struct cy_out *out, size_t offset, const uint8_t *bytes, size_t size)
{
	cy_out_string(out, ".  ");
	out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), offset, 8, '0');
	cy_out_string(out, ": ");
	for (size_t i = 0; i < size; i++) {
		cy_out_char(out, ' ');
		out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), bytes[i], 2, '0');
	}
	cy_out_repeat(out, ' ', 3 * (BYTES_PER_LINE - (ptrdiff_t)size) + 1);
}

void cy_spe_write_packets(struct cy_out *out, const struct cy_header *header,
			  const struct cy_record *auxtrace)
{
	struct cy_auxtrace trace;
	if (!cy_header_has_spe(header) || !cy_auxtrace_decode(auxtrace, &trace))
		return;
	uint32_t core = cy_spe_core_of(header, trace.cpu).model;
	struct cy_cursor bytes = trace.bytes;
	const uint8_t *start = bytes.at;
	cy_out_printf(out, ". ... ARM SPE data: size %#zx bytes\n", bytes.left);
	while (bytes.left) {
		struct cy_cursor before = bytes;
		struct cy_spe_packet packet = cy_spe_take_packet(&bytes, start);
		if (packet.kind == CY_SPE_BAD) {
			bytes = before;
			cy_cursor_u8(&bytes);
		}
		while (packet.kind == CY_SPE_PADDING && bytes.left && !*bytes.at &&
		       before.left - bytes.left < BYTES_PER_LINE)
			cy_cursor_u8(&bytes);
		write_bytes(out, (size_t)(before.at - start), before.at, before.left - bytes.left);
		write_meaning(out, packet, core);
		cy_out_char(out, '\n');
	}
}
