#include "symbols/locate.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "symbols/cache.h"
#include "symbols/dwarf_file.h"
#include "symbols/host_containers.h"

// One search: places are tried in turn, and once a file is found the rest cost nothing.
struct search {
	const struct cy_objects_options *options;
	const char *root; // of all paths
	struct cy_build_id id;
	bool for_debug_file;
	const uint32_t *crc; // identifies a debug file where there is no id
	bool saw_other_build;
	struct cy_elf *found;
};

static const char *root_of(const struct cy_objects_options *options)
{
	return options->symfs ? options->symfs : "";
}

// The folder that holds perf's .debug, or null.
static const char *perf_home(const struct cy_objects_options *options)
{
	return options->symfs ? options->symfs : getenv("HOME");
}

static bool is_match(const struct search *search, const struct cy_elf *elf)
{
	if (search->id.size)
		return cy_build_id_equal(&search->id, &elf->build_id);
	return !search->crc || *search->crc == cy_elf_crc(elf);
}

static bool has_debug_data(const struct cy_elf *elf)
{
	return cy_elf_section_of_type(elf, SHT_SYMTAB).handle || cy_has_dwarf(elf);
}

static void consider(struct search *search, struct cy_elf *opened)
{
	CY_AUTO(cy_elf) *elf = opened;
	if (elf && !is_match(search, elf))
		search->saw_other_build = true;
	else if (elf && (!search->for_debug_file || has_debug_data(elf)))
		search->found = CY_STEAL(elf);
}

CY_PRINTF(2, 3) static void try_path(struct search *search, const char *format, ...)
{
	if (search->found)
		return;
	char path[PATH_MAX];
	va_list args;
	va_start(args, format);
	int length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (length < PATH_MAX)
		consider(search, cy_elf_open(path));
}

// In a tree of .build-id/ab/cdef..., as distributions and perf keep them.
static void try_id_tree(struct search *search, const char *root, const char *tree, const char *end)
{
	struct cy_build_id_text id = cy_build_id_text(&search->id);
	if (root && search->id.size)
		try_path(search, "%s%s/.build-id/%.2s/%s%s", root, tree, id.hex, id.hex + 2, end);
}

static void try_caches(struct search *search, const char *name_in_perfs)
{
	char path[PATH_MAX];
	if (!search->found && !search->options->symfs && cy_cache_find(&search->id, "elf", path))
		try_path(search, "%s", path);
	try_id_tree(search, perf_home(search->options), "/.debug", name_in_perfs);
	// Before Linux 4.8, perf's entries were the files themselves.
	try_id_tree(search, perf_home(search->options), "/.debug", "");
}

static void try_own_vdso(struct search *search)
{
	if (!search->options->symfs && (search->id.size || !cy_is_other_release(search->options)))
		consider(search, cy_vdso_open());
}

static void try_recorded_path(struct search *search, const char *path)
{
	static const char deleted[] = " (deleted)";
	// The kernel never records "..", which could lead out of --symfs.
	if (path[0] != '/' || (search->options->symfs && strstr(path, "/../")))
		return;
	try_path(search, "%s%s", search->root, path);
	// Only an id can tell whether the file that took its place is the same.
	if (search->id.size && cy_ends_with(path, deleted))
		try_path(search, "%s%.*s", search->root, (int)(strlen(path) - strlen(deleted)),
			 path);
	if (search->id.size && search->options->symfs)
		try_path(search, "%s/%s", search->root, cy_base_name(path));
}

static void try_kernel_images(struct search *search)
{
	const char *root = search->root, *release = search->options->kernel_release;
	if (!release || !search->id.size)
		return;
	try_path(search, "%s/boot/vmlinux-%s", root, release);
	try_path(search, "%s/usr/lib/debug/boot/vmlinux-%s", root, release);
	try_path(search, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root, release);
	try_path(search, "%s/lib/modules/%s/build/vmlinux", root, release);
}

