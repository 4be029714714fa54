#include "symbols/disassembly.h"

struct cy_error *cy_disassemble(struct cy_disassembly *disassembly)
{
	if (!disassembly->objdump)
		CY_TRY(cy_disassemble_with_zydis(disassembly));
	return disassembly->instructions.count ? NULL : cy_disassemble_with_objdump(disassembly);
}

void cy_disassembly_deinit(struct cy_disassembly *disassembly)
{
	cy_instruction_vec_deinit(&disassembly->instructions);
	cy_arena_deinit(&disassembly->arena);
}
