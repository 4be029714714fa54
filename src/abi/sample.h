// A sample has the fields that its event's `sample_type` names, in a fixed order. With
// `sample_id_all`, every other record of the kernel's ends in a trailer with a few of them.
//
// Decoding writes only the fields that the event has, so a sample is initialised once for an event
// and then reused. Its arrays point into the record or, if that has the other byte order, into the
// scratch space; they are always in this machine's order and layout.
#pragma once

#include "abi/record.h"

struct cy_branch {
	cy_packed_u64 from, to, flags;
};

struct cy_registers {
	uint64_t abi;  // 0 if none were captured
	uint64_t mask; // which registers `values` holds, lowest number first
	const cy_packed_u64 *values;
};

// The counter values of PERF_SAMPLE_READ. Use cy_sample_reading() to get one.
struct cy_readings {
	size_t count;
	size_t stride;
	size_t id_at; // 0 if there are no ids
	const cy_packed_u64 *words;
};

// What a hardware trace says of the sampled instruction itself; zero in any other sample.
enum cy_operation {
	CY_OP_BRANCH = 1 << 0,
	CY_OP_CONDITIONAL = 1 << 1, // this and the next four only with CY_OP_BRANCH
	CY_OP_CALL = 1 << 2,
	CY_OP_RETURN = 1 << 3,
	CY_OP_MISPREDICTED = 1 << 4,
	CY_OP_NOT_TAKEN = 1 << 5,
	CY_OP_IN_TRANSACTION = 1 << 6,
};

// The extension that a vector operation belongs to, and which of its lanes were active.
enum cy_simd {
	CY_SIMD_NONE,
	CY_SIMD_SVE,
	CY_SIMD_SME,
	CY_SIMD_ASE,
};

enum cy_predicate {
	CY_PREDICATE_UNKNOWN,  // [.]
	CY_PREDICATE_PARTIAL,  // [p]
	CY_PREDICATE_EMPTY,    // [e]
	CY_PREDICATE_FULL,     // [f]
	CY_PREDICATE_DISABLED, // [d]
};

struct cy_sample {
	uint64_t ip;
	int32_t pid, tid; // -1 if absent
	uint64_t time;
	uint64_t period;
	uint64_t id;
	int32_t cpu; // -1 if absent
	uint32_t chain_length;
	const cy_packed_u64 *chain;

	uint64_t addr;
	uint64_t stream_id;
	struct cy_readings readings;
	struct cy_cursor raw;

	size_t branch_count; // newest first
	const struct cy_branch *branches;
	const cy_packed_u64 *branch_counters; // one for each branch, or null
	uint64_t branch_hw_index;

	struct cy_registers user_registers;
	struct cy_registers interrupt_registers;
	struct cy_cursor user_stack; // the part that was filled

	uint64_t weight;
	uint16_t instruction_latency;
	uint16_t retire_latency;
	uint16_t operation; // bits of enum cy_operation
	uint8_t simd;	    // enum cy_simd
	uint8_t predicate;  // enum cy_predicate
	uint64_t data_src;
	uint64_t transaction;
	uint64_t phys_addr;
	uint64_t cgroup;
	uint64_t data_page_size;
	uint64_t code_page_size;
};

struct cy_sample_scratch {
	uint64_t words[CY_RECORD_MAX_SIZE / 8 + 1];
};

// What `data_src` holds when nothing is known.
#define CY_DATA_SRC_NONE UINT64_C(0x1e05080021)

void cy_sample_init(struct cy_sample *sample, const struct cy_attr *attr);

// False if the record is shorter than its fields.
bool cy_sample_decode(struct cy_sample *sample, const struct cy_attr *attr,
		      const struct cy_record *record, struct cy_sample_scratch *scratch);
bool cy_sample_decode_trailer(struct cy_sample *sample, const struct cy_attr *attr,
			      const struct cy_record *record);

static inline uint64_t cy_sample_reading(const struct cy_sample *sample, size_t index, uint64_t *id)
{
	const cy_packed_u64 *words = sample->readings.words + index * sample->readings.stride;
	*id = sample->readings.id_at ? words[sample->readings.id_at] : sample->id;
	return words[0];
}

// Where to find one field without decoding the rest, as a distance in bytes: in a sample from the
// start of the body, in a trailer back from the record's end. Negative if the field is absent.
struct cy_field_place {
	int in_sample;
	int in_trailer;
};

struct cy_field_place cy_attr_id_place(const struct cy_attr *attr);
struct cy_field_place cy_attr_time_place(const struct cy_attr *attr);
// That of a sample's call chain. 0 if it has none, or if the distance varies.
size_t cy_attr_chain_place(const struct cy_attr *attr);
size_t cy_attr_trailer_size(const struct cy_attr *attr);

// The field of a kernel's record, or 0 if it has none.
CY_INLINE uint64_t cy_record_field(const struct cy_record *record, struct cy_field_place place)
{
	struct cy_cursor body = record->body;
	bool sample = record->type == PERF_RECORD_SAMPLE;
	cy_cursor_bytes(&body,
			sample ? (size_t)place.in_sample : body.left - (size_t)place.in_trailer);
	return cy_cursor_u64(&body);
}
