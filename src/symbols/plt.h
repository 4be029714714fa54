// The stubs through which a binary calls other objects have no symbols. This names each after the
// function that it leads to.
#pragma once

#include "symbols/elf_file.h"
#include "symbols/table.h"

// Code that belongs to no one stub has this very pointer as its name.
extern const char cy_plt_header_name[];

// `functions` are the binary's own, indexed: a stub may lead to one that is chosen at run time.
struct cy_error *cy_plt_add_stubs(const struct cy_elf *elf, struct cy_symbol_table *functions,
				  struct cy_symbol_table *stubs);
