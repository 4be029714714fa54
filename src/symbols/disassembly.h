// Machine code as text. x86 is decoded in this process by Zydis, which is loaded on first use; for
// other processors, and where that library is missing, objdump is run.
#pragma once

#include "base/arena.h"
#include "symbols/code.h"

enum cy_reference {
	CY_REFERS_TO_NOTHING,
	CY_REFERS_TO_CODE,    // it jumps or calls there; the text lacks that last operand
	CY_REFERS_TO_POINTER, // it jumps or calls through the word there
	CY_REFERS_TO_DATA,
};

struct cy_instruction {
	uint64_t address;
	const char *text; // printable
	enum cy_reference reference;
	uint64_t target;
};

CY_DEFINE_VEC(cy_instruction_vec, struct cy_instruction);

// The caller sets the first three members, and zeroes the rest.
struct cy_disassembly {
	struct cy_code code;
	bool intel_syntax;
	const char *objdump; // the user's choice, or null
	// By rising address, all within the code. Each reaches to the next.
	struct cy_instruction_vec instructions;
	struct cy_arena arena;
};

struct cy_error *cy_disassemble(struct cy_disassembly *disassembly);
void cy_disassembly_deinit(struct cy_disassembly *disassembly);

// The two ways. The first adds no instruction if it cannot be used.
struct cy_error *cy_disassemble_with_zydis(struct cy_disassembly *disassembly);
struct cy_error *cy_disassemble_with_objdump(struct cy_disassembly *disassembly);
