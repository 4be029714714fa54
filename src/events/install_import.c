#include <errno.h>
#include <sys/stat.h>

#include "events/install.h"
#include "events/install_stage.h"
#include "events/install_tarball.h"

static const char *const architectures[] = { "x86", "arm64", "common" };

enum {
	MAX_DEPTH = 3 // of folders below an architecture's: a vendor, a model and its system
};

struct import {
	struct cy_stage stage;
	const char *source;
	struct cy_warnings *warnings;
	size_t maps, lists;
	// Of Intel's layout: the folder of the map in a tarball, with its "/", and the map's files.
	const char *intel_root;
	struct cy_string_vec intel_files;
};

static void import_deinit(struct import *import)
{
	cy_string_vec_deinit(&import->intel_files);
	cy_stage_deinit(&import->stage);
}

static bool is_map(const char *path)
{
	return strcmp(cy_base_name(path), CY_VENDOR_MAP_NAME) == 0;
}

static bool is_list_or_map(const char *path)
{
	return is_map(path) || (cy_path_is_json(path) && cy_base_name(path)[0] != '.');
}

static bool is_folder(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_intel_file(const struct import *import, const char *path)
{
	CY_FOR_EACH(file, &import->intel_files)
		if (strcmp(*file, path) == 0)
			return true;
	return false;
}

// Stages a map if it is one of Intel's, which name files, and notes those.
static struct cy_error *add_intel_map(struct import *import, struct cy_text text,
				      const char *origin)
{
	CY_SCOPED(cy_vendor_source_vec) rows = { 0 };
	CY_TRY(cy_vendor_map_parse(&import->stage.arena, origin, text, NULL, &rows));
	CY_FOR_EACH(row, &rows)
		if (row->holds && !is_intel_file(import, row->path))
			CY_TRY_ALLOC(cy_string_vec_push(&import->intel_files, row->path));
	if (!import->intel_files.count)
		return NULL;
	return cy_stage_add(&import->stage, CY_STAGE_INTEL, CY_VENDOR_MAP_NAME, text, origin);
}

// Each layout that is taken must have both a map and a list, or it would only destroy good ones.
static struct cy_error *check_whole(const struct import *import, size_t maps, size_t lists)
{
	if (!maps == !lists)
		return NULL;
	return cy_error_new(maps ? "%s has a map file but none of its lists"
				 : "%s has lists but no map file",
			    import->source);
}

static struct cy_error *copy_intel(struct import *import, const char *root)
{
	const char *path = cy_arena_printf(&import->stage.arena, "%s/" CY_VENDOR_MAP_NAME, root);
	CY_TRY_ALLOC(path);
	if (import->intel_files.count || !cy_path_exists(path))
		return NULL;
	CY_SCOPED(cy_file) map = { 0 };
	CY_TRY(cy_file_init(&map, path));
	CY_TRY(add_intel_map(import, cy_file_text(&map), path));
	size_t before = import->stage.files;
	CY_FOR_EACH(file, &import->intel_files)
		CY_TRY(cy_stage_copy(&import->stage, CY_STAGE_INTEL, *file, root));
	return check_whole(import, import->intel_files.count, import->stage.files - before);
}

// `path` is relative to `arch`, the folder that holds the architectures.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static struct cy_error *copy_linux_tree(struct import *import, const char *arch, const char *path,
					unsigned depth)
{
	struct cy_arena *arena = &import->stage.arena;
	const char *full = cy_arena_printf(arena, "%s/%s", arch, path);
	CY_TRY_ALLOC(full);
	if (is_list_or_map(path)) {
		++*(is_map(path) ? &import->maps : &import->lists);
		return cy_stage_copy(&import->stage, CY_STAGE_LINUX "/arch", path, arch);
	}
	if (depth > MAX_DEPTH || !is_folder(full))
		return NULL;
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_TRY(cy_list_folder(arena, full, &names));
	CY_FOR_EACH(name, &names) {
		const char *inner = cy_arena_printf(arena, "%s/%s", path, *name);
		CY_TRY_ALLOC(inner);
		CY_TRY(copy_linux_tree(import, arch, inner, depth + 1));
	}
	return NULL;
}

static struct cy_error *copy_linux(struct import *import, const char *arch)
{
	bool has_map = false;
	for (size_t i = 0; i < CY_COUNT(architectures); i++) {
		const char *map = cy_arena_printf(&import->stage.arena, "%s/%s/" CY_VENDOR_MAP_NAME,
						  arch, architectures[i]);
		CY_TRY_ALLOC(map);
		has_map |= cy_path_exists(map);
	}
	if (!has_map || import->maps)
		return NULL;
	for (size_t i = 0; i < CY_COUNT(architectures); i++)
		CY_TRY(copy_linux_tree(import, arch, architectures[i], 0));
	return NULL;
}

static struct cy_error *import_folder(struct import *import)
{
	for (const struct cy_vendor_place *place = cy_vendor_places; place->path; place++) {
		const char *path =
			cy_arena_printf(&import->stage.arena, "%s%s", import->source, place->path);
		CY_TRY_ALLOC(path);
		CY_TRY(place->is_linux ? copy_linux(import, path) : copy_intel(import, path));
	}
	return NULL;
}

