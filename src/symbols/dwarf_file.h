// Opens the DWARF of an ELF file with libdw, and keeps libdw from opening files unchecked.
#pragma once

#include <elfutils/libdw.h>

#include "symbols/dwarf_inflate.h"

// Sections are changed in place for libdw, so it gets an ELF handle of its own. Zeroed, it is
// closed.
struct cy_dwarf_file {
	Elf *elf;
	Dwarf *handle;
	struct cy_inflation inflation;
	char *folder; // of the file, with links followed
};

bool cy_has_dwarf(const struct cy_elf *elf);

// The error says why the file's DWARF is of no use. Call cy_dwarf_file_deinit() even then.
struct cy_error *cy_dwarf_file_init(struct cy_dwarf_file *file, const struct cy_elf *elf);
void cy_dwarf_file_deinit(struct cy_dwarf_file *file);

// The path and build id of the file into which dwz has moved what several files share, or null.
const char *cy_dwarf_shared_link(const struct cy_elf *elf, struct cy_build_id *id);

// The name of the .dwo file of a unit that was built with -gsplit-dwarf, or null.
const char *cy_dwarf_split_name(Dwarf_Die *unit);
// Finds the other half of such a unit.
bool cy_dwarf_file_find_split(const struct cy_dwarf_file *file, Dwarf_Die *unit, Dwarf_Die *ret);

// An attribute of the entry itself; null or 0 if it has none.
const char *cy_dwarf_string(Dwarf_Die *entry, unsigned name);
uint32_t cy_dwarf_number(Dwarf_Die *entry, unsigned name);
