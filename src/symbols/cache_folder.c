#include "symbols/cache_folder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"

enum {
	DEFAULT_MEGABYTES = 2048,
	MOST_ENTRIES = 2048, // trimming looks at each
};

struct entry {
	const char *path;
	struct timespec used;
	uint64_t size;
};

CY_DEFINE_VEC(entry_vec, struct entry);

static bool name_folder(char path[PATH_MAX])
{
	const char *base = getenv("XDG_CACHE_HOME"), *below = "";
	if (!base || base[0] != '/') {
		base = getenv("HOME");
		below = "/.cache";
	}
	return base && base[0] == '/' &&
	       snprintf(path, PATH_MAX, "%s%s/cyclops/objects-v1", base, below) < PATH_MAX;
}

bool cy_cache_folder_find(char path[PATH_MAX])
{
	struct stat status;
	return name_folder(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	       status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

// Under `sudo -E`, a folder made in the user's home would lock its owner out of their own cache.
static struct cy_error *make_step(const char *path, uid_t *owner)
{
	struct stat status;
	if (stat(path, &status) == 0) {
		*owner = status.st_uid;
		return NULL;
	}
	if (*owner != 0 && geteuid() == 0)
		return cy_error_new("will not create %s in another user's folder", path);
	if (mkdir(path, 0700) != 0 && errno != EEXIST)
		return cy_error_system(errno, "cannot create %s", path);
	return NULL;
}

static struct cy_error *make_folder(char path[PATH_MAX])
{
	if (!name_folder(path))
		return cy_error_new("there is no home folder for the cache");
	uid_t owner = 0;
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		CY_TRY(make_step(path, &owner));
		*slash = '/';
	}
	CY_TRY(make_step(path, &owner));
	return cy_cache_folder_find(path) ? NULL : cy_error_new("%s is not yours alone", path);
}

struct cy_error *cy_cache_folder_make(char path[PATH_MAX])
{
	struct cy_error *err = cy_cache_folder_find(path) ? NULL : make_folder(path);
	return err ? cy_error_advise(err, "set XDG_CACHE_HOME to a folder of your own") : NULL;
}

struct cy_error *cy_cache_folder_limit(uint64_t *ret)
{
	const char *setting = getenv("CYCLOPS_CACHE_MB");
	uint64_t megabytes = DEFAULT_MEGABYTES;
	if (setting && setting[0] && !cy_text_to_number(cy_text_of(setting), &megabytes))
		return cy_error_new("CYCLOPS_CACHE_MB is '%s', which is not a number of megabytes",
				    setting);
	*ret = CY_MIN(megabytes, UINT32_MAX) << 20;
	return NULL;
}

// What cannot be listed is left out: another process may be trimming, too.
static struct cy_string_vec paths_in(struct cy_arena *arena, const char *folder)
{
	struct cy_string_vec paths = { 0 };
	cy_error_destroy(cy_list_folder(arena, folder, &paths));
	CY_FOR_EACH(path, &paths)
		if (!(*path = cy_arena_printf(arena, "%s/%s", folder, *path)))
			paths.count = 0;
	return paths;
}

static uint64_t size_of_entry(struct cy_arena *arena, const char *path)
{
	CY_SCOPED(cy_string_vec) files = paths_in(arena, path);
	uint64_t size = 4096; // the folder itself
	struct stat status;
	CY_FOR_EACH(file, &files)
		size += lstat(*file, &status) == 0 ? (uint64_t)status.st_size : 0;
	return size;
}

static void remove_entry(struct cy_arena *arena, const char *path)
{
	CY_SCOPED(cy_string_vec) files = paths_in(arena, path);
	CY_FOR_EACH(file, &files)
		unlink(*file);
	rmdir(path);
}

static int latest_first(const void *a, const void *b)
{
	struct timespec x = ((const struct entry *)a)->used, y = ((const struct entry *)b)->used;
	return x.tv_sec != y.tv_sec ? CY_COMPARE(y.tv_sec, x.tv_sec)
				    : CY_COMPARE(y.tv_nsec, x.tv_nsec);
}

void cy_cache_folder_trim(const char *path, uint64_t limit)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_string_vec) folders = paths_in(&arena, path);
	CY_SCOPED(entry_vec) entries = { 0 };
	CY_FOR_EACH(folder, &folders) {
		struct stat status;
		if (lstat(*folder, &status) != 0 || !S_ISDIR(status.st_mode))
			continue;
		struct entry entry = { *folder, status.st_mtim, size_of_entry(&arena, *folder) };
		if (!entry_vec_push(&entries, entry))
			return;
	}
	entry_vec_sort(&entries, latest_first);
	uint64_t total = 0;
	for (size_t i = 0; i < entries.count; i++) {
		total += entries.items[i].size;
		if (total > limit || i >= MOST_ENTRIES)
			remove_entry(&arena, entries.items[i].path);
	}
}
