// An ELF file, mapped and holding no descriptor. It may be damaged in any way: whatever cannot be
// read is treated as absent, so the calls that open one answer null and give no reason.
#pragma once

#include <gelf.h>

#include "abi/build_id.h"
#include "base/cursor.h"
#include "base/text.h"

CY_DEFINE_VEC(cy_segment_vec, GElf_Phdr);

struct cy_elf {
	Elf *handle;
	char *path; // where it was found; null for an image in memory
	GElf_Ehdr header;
	struct cy_build_id build_id;
	struct cy_segment_vec segments; // the loadable ones
	void *image;
};

struct cy_elf *cy_elf_open(const char *path);
// The descriptor stays the caller's.
struct cy_elf *cy_elf_open_fd(int fd, const char *path);
// Takes over `image`, which is from malloc(), even if it fails.
struct cy_elf *cy_elf_adopt(void *image, size_t size);
// The file of symbols that "MiniDebugInfo" keeps compressed inside a stripped binary.
struct cy_elf *cy_elf_open_embedded(const struct cy_elf *elf);
void cy_elf_destroy(struct cy_elf *elf);
CY_DEFINE_AUTO(cy_elf);

struct cy_elf_section {
	Elf_Scn *handle; // null if there is no such section, and then the header is zero
	GElf_Shdr header;
	const char *name;
};

struct cy_elf_section cy_elf_section_at(const struct cy_elf *elf, size_t index);
// These two find only sections that have contents.
struct cy_elf_section cy_elf_section_named(const struct cy_elf *elf, const char *name);
struct cy_elf_section cy_elf_section_of_type(const struct cy_elf *elf, uint32_t type);
// As they are in the file; empty if they cannot be read.
struct cy_text cy_elf_section_bytes(struct cy_elf_section section);

struct cy_text cy_elf_contents(const struct cy_elf *elf);
// Cursors in the file's byte order: on bytes that came of it, and on a part of the file itself.
struct cy_cursor cy_elf_cursor(const struct cy_elf *elf, const void *bytes, size_t size);
struct cy_cursor cy_elf_part(const struct cy_elf *elf, uint64_t offset, uint64_t size);

// The address, as the file's symbols count, at which the byte at an offset is loaded.
bool cy_elf_address_of(const struct cy_elf *elf, uint64_t offset, uint64_t *ret);

// The name and the CRC-32 of the separate debug file, if the binary has a link to one.
const char *cy_elf_debug_link(const struct cy_elf *elf, uint32_t *crc);
uint32_t cy_elf_crc(const struct cy_elf *elf);

// Finds the build id in a run of ELF notes.
struct cy_build_id cy_build_id_in_notes(struct cy_text notes, bool swapped);
