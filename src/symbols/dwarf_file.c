#include "symbols/dwarf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/file.h"

bool cy_has_dwarf(const struct cy_elf *elf)
{
	return elf && (cy_elf_section_named(elf, ".debug_info").handle ||
		       cy_elf_section_named(elf, ".zdebug_info").handle);
}

// libdw would inflate these although no line needs them, and follow the link to any path at all.
static bool is_unwanted(const char *section)
{
	static const char *const prefixes[] = {
		".debug_loc",	".debug_mac",	  ".debug_pub",
		".debug_frame", ".debug_aranges", ".gnu_debugaltlink",
	};
	for (size_t i = 0; i < CY_COUNT(prefixes); i++)
		if (cy_starts_with(section, prefixes[i]))
			return true;
	return false;
}

static struct cy_error *prepare_sections(struct cy_dwarf_file *file)
{
	struct cy_elf elf = { .handle = file->elf };
	for (size_t i = 1;; i++) {
		struct cy_elf_section section = cy_elf_section_at(&elf, i);
		if (!section.handle)
			return cy_inflation_run(&file->inflation);
		if (is_unwanted(section.name)) {
			section.header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section.handle, &section.header);
		} else if (cy_starts_with(section.name, ".debug_")) {
			CY_TRY(cy_inflation_add(&file->inflation, file->elf, section));
		}
	}
}

static bool is_same_build(Elf *handle, const struct cy_elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(handle, &bytes);
	if (size <= 0)
		return !elf->build_id.size;
	struct cy_build_id id = cy_build_id_of(bytes, (size_t)size);
	return cy_build_id_equal(&id, &elf->build_id);
}

struct cy_error *cy_dwarf_file_init(struct cy_dwarf_file *file, const struct cy_elf *elf)
{
	*file = (struct cy_dwarf_file){ 0 };
	if (!elf->path)
		return cy_error_new("the DWARF of an image in memory is not read");
	// libdw learns from the descriptor in which folder to look for .dwo files.
	CY_AUTO_CLOSE int fd = cy_open_regular(elf->path);
	if (fd < 0)
		return cy_error_system(errno, "it cannot be opened");
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf || !is_same_build(file->elf, elf))
		return cy_error_new("it changed while it was read");
	CY_TRY(prepare_sections(file));
	file->handle = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!file->handle)
		return cy_error_new("its DWARF cannot be read: %s", dwarf_errmsg(-1));
	elf_cntl(file->elf, ELF_C_FDREAD);
	file->folder = realpath(elf->path, NULL) ?: strdup(elf->path);
	CY_TRY_ALLOC(file->folder);
	file->folder[cy_base_name(file->folder) - file->folder] = '\0';
	return NULL;
}

void cy_dwarf_file_deinit(struct cy_dwarf_file *file)
{
	dwarf_end(file->handle);
	elf_end(file->elf);
	cy_inflation_release(&file->inflation);
	free(file->folder);
	*file = (struct cy_dwarf_file){ 0 };
}

const char *cy_dwarf_shared_link(const struct cy_elf *elf, struct cy_build_id *id)
{
	struct cy_text link = cy_elf_section_bytes(cy_elf_section_named(elf, ".gnu_debugaltlink"));
	struct cy_cursor cursor = cy_cursor_of(link.start, link.length, false);
	struct cy_text path = cy_cursor_string(&cursor);
	if (!cursor.left)
		return NULL;
	*id = cy_build_id_of(cursor.at, cursor.left);
	return path.start;
}

const char *cy_dwarf_string(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr(entry, name, &attribute));
}

uint32_t cy_dwarf_number(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) ? 0 : (uint32_t)value;
}

const char *cy_dwarf_split_name(Dwarf_Die *unit)
{
	return cy_dwarf_string(unit, DW_AT_dwo_name) ?: cy_dwarf_string(unit, DW_AT_GNU_dwo_name);
}

// Whether libdw, joining these parts, would open a FIFO or a device.
static bool is_special_file(const char *folder, const char *subfolder, const char *name)
{
	char path[PATH_MAX];
	struct stat status;
	if (name[0] == '/')
		subfolder = "/";
	if (subfolder[0] == '/')
		folder = "";
	return snprintf(path, sizeof(path), "%s%s/%s", folder, subfolder, name) >= PATH_MAX ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool cy_dwarf_file_find_split(const struct cy_dwarf_file *file, Dwarf_Die *unit, Dwarf_Die *ret)
{
	const char *name = cy_dwarf_split_name(unit);
	const char *built_in = cy_dwarf_string(unit, DW_AT_comp_dir) ?: "";
	return name && !is_special_file(file->folder, "", name) &&
	       !is_special_file(file->folder, built_in, name) &&
	       dwarf_cu_info(unit->cu, NULL, NULL, NULL, ret, NULL, NULL, NULL) == 0 && ret->addr;
}
