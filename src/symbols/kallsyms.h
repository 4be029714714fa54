// The kernel's list of its symbols: lines of "ADDRESS TYPE NAME", with "[MODULE]" after those of a
// module. Names point into the text, which must outlive the table.
#pragma once

#include "symbols/table.h"

struct cy_kallsyms_line {
	uint64_t address;
	char type;
	struct cy_text name;
	struct cy_text module; // without brackets; empty for the kernel proper
};

// Each takes the next line of its kind off the front of *rest, and all that comes before it.
bool cy_kallsyms_take_kernel(struct cy_text *rest, struct cy_kallsyms_line *ret);
bool cy_kallsyms_take_module(struct cy_text *rest, struct cy_text module,
			     struct cy_kallsyms_line *ret);

// Whether the kernel showed zeros in place of its addresses, as it does to most users.
bool cy_kallsyms_is_hidden(struct cy_text text);

// Adds the code and data symbols of one module, or of the kernel proper if `module` is empty.
struct cy_error *cy_kallsyms_add_symbols(struct cy_text text, struct cy_text module,
					 struct cy_symbol_table *table);