struct cy_elf *cy_locate_binary(const struct cy_objects_options *options,
				const struct cy_object_description *object, bool *stale)
{
	struct search search = { options, root_of(options), object->build_id };
	if (object->kind == CY_OBJECT_VDSO)
		try_own_vdso(&search);
	else
		try_recorded_path(&search, object->path);
	bool replaced = search.saw_other_build;
	try_caches(&search, object->kind == CY_OBJECT_VDSO ? "/vdso" : "/elf");
	try_id_tree(&search, search.root, "/usr/lib/debug", "");
	try_id_tree(&search, search.root, "/usr/lib", "");
	if (object->kind == CY_OBJECT_KERNEL)
		try_kernel_images(&search);
	if (!search.found && object->kind == CY_OBJECT_FILE && !options->symfs)
		search.found = cy_find_in_containers(object->path, &object->build_id);
	*stale = replaced && !search.found;
	return search.found;
}

static void try_debug_link(struct search *search, const char *path, const char *link)
{
	int folder = (int)(cy_base_name(path) - path);
	try_path(search, "%s%.*s%s", search->root, folder, path, link);
	try_path(search, "%s%.*s.debug/%s", search->root, folder, path, link);
	try_path(search, "%s/usr/lib/debug%.*s%s", search->root, folder, path, link);
}

struct cy_elf *cy_locate_debug_file(const struct cy_objects_options *options,
				    const struct cy_object_description *object,
				    const struct cy_elf *binary)
{
	struct search search = { options, root_of(options),
				 binary ? binary->build_id : object->build_id, true };
	try_id_tree(&search, search.root, "/usr/lib/debug", ".debug");
	try_id_tree(&search, perf_home(options), "/.debug", "/debug");
	if (object->path[0] != '/')
		return search.found;

	if (search.id.size) {
		try_path(&search, "%s/usr/lib/debug%s.debug", search.root, object->path);
		try_path(&search, "%s/usr/lib/debug%s", search.root, object->path);
	}
	uint32_t crc;
	const char *link = binary ? cy_elf_debug_link(binary, &crc) : NULL;
	if (link) {
		search.crc = &crc;
		try_debug_link(&search, object->path, cy_base_name(link));
	}
	return search.found;
}

static void try_beside(struct search *search, const char *root, const char *path, const char *name)
{
	try_path(search, "%s%.*s%s", root, (int)(cy_base_name(path) - path), path, name);
}

struct cy_elf *cy_locate_shared_file(const struct cy_objects_options *options,
				     const struct cy_object_description *object,
				     const struct cy_elf *elf, const char *link,
				     const struct cy_build_id *id)
{
	struct search search = { options, root_of(options), *id };
	try_id_tree(&search, search.root, "/usr/lib/debug", ".debug");
	if (link[0] == '/') {
		try_path(&search, "%s%s", search.root, link);
		return search.found;
	}
	// The file may have been found through a link of a .build-id tree, or as a copy in a cache.
	char real[PATH_MAX];
	if (elf->path && realpath(elf->path, real))
		try_beside(&search, "", real, link);
	if (object->path[0] == '/')
		try_beside(&search, search.root, object->path, link);
	return search.found;
}

bool cy_locate_perf_kallsyms(const struct cy_objects_options *options, const struct cy_build_id *id,
			     char path[PATH_MAX])
{
	const char *home = perf_home(options);
	return home && id->size &&
	       snprintf(path, PATH_MAX, "%s/.debug/[kernel.kallsyms]/%s/kallsyms", home,
			cy_build_id_text(id).hex) < PATH_MAX &&
	       access(path, R_OK) == 0;
}

bool cy_is_other_release(const struct cy_objects_options *options)
{
	struct utsname host;
	return options->kernel_release && uname(&host) == 0 &&
	       strcmp(options->kernel_release, host.release) != 0;
}
