#include "symbols/unwind_machine.h"

#include <elf.h>

// DWARF's order is ax, dx, cx, bx, si, di, bp, sp, r8 to r15, ip.
static const struct cy_unwind_machine x86_64 = {
	.elf_machine = EM_X86_64,
	.sp = 7,
	.fp = 6,
	.return_register = 16,
	.sampled_pc = 8,
	.register_count = 17,
	.sampled = (const uint8_t[]){ 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.sigreturn = { "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9 }, // mov $15, %rax; syscall
	.context_start = 5,
	.context_pc = 16,
	.context = (const uint8_t[]){ 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16 },
};

static const uint8_t in_order[CY_CFI_REGISTERS] = {
	0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12, 13, 14, 15,
	16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
};

static const struct cy_unwind_machine arm64 = {
	.elf_machine = EM_AARCH64,
	.sp = 31,
	.fp = 29,
	.return_register = 30,
	.has_link_register = true,
	.sampled_pc = 32,
	.register_count = 32,
	.sampled = in_order,
	.sigreturn = { "\x68\x11\x80\xd2\x01\0\0\xd4", 8 }, // mov x8, #139; svc #0
	.context_start = 39,
	.context_pc = 32,
	.context = in_order,
};

const struct cy_unwind_machine *cy_unwind_machine_of(struct cy_text architecture, uint64_t mask)
{
	if (!architecture.length)
		return mask & CY_BIT(arm64.sampled_pc) ? &arm64 : &x86_64;
	if (cy_text_is(architecture, "aarch64") || cy_text_is(architecture, "arm64"))
		return &arm64;
	return cy_text_take_prefix(&architecture, "x86") ? &x86_64 : NULL;
}

bool cy_unwind_load_registers(const struct cy_unwind_machine *machine,
			      const struct cy_registers *sampled, struct cy_cfi_frame *frame)
{
	uint64_t by_number[64],
		needed = CY_BIT(machine->sampled_pc) | CY_BIT(machine->sampled[machine->sp]);
	if (sampled->abi != PERF_SAMPLE_REGS_ABI_64 || (sampled->mask & needed) != needed)
		return false;
	const cy_packed_u64 *value = sampled->values;
	for (uint64_t rest = sampled->mask; rest; rest &= rest - 1)
		by_number[__builtin_ctzll(rest)] = *value++;
	frame->pc = by_number[machine->sampled_pc];
	frame->known = 0;
	for (size_t i = 0; i < machine->register_count; i++) {
		if (sampled->mask & CY_BIT(machine->sampled[i])) {
			frame->registers[i] = by_number[machine->sampled[i]];
			frame->known |= CY_BIT(i);
		}
	}
	return true;
}

// The length of an indirect call, less its prefixes, from its ModRM byte.
static size_t indirect_call_length(uint8_t modrm)
{
	static const uint8_t displacements[] = { 0, 1, 4, 0 };
	unsigned int mode = modrm >> 6, base = modrm & 7;
	if (mode == 0 && base == 5)
		return 6;
	return (size_t)2 + displacements[mode] + (mode != 3 && base == 4);
}

bool cy_unwind_ends_in_call(const uint8_t code[CY_LONGEST_CALL])
{
	for (size_t length = 2; length <= CY_LONGEST_CALL; length++) {
		const uint8_t *call = code + CY_LONGEST_CALL - length;
		if (call[0] == 0xe8 && length == 5)
			return true;
		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    indirect_call_length(call[1]) == length)
			return true;
	}
	return false;
}
