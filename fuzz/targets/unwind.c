// DWARF expressions, and the call frame information whose rules hold them.
#include "fuzz.h"
#include "symbols/unwind_rules.h"

enum {
	STACK_ADDRESS = 0x7000,
	SECTION_ADDRESS = 0x2000
};

// The input is its stack too.
static struct cy_cfi_frame frame_on(struct cy_text input)
{
	struct cy_cfi_frame frame = { .known = 0x7fffffff,
				      .stack = fuzz_cursor(input),
				      .stack_address = STACK_ADDRESS };
	for (size_t i = 0; i < CY_CFI_REGISTERS; i++)
		frame.registers[i] = STACK_ADDRESS + i;
	return frame;
}

struct cy_error *fuzz_unwind_expression(struct cy_text input, size_t *found)
{
	struct cy_cfi_frame frame = frame_on(input);
	uint64_t value;
	*found += cy_cfi_evaluate(fuzz_cursor(input), &frame, NULL, &value);
	*found += cy_cfi_evaluate(fuzz_cursor(input), &frame, &frame.stack_address, &value);
	return NULL;
}

static struct cy_error *apply(const struct cy_cfi *cfi, const struct cy_cfi_row *row,
			      struct cy_text input, size_t *found)
{
	CY_AUTO_FREE struct cy_rule *rule = malloc(sizeof(*rule) + sizeof(row->registers));
	CY_TRY_ALLOC(rule);
	*rule = (struct cy_rule){ CY_RULE_CALL, .cfi = cfi, .cfa = row->cfa,
				  .pc = row->registers[row->return_register] };
	for (size_t i = 0; i < CY_CFI_REGISTERS; i++) {
		struct cy_cfi_location saved = row->registers[i];
		saved.target = (uint8_t)i;
		if (saved.kind != CY_CFI_SAME)
			rule->saved[rule->count++] = saved;
	}
	rule->plain_depth = cy_rule_plain_depth(rule);
	static const char *const machines[] = { "x86_64", "aarch64" };
	for (size_t i = 0; i < CY_COUNT(machines); i++) {
		struct cy_cfi_frame frame = frame_on(input);
		*found += cy_rule_apply(rule, cy_unwind_machine_of(cy_text_of(machines[i]), 0),
					&frame);
	}
	return NULL;
}

static struct cy_error *unwind_by(struct cy_text input, bool is_debug_frame, size_t *found)
{
	CY_SCOPED(cy_cfi) cfi = { fuzz_cursor(input), SECTION_ADDRESS, is_debug_frame };
	CY_TRY_ALLOC(cy_cfi_index(&cfi));
	CY_FOR_EACH(range, &cfi.ranges) {
		struct cy_cfi_row row;
		if (cy_cfi_find(&cfi, range->start + range->size - 1, &row))
			CY_TRY(apply(&cfi, &row, input, found));
	}
	return NULL;
}

struct cy_error *fuzz_unwind_rules(struct cy_text input, size_t *found)
{
	cy_cfi_address_in_header(fuzz_cursor(input), SECTION_ADDRESS);
	CY_TRY(unwind_by(input, false, found));
	return unwind_by(input, true, found);
}
