#include "symbols/cfi_program.h"

#include <dwarf.h>

enum {
	MOST_REMEMBERED = 8,
	MOST_INSTRUCTIONS = 1 << 20,
	OPERAND_MASK = 0x3f, // three instructions keep an operand in their own byte
};

// What DW_CFA_remember_state keeps.
struct state {
	struct cy_cfi_row row;
	int32_t cfa_offset; // the last that was given, even while the CFA is an expression
};

struct machine {
	const struct cy_cfi *cfi;
	const struct cy_cfi_function *function;
	struct cy_cursor code;
	uint64_t address;
	struct state state;
	struct cy_cfi_row initial;
	struct state *remembered;
	size_t depth;
};

static int32_t narrow(struct machine *machine, uint64_t offset)
{
	if ((int64_t)offset != (int32_t)offset)
		cy_cursor_fail(&machine->code);
	return (int32_t)offset;
}

static uint64_t take_factored(struct machine *machine, bool is_signed)
{
	return cy_cfi_leb(&machine->code, is_signed) * machine->function->data_factor;
}

static uint8_t take_source(struct machine *machine)
{
	uint64_t number = cy_cfi_uleb(&machine->code);
	return (uint8_t)CY_MIN(number, CY_CFI_REGISTERS);
}

// Steps over an expression and returns where it is.
static uint64_t take_block(struct machine *machine)
{
	uint64_t offset = (uint64_t)(machine->code.at - machine->cfi->bytes.at);
	cy_cursor_bytes(&machine->code, cy_cfi_uleb(&machine->code));
	return offset;
}

static struct cy_cfi_location located(struct machine *machine, enum cy_cfi_kind kind,
				      uint64_t offset)
{
	return (struct cy_cfi_location){ .kind = kind, .offset = narrow(machine, offset) };
}

static struct cy_cfi_location take_location(struct machine *machine, uint8_t opcode,
					    uint64_t target)
{
	switch (opcode) {
	case DW_CFA_offset_extended:
		return located(machine, CY_CFI_AT_OFFSET, take_factored(machine, false));
	case DW_CFA_offset_extended_sf:
		return located(machine, CY_CFI_AT_OFFSET, take_factored(machine, true));
	case DW_CFA_GNU_negative_offset_extended:
		return located(machine, CY_CFI_AT_OFFSET, -take_factored(machine, false));
	case DW_CFA_val_offset:
		return located(machine, CY_CFI_IS_OFFSET, take_factored(machine, false));
	case DW_CFA_val_offset_sf:
		return located(machine, CY_CFI_IS_OFFSET, take_factored(machine, true));
	case DW_CFA_expression:
		return located(machine, CY_CFI_AT_EXPRESSION, take_block(machine));
	case DW_CFA_val_expression:
		return located(machine, CY_CFI_IS_EXPRESSION, take_block(machine));
	case DW_CFA_register:
		return (struct cy_cfi_location){ CY_CFI_IS_REGISTER,
						 .source = take_source(machine) };
	case DW_CFA_restore_extended:
		return machine->initial.registers[target % CY_CFI_REGISTERS];
	case DW_CFA_undefined:
		return located(machine, CY_CFI_UNDEFINED, 0);
	case DW_CFA_same_value:
		return located(machine, CY_CFI_SAME, 0);
	default:
		cy_cursor_fail(&machine->code);
		return located(machine, CY_CFI_UNDEFINED, 0);
	}
}

static void set_register(struct machine *machine, uint8_t opcode, uint64_t target)
{
	struct cy_cfi_location location = take_location(machine, opcode, target);
	if (target < CY_CFI_REGISTERS)
		machine->state.row.registers[target] = location;
}

// DWARF does not allow a new register alone after an expression, but hand-written assembly has it,
// and means the offset from before the expression.
static bool set_cfa(struct machine *machine, uint8_t opcode)
{
	struct cy_cfi_location *cfa = &machine->state.row.cfa;
	int32_t *offset = &machine->state.cfa_offset;
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
	    opcode == DW_CFA_def_cfa_register) {
		cfa->kind = CY_CFI_IS_REGISTER;
		cfa->source = take_source(machine);
	}
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		*offset = narrow(machine, cy_cfi_uleb(&machine->code));
	else if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
		*offset = narrow(machine, take_factored(machine, true));
	else if (opcode == DW_CFA_def_cfa_expression)
		*cfa = located(machine, CY_CFI_IS_EXPRESSION, take_block(machine));
	else if (opcode != DW_CFA_def_cfa_register)
		return false;
	if (cfa->kind == CY_CFI_IS_REGISTER)
		cfa->offset = *offset;
	return true;
}

static void advance(struct machine *machine, uint64_t steps)
{
	machine->address += steps * machine->function->code_factor;
}

static void execute_extended(struct machine *machine, uint8_t opcode)
{
	struct cy_cursor *code = &machine->code;
	switch (opcode) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: // every return address is stripped, signed or not
		break;
	case DW_CFA_GNU_args_size:
		cy_cfi_uleb(code);
		break;
	case DW_CFA_set_loc:
		machine->address = cy_cfi_read_address(machine->cfi, code,
						       machine->function->address_encoding);
		break;
	case DW_CFA_advance_loc1:
		advance(machine, cy_cursor_u8(code));
		break;
	case DW_CFA_advance_loc2:
		advance(machine, cy_cursor_u16(code));
		break;
	case DW_CFA_advance_loc4:
		advance(machine, cy_cursor_u32(code));
		break;
	case DW_CFA_remember_state:
		if (machine->depth < MOST_REMEMBERED)
			machine->remembered[machine->depth++] = machine->state;
		else
			cy_cursor_fail(code);
		break;
	case DW_CFA_restore_state:
		if (machine->depth)
			machine->state = machine->remembered[--machine->depth];
		else
			cy_cursor_fail(code);
		break;
	default:
		if (!set_cfa(machine, opcode))
			set_register(machine, opcode, cy_cfi_uleb(code));
	}
}

static bool run_until(struct machine *machine, struct cy_cursor code, uint64_t address)
{
	machine->code = code;
	for (size_t steps = 0; machine->code.left && machine->address <= address; steps++) {
		if (steps == MOST_INSTRUCTIONS)
			return false;
		uint8_t opcode = cy_cursor_u8(&machine->code), operand = opcode & OPERAND_MASK;
		if (opcode >= DW_CFA_restore)
			set_register(machine, DW_CFA_restore_extended, operand);
		else if (opcode >= DW_CFA_offset)
			set_register(machine, DW_CFA_offset_extended, operand);
		else if (opcode >= DW_CFA_advance_loc)
			advance(machine, operand);
		else
			execute_extended(machine, opcode);
	}
	return !machine->code.failed;
}

bool cy_cfi_run(const struct cy_cfi *cfi, const struct cy_cfi_function *function, uint64_t address,
		struct cy_cfi_row *ret)
{
	struct state remembered[MOST_REMEMBERED];
	struct machine machine = {
		.cfi = cfi,
		.function = function,
		.address = function->start,
		.state.row.return_register = (uint8_t)function->return_register,
		.state.row.is_signal_frame = function->is_signal_frame,
		.remembered = remembered,
	};
	if (!run_until(&machine, function->common_program, address))
		return false;
	machine.initial = machine.state.row;
	if (!run_until(&machine, function->program, address))
		return false;
	*ret = machine.state.row;
	return ret->cfa.kind != CY_CFI_SAME;
}
