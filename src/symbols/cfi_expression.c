#include "symbols/cfi_expression.h"

#include <dwarf.h>

enum {
	MOST_STEPS = 1000,
	MOST_VALUES = 64,
};

// Any fault fails the cursor on the code, which ends the run.
struct machine {
	struct cy_cursor whole, code;
	struct cy_cfi_frame *frame;
	uint64_t values[MOST_VALUES];
	size_t count;
};

static bool require(struct machine *machine, bool condition)
{
	if (!condition)
		cy_cursor_fail(&machine->code);
	return condition;
}

static void push(struct machine *machine, uint64_t value)
{
	if (require(machine, machine->count < MOST_VALUES))
		machine->values[machine->count++] = value;
}

static uint64_t peek(struct machine *machine, size_t depth)
{
	return require(machine, depth < machine->count)
		       ? machine->values[machine->count - 1 - depth]
		       : 0;
}

static uint64_t pop(struct machine *machine)
{
	return require(machine, machine->count) ? machine->values[--machine->count] : 0;
}

// Moves the top value down past `depth` others.
static void sink(struct machine *machine, size_t depth)
{
	if (!require(machine, depth < machine->count))
		return;
	uint64_t *place = &machine->values[machine->count - 1 - depth], top = place[depth];
	memmove(place + 1, place, depth * sizeof(*place));
	*place = top;
}

static void jump_if(struct machine *machine, bool taken)
{
	int16_t distance = (int16_t)cy_cursor_u16(&machine->code);
	if (!taken || machine->code.failed)
		return;
	uint64_t target = machine->whole.left - machine->code.left + (uint64_t)distance;
	machine->code = machine->whole;
	cy_cursor_bytes(&machine->code, target);
}

static uint64_t take_register(struct machine *machine, uint64_t number)
{
	uint64_t value = 0;
	require(machine, cy_cfi_register(machine->frame, number, &value));
	return value + cy_cfi_sleb(&machine->code);
}

// Both architectures are little-endian.
static uint64_t load(struct machine *machine, unsigned int size)
{
	uint64_t value = 0;
	require(machine, size <= 8 && cy_cfi_read(machine->frame, pop(machine), &value));
	return cy_bits(value, 0, 8 * size);
}

static uint64_t combine(struct machine *machine, uint8_t opcode)
{
	uint64_t b = pop(machine), a = pop(machine);
	int64_t left = (int64_t)a, right = (int64_t)b;
	switch (opcode) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (right == -1) // the lowest number would overflow
			return -a;
		return require(machine, b) ? (uint64_t)(left / right) : 0;
	case DW_OP_mod:
		return require(machine, b) ? a % b : 0;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (uint64_t)(left >> CY_MIN(b, 63));
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return left < right;
	case DW_OP_le:
		return left <= right;
	case DW_OP_gt:
		return left > right;
	case DW_OP_ge:
		return left >= right;
	default:
		return require(machine, false);
	}
}

// The operations that end by pushing one value.
static uint64_t compute(struct machine *machine, uint8_t opcode)
{
	struct cy_cursor *code = &machine->code;
	switch (opcode) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return opcode - DW_OP_lit0;
	case DW_OP_breg0 ... DW_OP_breg31:
		return take_register(machine, opcode - DW_OP_breg0);
	case DW_OP_bregx:
		return take_register(machine, cy_cfi_uleb(code));
	case DW_OP_const1u:
		return cy_cursor_u8(code);
	case DW_OP_const1s:
		return (uint64_t)(int8_t)cy_cursor_u8(code);
	case DW_OP_const2u:
		return cy_cursor_u16(code);
	case DW_OP_const2s:
		return (uint64_t)(int16_t)cy_cursor_u16(code);
	case DW_OP_const4u:
		return cy_cursor_u32(code);
	case DW_OP_const4s:
		return (uint64_t)(int32_t)cy_cursor_u32(code);
	case DW_OP_const8u:
	case DW_OP_const8s:
		return cy_cursor_u64(code);
	case DW_OP_constu:
		return cy_cfi_uleb(code);
	case DW_OP_consts:
		return cy_cfi_sleb(code);
	case DW_OP_dup:
		return peek(machine, 0);
	case DW_OP_over:
		return peek(machine, 1);
	case DW_OP_pick:
		return peek(machine, cy_cursor_u8(code));
	case DW_OP_deref:
		return load(machine, 8);
	case DW_OP_deref_size:
		return load(machine, cy_cursor_u8(code));
	case DW_OP_abs:
		return (int64_t)peek(machine, 0) < 0 ? -pop(machine) : pop(machine);
	case DW_OP_neg:
		return -pop(machine);
	case DW_OP_not:
		return ~pop(machine);
	case DW_OP_plus_uconst:
		return pop(machine) + cy_cfi_uleb(code);
	default:
		return combine(machine, opcode);
	}
}

static void execute(struct machine *machine, uint8_t opcode)
{
	if (opcode == DW_OP_drop)
		pop(machine);
	else if (opcode == DW_OP_swap)
		sink(machine, 1);
	else if (opcode == DW_OP_rot)
		sink(machine, 2);
	else if (opcode == DW_OP_skip || opcode == DW_OP_bra)
		jump_if(machine, opcode == DW_OP_skip || pop(machine));
	else if (opcode != DW_OP_nop)
		push(machine, compute(machine, opcode));
}

bool cy_cfi_evaluate(struct cy_cursor code, struct cy_cfi_frame *frame, const uint64_t *first,
		     uint64_t *ret)
{
	struct machine machine = { .whole = code, .code = code, .frame = frame };
	if (first)
		push(&machine, *first);
	for (size_t steps = 0; machine.code.left && require(&machine, steps < MOST_STEPS); steps++)
		execute(&machine, cy_cursor_u8(&machine.code));
	*ret = pop(&machine);
	return !machine.code.failed;
}
