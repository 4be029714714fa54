// Branches and vector operations, from a record's operation and events.
#include "abi/branch.h"
#include "perfdata/spe_sample.h"

enum {
	CYCLES_SHIFT = 4,
	TYPE_SHIFT = 20,
};

// Where the core does not tell returns from other indirect branches, they are the likelier.
static bool is_return(unsigned operation)
{
	unsigned link = operation & CY_SPE_LINK_BITS;
	return link == CY_SPE_RETURN || (!link && operation & CY_SPE_INDIRECT);
}

static bool is_call(unsigned operation)
{
	return (operation & CY_SPE_LINK_BITS) == CY_SPE_CALL;
}

static uint16_t describe_branch(unsigned operation, uint64_t events)
{
	return CY_OP_BRANCH | (operation & CY_SPE_CONDITIONAL ? CY_OP_CONDITIONAL : 0) |
	       (is_call(operation) ? CY_OP_CALL : 0) | (is_return(operation) ? CY_OP_RETURN : 0) |
	       (events & CY_SPE_MISPREDICTED ? CY_OP_MISPREDICTED : 0) |
	       (events & CY_SPE_NOT_TAKEN ? CY_OP_NOT_TAKEN : 0);
}

static enum cy_predicate predicate_of(const struct cy_spe_record *record, enum cy_simd extension)
{
	if (extension == CY_SIMD_SVE && !(record->operation & CY_SPE_PREDICATED))
		return CY_PREDICATE_DISABLED;
	if (record->events & CY_SPE_PARTIAL_PREDICATE)
		return CY_PREDICATE_PARTIAL;
	if (record->events & CY_SPE_EMPTY_PREDICATE)
		return CY_PREDICATE_EMPTY;
	return extension == CY_SIMD_SVE ? CY_PREDICATE_FULL : CY_PREDICATE_UNKNOWN;
}

void cy_spe_describe_operation(const struct cy_spe_record *record, struct cy_sample *sample)
{
	sample->operation = record->events & CY_SPE_TRANSACTION ? CY_OP_IN_TRANSACTION : 0;
	if (record->class == CY_SPE_BRANCH)
		sample->operation |= describe_branch(record->operation, record->events);
	sample->simd = cy_spe_extension(record->class, record->operation);
	sample->predicate =
		(uint8_t)(sample->simd ? predicate_of(record, sample->simd) : CY_PREDICATE_UNKNOWN);
}

static uint64_t type_of(unsigned operation)
{
	bool conditional = operation & CY_SPE_CONDITIONAL;
	if (is_call(operation))
		return conditional ? PERF_BR_COND_CALL : PERF_BR_CALL;
	if (is_return(operation))
		return conditional ? PERF_BR_COND_RET : PERF_BR_RET;
	if (conditional)
		return PERF_BR_COND;
	if (operation & CY_SPE_INDIRECT)
		return PERF_BR_IND;
	return operation & CY_SPE_LINK_BITS ? PERF_BR_UNCOND : PERF_BR_UNKNOWN;
}

static uint64_t flags_of(const struct cy_spe_record *record)
{
	uint64_t events = record->events;
	return (events & CY_SPE_MISPREDICTED ? CY_BRANCH_MISPREDICTED : CY_BRANCH_PREDICTED) |
	       (events & CY_SPE_NOT_TAKEN ? CY_BRANCH_NOT_TAKEN : 0) |
	       (events & CY_SPE_TRANSACTION ? CY_BRANCH_IN_TRANSACTION : 0) |
	       (uint64_t)record->cycles << CYCLES_SHIFT | type_of(record->operation) << TYPE_SHIFT;
}

size_t cy_spe_branches(const struct cy_spe_record *record,
		       struct cy_branch ret[CY_SPE_MAX_BRANCHES])
{
	const uint64_t *addresses = record->addresses;
	size_t count = 0;
	if (record->class == CY_SPE_BRANCH)
		ret[count++] = (struct cy_branch){ addresses[CY_SPE_INSTRUCTION],
						   addresses[CY_SPE_TARGET], flags_of(record) };
	if (addresses[CY_SPE_PREVIOUS_TARGET])
		ret[count++] = (struct cy_branch){ .to = addresses[CY_SPE_PREVIOUS_TARGET] };
	return count;
}
