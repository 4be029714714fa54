// Fills symbol tables from ELF files. Names point into the file, which must outlive the table.
#pragma once

#include "symbols/elf_file.h"
#include "symbols/table.h"

// One of a file's two lists of symbols. It is empty if it is missing or cannot be read.
struct cy_elf_symbols {
	Elf_Data *entries;
	size_t count;
	struct cy_text names; // ends in a NUL
};

// `type` is SHT_SYMTAB or SHT_DYNSYM.
struct cy_elf_symbols cy_elf_symbols_of(const struct cy_elf *elf, uint32_t type);
// Reads an entry and returns its name, or null if it has none.
const char *cy_elf_symbols_get(const struct cy_elf_symbols *symbols, size_t index, GElf_Sym *ret);

// Adds functions and variables by their addresses. In a kernel module, which has no addresses, it
// adds the functions by their distance from the start of the loaded code.
struct cy_error *cy_elf_add_symbols(const struct cy_elf *elf, uint32_t type,
				    struct cy_symbol_table *table);
