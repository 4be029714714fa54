// What unwinding needs to know of a processor. Registers have DWARF's numbers.
#pragma once

#include "abi/sample.h"
#include "symbols/cfi_expression.h"

struct cy_unwind_machine {
	uint16_t elf_machine;
	uint8_t sp, fp;
	uint8_t return_register;
	bool has_link_register; // a call leaves its return address there, perhaps signed

	uint8_t sampled_pc; // perf's number for it
	uint8_t register_count;
	const uint8_t *sampled; // perf's number for each register

	// The code that returns from a signal handler, and where the kernel has then saved each
	// register and the interrupted address, in words from the stack pointer.
	struct cy_text sigreturn;
	uint8_t context_start, context_pc;
	const uint8_t *context;
};

// Null if its stacks cannot be unwound. Where a recording does not name its architecture, the
// mask of sampled registers tells.
const struct cy_unwind_machine *cy_unwind_machine_of(struct cy_text architecture, uint64_t mask);

// Sets the frame's registers. False if the sample lacks the program counter or stack pointer.
bool cy_unwind_load_registers(const struct cy_unwind_machine *machine,
			      const struct cy_registers *sampled, struct cy_cfi_frame *frame);

// Whether the last of these bytes of x86-64 code are a call.
enum {
	CY_LONGEST_CALL = 7
};
bool cy_unwind_ends_in_call(const uint8_t code[CY_LONGEST_CALL]);