// What follows "pmu-events/arch/" or a leading "arch/" in a member's path, or null.
static const char *below_linux_arch(const char *path)
{
	static const char marker[] = CY_STAGE_LINUX "/arch/";
	const char *found = strstr(path, marker);
	if (found)
		return found + strlen(marker);
	return cy_starts_with(path, "arch/") ? path + strlen("arch/") : NULL;
}

static bool is_for_known_architecture(const char *path)
{
	struct cy_text first = { path, strcspn(path, "/") };
	for (size_t i = 0; i < CY_COUNT(architectures); i++)
		if (cy_text_is(first, architectures[i]))
			return true;
	return false;
}

// Leaves *origin null for a member that is passed over.
static struct cy_error *read_member(struct import *import, struct cy_tarball *tarball,
				    struct cy_tarball_member member, struct cy_text *contents,
				    const char **origin)
{
	*origin = NULL;
	if (!cy_path_stays_inside(member.path))
		return cy_error_new("%s: the path %s leads out of the tarball", import->source,
				    member.path);
	if (!member.is_regular) {
		cy_warn(import->warnings, "%s: %s is not a regular file, and was left out",
			import->source, member.path);
		return NULL;
	}
	CY_TRY(cy_tarball_read(tarball, CY_VENDOR_MAX_FILE_SIZE, contents));
	CY_TRY_ALLOC(*origin = cy_arena_printf(&import->stage.arena, "%s: %s", import->source,
					       member.path));
	return NULL;
}

static struct cy_error *take_linux_file_or_intel_map(struct import *import,
						     struct cy_tarball *tarball,
						     struct cy_tarball_member member)
{
	const char *path = below_linux_arch(member.path), *origin;
	if (path ? !is_for_known_architecture(path) : !is_map(member.path) || import->intel_root)
		return NULL;
	struct cy_text contents;
	CY_TRY(read_member(import, tarball, member, &contents, &origin));
	if (!origin)
		return NULL;
	if (path) {
		++*(is_map(path) ? &import->maps : &import->lists);
		return cy_stage_add(&import->stage, CY_STAGE_LINUX "/arch", path, contents, origin);
	}
	CY_TRY(add_intel_map(import, contents, origin));
	size_t length = (size_t)(cy_base_name(member.path) - member.path);
	if (import->intel_files.count)
		CY_TRY_ALLOC(import->intel_root =
				     cy_arena_copy(&import->stage.arena, member.path, length));
	return NULL;
}

static struct cy_error *take_intel_file(struct import *import, struct cy_tarball *tarball,
					struct cy_tarball_member member)
{
	if (!cy_starts_with(member.path, import->intel_root))
		return NULL;
	const char *path = member.path + strlen(import->intel_root), *origin;
	if (!is_intel_file(import, path))
		return NULL;
	struct cy_text contents;
	CY_TRY(read_member(import, tarball, member, &contents, &origin));
	return origin ? cy_stage_add(&import->stage, CY_STAGE_INTEL, path, contents, origin) : NULL;
}

static struct cy_error *scan_tarball(struct import *import,
				     struct cy_error *(*take)(struct import *, struct cy_tarball *,
							      struct cy_tarball_member))
{
	CY_AUTO(cy_tarball) *tarball = NULL;
	CY_TRY(cy_tarball_create(import->source, &tarball));
	for (;;) {
		struct cy_tarball_member member;
		CY_TRY(cy_tarball_next(tarball, &member));
		if (!member.path)
			return NULL;
		if (is_list_or_map(member.path))
			CY_TRY(take(import, tarball, member));
	}
}

// Linux's lists are known by their paths. Intel's are known by the map, which may come last.
static struct cy_error *import_tarball(struct import *import)
{
	CY_TRY(scan_tarball(import, take_linux_file_or_intel_map));
	if (!import->intel_root)
		return NULL;
	size_t before = import->stage.files;
	CY_TRY(scan_tarball(import, take_intel_file));
	return check_whole(import, 1, import->stage.files - before);
}

struct cy_error *cy_install_import(const char *source, const char *folder,
				   struct cy_warnings *warnings, size_t *files_ret)
{
	struct stat status;
	if (stat(source, &status) != 0)
		return cy_error_system(errno, "cannot import %s", source);
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
		return cy_error_new("%s is neither a folder nor a file", source);
	CY_SCOPED(import) import = { .source = source, .warnings = warnings };
	CY_TRY(cy_stage_init(&import.stage, folder));
	CY_TRY(S_ISDIR(status.st_mode) ? import_folder(&import) : import_tarball(&import));
	CY_TRY(check_whole(&import, import.maps, import.lists));
	if (!import.stage.files)
		return cy_error_advise(
			cy_error_new("%s holds no event lists", source),
			"give a copy of Intel's perfmon repository, of Linux's source, or of its tools/perf/pmu-events");
	*files_ret = import.stage.files;
	return cy_stage_commit(&import.stage);
}
