// Applies a rule to a frame.
#include "symbols/unwind_rules.h"

static bool evaluate(const struct cy_rule *rule, struct cy_cfi_location location,
		     struct cy_cfi_frame *frame, const uint64_t *cfa, uint64_t *ret)
{
	struct cy_cursor block = rule->cfi->bytes;
	cy_cursor_bytes(&block, (uint64_t)location.offset);
	return cy_cfi_evaluate(cy_cursor_split(&block, cy_cfi_uleb(&block)), frame, cfa, ret);
}

// Compilers do not say when an epilogue has popped a register. Its slot is then below the stack
// pointer, where the dump starts, and the register itself has the value.
CY_INLINE bool read_slot(struct cy_cfi_location location, struct cy_cfi_frame *frame,
			 uint64_t address, uint64_t *ret)
{
	return cy_cfi_read(frame, address, ret) ||
	       (address < frame->stack_address && cy_cfi_register(frame, location.target, ret));
}

CY_INLINE bool add_to_register(struct cy_cfi_location location, const struct cy_cfi_frame *frame,
			       uint64_t *ret)
{
	if (!cy_cfi_register(frame, location.source, ret))
		return false;
	*ret += (uint64_t)location.offset;
	return true;
}

CY_INLINE bool recover(const struct cy_rule *rule, struct cy_cfi_location location,
		       struct cy_cfi_frame *frame, uint64_t cfa, uint64_t *ret)
{
	if (CY_LIKELY(location.kind == CY_CFI_AT_OFFSET))
		return read_slot(location, frame, cfa + (uint64_t)location.offset, ret);
	switch (location.kind) {
	case CY_CFI_SAME:
		return cy_cfi_register(frame, location.target, ret);
	case CY_CFI_IS_OFFSET:
		*ret = cfa + (uint64_t)location.offset;
		return true;
	case CY_CFI_IS_REGISTER:
		return add_to_register(location, frame, ret);
	case CY_CFI_AT_EXPRESSION:
		return evaluate(rule, location, frame, &cfa, ret) &&
		       read_slot(location, frame, *ret, ret);
	case CY_CFI_IS_EXPRESSION:
		return evaluate(rule, location, frame, &cfa, ret);
	default:
		return false;
	}
}

// A frame pointer on arm64 does not tell the caller's stack pointer. But it points at where the
// caller saved its own, and the rule says how far that is from the CFA.
static bool find_cfa_by_frame_pointer(const struct cy_rule *rule,
				      const struct cy_unwind_machine *machine,
				      const struct cy_cfi_frame *frame, uint64_t *ret)
{
	for (size_t i = 0; i < rule->count; i++) {
		struct cy_cfi_location saved = rule->saved[i];
		if (saved.target == machine->fp && saved.kind == CY_CFI_AT_OFFSET &&
		    cy_cfi_register(frame, machine->fp, ret)) {
			*ret -= (uint64_t)saved.offset;
			return true;
		}
	}
	return false;
}

CY_INLINE bool find_cfa(const struct cy_rule *rule, const struct cy_unwind_machine *machine,
			struct cy_cfi_frame *frame, uint64_t *ret)
{
	if (CY_LIKELY(rule->cfa.kind == CY_CFI_IS_REGISTER)
		    ? add_to_register(rule->cfa, frame, ret)
		    : evaluate(rule, rule->cfa, frame, NULL, ret))
		return true;
	return machine->has_link_register && find_cfa_by_frame_pointer(rule, machine, frame, ret);
}

static bool apply_any(const struct cy_rule *rule, const struct cy_unwind_machine *machine,
		      struct cy_cfi_frame *frame)
{
	uint64_t cfa, pc, values[CY_CFI_REGISTERS], found = 0;
	if (!find_cfa(rule, machine, frame, &cfa) || !recover(rule, rule->pc, frame, cfa, &pc))
		return false;
	// All are read before any is written, since one may be given in terms of another.
	for (size_t i = 0; i < rule->count; i++) {
		values[i] = 0;
		found |= (uint64_t)recover(rule, rule->saved[i], frame, cfa, &values[i]) << i;
	}
	frame->pc = pc;
	frame->registers[machine->sp] = cfa;
	uint64_t known = (frame->known | CY_BIT(machine->sp)) & ~CY_BIT(machine->return_register);
	for (size_t i = 0; i < rule->count; i++) {
		uint8_t target = rule->saved[i].target;
		frame->registers[target] = values[i];
		known = (known & ~CY_BIT(target)) | (found >> i & 1) << target;
	}
	if (!machine->has_link_register) {
		frame->registers[machine->return_register] = pc;
		known |= CY_BIT(machine->return_register);
	}
	frame->known = known;
	return true;
}

uint16_t cy_rule_plain_depth(const struct cy_rule *rule)
{
	int32_t lowest = 0;
	for (size_t i = 0; i <= rule->count; i++) {
		struct cy_cfi_location saved = i ? rule->saved[i - 1] : rule->pc;
		if (saved.kind != CY_CFI_AT_OFFSET || saved.offset > -8 ||
		    saved.offset < -UINT16_MAX)
			return 0;
		lowest = CY_MIN(lowest, saved.offset);
	}
	return rule->cfa.kind == CY_CFI_IS_REGISTER ? (uint16_t)-lowest : 0;
}

// With the whole frame inside the dump, nothing can fail and no register depends on another.
CY_INLINE bool apply_plain(const struct cy_rule *rule, const struct cy_unwind_machine *machine,
			   struct cy_cfi_frame *frame)
{
	uint64_t cfa;
	if (!add_to_register(rule->cfa, frame, &cfa) || frame->stack.swapped ||
	    machine->has_link_register)
		return false;
	uint64_t above = cfa - frame->stack_address;
	if (above < rule->plain_depth || above > frame->stack.left)
		return false;
	const uint8_t *top = frame->stack.at + above;
	uint64_t known = frame->known | CY_BIT(machine->sp) | CY_BIT(machine->return_register);
	frame->registers[machine->sp] = cfa;
	for (size_t i = 0; i < rule->count; i++) {
		struct cy_cfi_location saved = rule->saved[i];
		frame->registers[saved.target] = *(const cy_packed_u64 *)(top + saved.offset);
		known |= CY_BIT(saved.target);
	}
	frame->pc = *(const cy_packed_u64 *)(top + rule->pc.offset);
	frame->registers[machine->return_register] = frame->pc;
	frame->known = known;
	return true;
}

bool cy_rule_apply(const struct cy_rule *rule, const struct cy_unwind_machine *machine,
		   struct cy_cfi_frame *frame)
{
	return (rule->plain_depth && apply_plain(rule, machine, frame)) ||
	       apply_any(rule, machine, frame);
}
