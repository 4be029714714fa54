// Inflates a file's compressed sections in libelf's place: side by side, with a decoder that is
// three times as fast as its zlib, and zstd too, which it lacks before 0.189.
#pragma once

#include "symbols/elf_file.h"

struct cy_inflated_section {
	struct cy_elf_section section;
	uint32_t method;
	struct cy_text packed;
	void *bytes;
	size_t size;
};

// It must outlive the sections' ELF handle.
CY_DEFINE_VEC(cy_inflation, struct cy_inflated_section);

// Notes the section, if it is compressed.
struct cy_error *cy_inflation_add(struct cy_inflation *inflation, Elf *elf,
				  struct cy_elf_section section);
// Afterwards libelf, and so libdw, sees the noted sections as plain ones.
struct cy_error *cy_inflation_run(struct cy_inflation *inflation);
void cy_inflation_release(struct cy_inflation *inflation);
