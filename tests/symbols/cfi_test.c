#include <dwarf.h>

#include "support/unit.h"
#include "symbols/cfi_expression.h"

enum {
	SP = 7,
	IP = 16,
	STACK = 0x7000,
};

#define BYTES(...)                                                                               \
	cy_cursor_of((const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }), \
		     false)

static const uint64_t stack[] = { 0x1122334455667788, 42 };

static bool evaluate(struct cy_cursor code, uint64_t *ret)
{
	struct cy_cfi_frame frame = {
		.registers = { [SP] = STACK, [IP] = 0x102b },
		.known = CY_BIT(SP) | CY_BIT(IP),
		.stack = cy_cursor_of(stack, sizeof(stack), false),
		.stack_address = STACK,
	};
	return cy_cfi_evaluate(code, &frame, NULL, ret);
}

static uint64_t value_of(struct cy_cursor code)
{
	uint64_t value;
	assert_true(evaluate(code, &value));
	return value;
}

static void expressions_have_their_values(void **state)
{
	// That of a PLT entry, after its push.
	assert_int_equal(value_of(BYTES(DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and,
					DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus)),
			 STACK + 16);
	assert_int_equal(value_of(BYTES(DW_OP_breg7, 8, DW_OP_deref)), 42);
	assert_int_equal(value_of(BYTES(DW_OP_breg7, 0, DW_OP_deref_size, 2)), 0x7788);
	assert_int_equal(value_of(BYTES(DW_OP_consts, 0x78, DW_OP_lit2, DW_OP_div)), -4);
	assert_int_equal(
		value_of(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_lit7, DW_OP_rot, DW_OP_minus)), -1);
	assert_int_equal(value_of(BYTES(DW_OP_lit5, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_neg)), 5);
}

static void faulty_expressions_fail(void **state)
{
	uint64_t value;
	assert_false(evaluate(BYTES(DW_OP_skip, 0xfd, 0xff), &value));
	assert_false(evaluate(BYTES(DW_OP_lit0, DW_OP_skip, 0xfc, 0xff), &value));
	assert_false(evaluate(BYTES(DW_OP_lit0, DW_OP_skip, 0xf0, 0xff), &value));
	assert_false(evaluate(BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_mod), &value));
	assert_false(evaluate(BYTES(DW_OP_breg7, 9, DW_OP_deref), &value));
	assert_false(evaluate(BYTES(DW_OP_breg3, 0), &value));
	assert_false(evaluate(BYTES(DW_OP_lit1, DW_OP_plus), &value));
}

static void a_nop_changes_no_random_expression(void **state)
{
	uint64_t seed = 1, plain, padded;
	for (int i = 0; i < 50000; i++) {
		uint8_t code[] = { DW_OP_nop, DW_OP_breg7, 0, DW_OP_const1s, 0, 0, 0, 0 };
		for (size_t at = 4; at < sizeof(code); at++)
			code[at] = (uint8_t)random_below(&seed, DW_OP_lit2);
		if (!evaluate(cy_cursor_of(code + 1, sizeof(code) - 1, false), &plain))
			continue;
		assert_true(evaluate(cy_cursor_of(code, sizeof(code), false), &padded));
		assert_int_equal(plain, padded);
	}
}

// A function of 16 bytes at 0x1000, in a section at 0x2000.
// clang-format off
static const uint8_t eh_frame[] = {
	18, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, IP, 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
	DW_CFA_def_cfa, SP, 8, DW_CFA_offset | IP, 1,
	22, 0, 0, 0, 26, 0, 0, 0, 0xe2, 0xef, 0xff, 0xff, 16, 0, 0, 0, 0,
	DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16,
	DW_CFA_advance_loc | 4, DW_CFA_remember_state, DW_CFA_def_cfa_offset, 8,
	DW_CFA_advance_loc | 1, DW_CFA_restore_state,
};
// clang-format on

// 0 where there is no rule.
static int32_t frame_size(const uint8_t *bytes, size_t size, uint64_t address)
{
	CY_SCOPED(cy_cfi) cfi = { cy_cursor_of(bytes, size, false), 0x2000 };
	struct cy_cfi_row row;
	assert_true(cy_cfi_index(&cfi));
	if (!cy_cfi_find(&cfi, address, &row))
		return 0;
	assert_in_range(row.return_register, 0, CY_CFI_REGISTERS - 1);
	return row.cfa.offset;
}

static void each_address_has_its_row(void **state)
{
	static const int32_t sizes[][2] = { { 0xfff, 0 },   { 0x1000, 8 }, { 0x1001, 16 },
					    { 0x1004, 16 }, { 0x1005, 8 }, { 0x100f, 16 },
					    { 0x1010, 0 } };
	for (size_t i = 0; i < CY_COUNT(sizes); i++)
		assert_int_equal(frame_size(eh_frame, sizeof(eh_frame), (uint64_t)sizes[i][0]),
				 sizes[i][1]);
}

// libgcrypt's assembly leaves a realigned stack in this way.
static void a_register_after_an_expression_keeps_the_offset_from_before(void **state)
{
	// clang-format off
	static const uint8_t program[] = {
		DW_CFA_def_cfa_offset, 56, DW_CFA_def_cfa_expression, 2, DW_OP_breg7, 0,
		DW_CFA_advance_loc | 1, DW_CFA_def_cfa_register, SP,
	};
	// clang-format on
	uint8_t section[sizeof(eh_frame)];
	memcpy(section, eh_frame, sizeof(section));
	memcpy(section + sizeof(section) - sizeof(program), program, sizeof(program));
	assert_int_equal(frame_size(section, sizeof(section), 0x1001), 56);
}

static void damaged_sections_are_read_within_bounds(void **state)
{
	for (size_t size = 0; size < sizeof(eh_frame); size++)
		assert_int_equal(frame_size(eh_frame, size, 0x1000), 0);
	uint64_t seed = 1;
	for (int i = 0; i < 20000; i++) {
		uint8_t damaged[sizeof(eh_frame)];
		memcpy(damaged, eh_frame, sizeof(damaged));
		for (int changes = 0; changes < 2; changes++)
			random_bytes(&seed, &damaged[random_below(&seed, sizeof(damaged))], 1);
		frame_size(damaged, sizeof(damaged), 0x100f);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expressions_have_their_values),
		cmocka_unit_test(faulty_expressions_fail),
		cmocka_unit_test(a_nop_changes_no_random_expression),
		cmocka_unit_test(each_address_has_its_row),
		cmocka_unit_test(a_register_after_an_expression_keeps_the_offset_from_before),
		cmocka_unit_test(damaged_sections_are_read_within_bounds),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
