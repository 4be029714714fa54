#include "symbols/host.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "base/file.h"
#include "symbols/elf_file.h"

static struct cy_build_id build_id_of(struct cy_elf *opened)
{
	CY_AUTO(cy_elf) *elf = opened;
	return elf ? elf->build_id : (struct cy_build_id){ 0 };
}

static struct cy_build_id build_id_in_sysfs(const char *path)
{
	CY_SCOPED(cy_file) notes;
	cy_error_destroy(cy_file_init(&notes, path));
	return cy_build_id_in_notes(cy_file_text(&notes), false);
}

struct cy_build_id cy_file_build_id(const char *path)
{
	return build_id_of(cy_elf_open(path));
}

struct cy_build_id cy_descriptor_build_id(int fd)
{
	return build_id_of(fd < 0 ? NULL : cy_elf_open_fd(fd, ""));
}

struct cy_build_id cy_kernel_build_id(void)
{
	return build_id_in_sysfs("/sys/kernel/notes");
}

struct cy_build_id cy_module_build_id(const char *module)
{
	char path[PATH_MAX];
	struct cy_text name = cy_module_bare_name(cy_base_name(module));
	snprintf(path, sizeof(path), "/sys/module/%.*s/notes/.note.gnu.build-id",
		 CY_TEXT_ARGS(name));
	return build_id_in_sysfs(path);
}

struct cy_build_id cy_vdso_build_id(void)
{
	return build_id_of(cy_vdso_open());
}

struct cy_text cy_module_bare_name(const char *module)
{
	module += module[0] == '[';
	return (struct cy_text){ module, strcspn(module, "]") };
}

uint64_t cy_module_address(const char *module)
{
	CY_SCOPED(cy_file) list;
	cy_error_destroy(cy_file_init(&list, "/proc/modules"));
	for (struct cy_text rest = cy_file_text(&list), line, word;
	     cy_text_take_line(&rest, &line);) {
		if (!cy_text_take_word(&line, &word) ||
		    !cy_text_equal(word, cy_module_bare_name(module)))
			continue;
		for (uint64_t address; cy_text_take_word(&line, &word);)
			if (cy_text_take_prefix(&word, "0x") && cy_text_take_hex(&word, &address))
				return address;
	}
	return 0;
}

struct cy_text cy_vdso_image(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!header)
		return cy_text_of("");
	// The section headers are the last thing in it.
	return (struct cy_text){ (const char *)header,
				 header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
}

struct cy_elf *cy_vdso_open(void)
{
	struct cy_text image = cy_vdso_image();
	void *copy = image.length ? malloc(image.length) : NULL;
	return copy ? cy_elf_adopt(memcpy(copy, image.start, image.length), image.length) : NULL;
}
