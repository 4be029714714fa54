#include "symbols/cache_perf.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/replace.h"
#include "base/tree.h"
#include "symbols/cache.h"

#define TO_ROOT "../.."

struct cy_error *cy_perf_cache_root(char root[PATH_MAX])
{
	const char *home = getenv("HOME");
	if (!home || !*home || snprintf(root, PATH_MAX, "%s/.debug", home) >= PATH_MAX)
		return cy_error_advise(cy_error_new("there is no home folder for ~/.debug"),
				       "set HOME");
	return NULL;
}

bool cy_build_id_parse(const char *hex, struct cy_build_id *ret)
{
	size_t length = strlen(hex);
	if (!length || length % 2 || length / 2 > CY_BUILD_ID_MAX ||
	    strspn(hex, "0123456789abcdef") != length)
		return false;
	*ret = (struct cy_build_id){ .size = (uint8_t)(length / 2) };
	for (size_t i = 0; i < ret->size; i++)
		ret->bytes[i] =
			(uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	return true;
}

static bool link_path(const char *root, const struct cy_build_id *id, const char *file,
		      char path[PATH_MAX])
{
	struct cy_build_id_text text = cy_build_id_text(id);
	return id->size > 1 && snprintf(path, PATH_MAX, "%s/.build-id/%.2s/%s%s%s", root, text.hex,
					text.hex + 2, *file ? "/" : "", file) < PATH_MAX;
}

bool cy_perf_cache_find(const char *root, const struct cy_build_id *id, const char *file,
			char path[PATH_MAX])
{
	return link_path(root, id, file, path) && access(path, R_OK) == 0;
}

bool cy_either_cache_find(const struct cy_build_id *id, const char *file, char path[PATH_MAX])
{
	if (cy_cache_find(id, file, path))
		return true;
	char root[PATH_MAX];
	CY_AUTO(cy_error) *homeless = cy_perf_cache_root(root);
	return !homeless && cy_perf_cache_find(root, id, file, path);
}

// "/NAME/ID". A name may come from a recording, and must not lead out of the root.
static const char *place_of(struct cy_arena *arena, struct cy_cached entry)
{
	const char *place = "";
	for (struct cy_text rest = cy_text_of(entry.name), step;
	     place && cy_text_take_item(&rest, '/', &step);)
		if (!cy_text_is(step, "..") && !cy_text_is(step, "."))
			place = cy_arena_printf(arena, "%s/%.*s", place, CY_TEXT_ARGS(step));
	return place ? cy_arena_printf(arena, "%s/%s", place, cy_build_id_text(&entry.id).hex)
		     : NULL;
}

static struct cy_error *make_entry(const char *root, struct cy_cached entry, const char *link)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *place = place_of(&arena, entry);
	CY_TRY_ALLOC(place);
	const char *folder = cy_arena_printf(&arena, "%s%s", root, place);
	const char *target = cy_arena_printf(&arena, TO_ROOT "%s", place);
	const char *links = cy_arena_copy(&arena, link, (size_t)(cy_base_name(link) - link));
	CY_TRY_ALLOC(folder && target && links);
	CY_TRY(cy_make_folders(folder, 0755));
	CY_TRY(cy_make_folders(links, 0755));
	unlink(link); // it may dangle
	if (symlink(target, link) != 0 && errno != EEXIST)
		return cy_error_system(errno, "cannot create %s", link);
	return NULL;
}

struct cy_error *cy_perf_cache_store(const char *root, struct cy_cached entry, const char *file,
				     struct cy_text contents)
{
	char link[PATH_MAX], path[PATH_MAX];
	if (!link_path(root, &entry.id, "", link) || !link_path(root, &entry.id, file, path))
		return cy_error_new("%s has no place in %s", entry.name, root);
	struct stat status;
	if (stat(link, &status) != 0 || !S_ISDIR(status.st_mode))
		CY_TRY(make_entry(root, entry, link));
	// Private, since the original may be.
	return cy_replace_file(path, contents, 0600);
}

// The "/NAME/ID" that a link leads to, or null if it is not an entry's link.
static char *read_place(const char *link, const struct cy_build_id *id, char target[PATH_MAX])
{
	char path[PATH_MAX] = { 0 };
	if (readlink(link, path, sizeof(path) - 1) < 0)
		return NULL;
	memcpy(target, path, sizeof(path));
	char *place = target + strlen(TO_ROOT);
	bool is_entry = cy_starts_with(target, TO_ROOT "/") && !strstr(place, "/../") &&
			strcmp(cy_base_name(place), cy_build_id_text(id).hex) == 0;
	return is_entry ? place : NULL;
}

struct cy_error *cy_perf_cache_remove(const char *root, const struct cy_build_id *id)
{
	char link[PATH_MAX], target[PATH_MAX], folder[PATH_MAX];
	if (!link_path(root, id, "", link))
		return NULL;
	const char *place = read_place(link, id, target);
	if (place && snprintf(folder, PATH_MAX, "%s%s", root, place) < PATH_MAX &&
	    !cy_remove_tree(folder) && errno != ENOENT)
		return cy_error_system(errno, "cannot remove %s", folder);
	if (unlink(link) != 0 && errno != ENOENT)
		return cy_error_system(errno, "cannot remove %s", link);
	return NULL;
}

static struct cy_error *add_entry(const char *root, const char *hex, struct cy_arena *arena,
				  struct cy_cached_vec *entries)
{
	char link[PATH_MAX], target[PATH_MAX];
	struct cy_cached entry;
	CY_TRY_ALLOC(hex);
	if (!cy_build_id_parse(hex, &entry.id) || !link_path(root, &entry.id, "", link))
		return NULL;
	char *place = read_place(link, &entry.id, target);
	if (!place)
		return NULL;
	*strrchr(place, '/') = '\0';
	entry.name = cy_arena_strdup(arena, place + cy_starts_with(place, "/["));
	CY_TRY_ALLOC(entry.name && cy_cached_vec_push(entries, entry));
	return NULL;
}

static int by_id(const void *left, const void *right)
{
	const struct cy_cached *a = left, *b = right;
	return memcmp(a->id.bytes, b->id.bytes, sizeof(a->id.bytes));
}

struct cy_error *cy_perf_cache_list(const char *root, struct cy_arena *arena,
				    struct cy_cached_vec *entries)
{
	for (unsigned first = 0; first <= UINT8_MAX; first++) {
		const char *folder = cy_arena_printf(arena, "%s/.build-id/%02x", root, first);
		CY_TRY_ALLOC(folder);
		if (access(folder, F_OK) != 0 && errno == ENOENT)
			continue;
		CY_SCOPED(cy_string_vec) names = { 0 };
		CY_TRY(cy_list_folder(arena, folder, &names));
		CY_FOR_EACH(rest, &names)
			CY_TRY(add_entry(root, cy_arena_printf(arena, "%02x%s", first, *rest),
					 arena, entries));
	}
	cy_cached_vec_sort(entries, by_id);
	return NULL;
}
