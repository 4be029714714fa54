// Finds lines and inlined calls by address in one file's DWARF. libdw's own search walks a unit
// from the top for each address, which takes milliseconds. This index lists the units at once, a
// unit's functions when it is first hit, and a function's inlined calls when that is first hit.
// It does not need .debug_aranges, which clang leaves out.
#pragma once

#include "base/warnings.h"
#include "symbols/elf_file.h"

// The strings are libdw's, and live as long as the index.
struct cy_dwarf_frame {
	const char *name;   // of an inlined function, mangled where DWARF has that; may be null
	const char *file;   // null if it is not known
	const char *folder; // where the compiler ran, or null
	uint32_t line, discriminator;
};

CY_DEFINE_VEC(cy_dwarf_frames, struct cy_dwarf_frame);

enum cy_dwarf_detail {
	CY_DWARF_LINES = 1,
	CY_DWARF_INLINED = 2,
};

struct cy_dwarf_index;

// `shared` is the file of cy_dwarf_shared_link(), or null. Neither file is needed afterwards.
struct cy_error *cy_dwarf_index_create(const struct cy_elf *elf, const struct cy_elf *shared,
				       struct cy_warnings *warnings, struct cy_dwarf_index **ret);
void cy_dwarf_index_destroy(struct cy_dwarf_index *index);
CY_DEFINE_AUTO(cy_dwarf_index);

// Replaces the frames with those of the address, from the innermost to the function that was not
// inlined, or with none if no unit covers it. `detail` says what to find out.
struct cy_error *cy_dwarf_index_find(struct cy_dwarf_index *index, uint64_t address,
				     unsigned detail, struct cy_dwarf_frames *frames);
