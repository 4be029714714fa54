#include "symbols/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/draft.h"
#include "base/file.h"
#include "base/tree.h"
#include "symbols/cache_folder.h"
#include "symbols/kallsyms.h"

struct cy_cache {
	char folder[PATH_MAX];
	uint64_t limit;
	bool grown;
	struct cy_file kallsyms; // read when first needed
};

struct cy_error *cy_cache_create(struct cy_cache **ret)
{
	CY_AUTO(cy_cache) *cache = calloc(1, sizeof(*cache));
	CY_TRY_ALLOC(cache);
	CY_TRY(cy_cache_folder_limit(&cache->limit));
	CY_TRY(cy_cache_folder_make(cache->folder));
	*ret = CY_STEAL(cache);
	return NULL;
}

void cy_cache_destroy(struct cy_cache *cache)
{
	if (!cache)
		return;
	if (cache->grown)
		cy_cache_folder_trim(cache->folder, cache->limit);
	cy_file_deinit(&cache->kallsyms);
	free(cache);
}

static bool entry_path(char path[PATH_MAX], const char *folder, const struct cy_build_id *id,
		       const char *file)
{
	// Padded, as in recordings that do not say how long an id is.
	struct cy_build_id padded = *id;
	padded.size = CY_BUILD_ID_MAX;
	return snprintf(path, PATH_MAX, "%s/%s/%s", folder, cy_build_id_text(&padded).hex, file) <
	       PATH_MAX;
}

bool cy_cache_find(const struct cy_build_id *id, const char *file, char path[PATH_MAX])
{
	char folder[PATH_MAX], entry[PATH_MAX];
	if (!id->size || !cy_cache_folder_find(folder) || !entry_path(path, folder, id, file) ||
	    access(path, R_OK) != 0)
		return false;
	if (entry_path(entry, folder, id, ""))
		utimensat(AT_FDCWD, entry, NULL, 0);
	return true;
}

bool cy_cache_remove(const struct cy_build_id *id)
{
	char folder[PATH_MAX], entry[PATH_MAX];
	return cy_cache_folder_find(folder) && entry_path(entry, folder, id, "") &&
	       cy_remove_tree(entry);
}

static struct cy_error *cannot_write(const struct cy_draft *draft)
{
	return cy_error_system(errno, "cannot write %s", draft->target);
}

static struct cy_error *begin_file(struct cy_cache *cache, const struct cy_build_id *id,
				   const char *file, struct cy_draft *draft)
{
	char entry[PATH_MAX];
	if (!entry_path(entry, cache->folder, id, "") ||
	    !entry_path(draft->target, cache->folder, id, file))
		return cy_error_system(ENAMETOOLONG, "cannot write in %s", cache->folder);
	cache->grown = true;
	if ((mkdir(entry, 0700) != 0 && errno != EEXIST) || !cy_draft_open(draft))
		return cannot_write(draft);
	return NULL;
}

static struct cy_error *store_bytes(struct cy_cache *cache, const struct cy_build_id *id,
				    const char *file, struct cy_text bytes)
{
	if (!bytes.length || bytes.length > cache->limit)
		return NULL;
	CY_SCOPED(cy_draft) draft = { .fd = -1 };
	CY_TRY(begin_file(cache, id, file, &draft));
	// Unlike a binary, a list of symbols that a crash cut short could not be told from a whole.
	if (!cy_write_all(draft.fd, bytes.start, bytes.length) ||
	    (strcmp(file, "kallsyms") == 0 && fdatasync(draft.fd) != 0))
		return cannot_write(&draft);
	return cy_draft_publish(&draft) ? NULL : cannot_write(&draft);
}

static bool has_id(const char *path, const struct cy_build_id *id)
{
	struct cy_build_id found = cy_file_build_id(path);
	return cy_build_id_equal(&found, id);
}

static bool has_binary(const struct cy_build_id *id)
{
	char path[PATH_MAX];
	struct stat status;
	return cy_cache_find(id, "elf", path) && lstat(path, &status) == 0 &&
	       S_ISREG(status.st_mode) && has_id(path, id);
}

void cy_cache_lend(const struct cy_build_id *id, const char *path)
{
	char folder[PATH_MAX], entry[PATH_MAX], link[PATH_MAX];
	CY_AUTO(cy_error) *err = cy_cache_folder_make(folder);
	if (err || has_binary(id) || !entry_path(entry, folder, id, "") ||
	    !entry_path(link, folder, id, "elf"))
		return;
	mkdir(entry, 0700);
	unlink(link);
	if (symlink(path, link) != 0)
		rmdir(entry);
}

void cy_cache_withdraw(const struct cy_build_id *id, const char *path)
{
	char link[PATH_MAX], target[64] = "";
	if (!cy_cache_find(id, "elf", link) || readlink(link, target, sizeof(target) - 1) < 0 ||
	    strcmp(target, path) != 0)
		return;
	unlink(link);
	*strrchr(link, '/') = '\0';
	rmdir(link);
}

// A hard link survives only if the file is replaced, not written over. Package managers replace;
// `cp` and some linkers do not. Nor should a set-id program outlive its security update.
static bool is_safe_to_link(const char *path, const struct stat *status)
{
	bool packaged = (cy_starts_with(path, "/usr/") && !cy_starts_with(path, "/usr/local/")) ||
			cy_starts_with(path, "/lib") || cy_starts_with(path, "/nix/store/");
	return packaged && status->st_uid == 0 &&
	       !(status->st_mode & (S_ISUID | S_ISGID | S_IWGRP | S_IWOTH));
}

static bool copy_file(int to, int from, off_t size)
{
	if (ioctl(to, FICLONE, from) == 0)
		return true;
	for (off_t done = 0; done < size;) {
		ssize_t part = sendfile(to, from, &done, (size_t)(size - done));
		if (part == 0)
			errno = ENODATA;
		if (part <= 0 && errno != EINTR)
			return false;
	}
	return true;
}

struct cy_error *cy_cache_store_binary(struct cy_cache *cache, const char *path,
				       const struct cy_build_id *id)
{
	if (!id->size || !cache->limit || has_binary(id))
		return NULL;
	struct stat status;
	CY_AUTO_CLOSE int fd = cy_open_regular(path);
	if (fd < 0 || fstat(fd, &status) != 0)
		return cy_error_system(errno, "cannot open %s", path);
	if ((uint64_t)status.st_size > cache->limit)
		return cy_error_advise(cy_error_new("%s is larger than the whole cache", path),
				       "raise CYCLOPS_CACHE_MB");

	CY_SCOPED(cy_draft) draft = { .fd = -1 };
	CY_TRY(begin_file(cache, id, "elf", &draft));
	if (is_safe_to_link(path, &status) && has_id(path, id) &&
	    linkat(AT_FDCWD, path, AT_FDCWD, draft.target, AT_SYMLINK_FOLLOW) == 0)
		return NULL;
	if (!copy_file(draft.fd, fd, status.st_size))
		return cannot_write(&draft);
	if (!has_id(draft.temporary, id))
		return cy_error_new("%s has changed since it was run", path);
	return cy_draft_publish(&draft) ? NULL : cannot_write(&draft);
}

struct cy_error *cy_cache_store_vdso(struct cy_cache *cache)
{
	struct cy_build_id id = cy_vdso_build_id();
	return !id.size || has_binary(&id) ? NULL : store_bytes(cache, &id, "elf", cy_vdso_image());
}

struct cy_error *cy_cache_store_jit(struct cy_cache *cache, const char *path,
				    const struct cy_build_id *id)
{
	CY_SCOPED(cy_file) file;
	CY_TRY(cy_file_init(&file, path));
	return store_bytes(cache, id, "jit", cy_file_text(&file));
}

struct cy_error *cy_cache_store_kallsyms(struct cy_cache *cache, const struct cy_build_id *id,
					 struct cy_text kallsyms, struct cy_text module,
					 uint64_t address)
{
	if (!id->size || cy_kallsyms_is_hidden(kallsyms))
		return NULL;
	CY_SCOPED(cy_out) part;
	cy_out_init_memory(&part);
	struct cy_kallsyms_line line;
	while (module.length ? cy_kallsyms_take_module(&kallsyms, module, &line)
			     : cy_kallsyms_take_kernel(&kallsyms, &line)) {
		// A module's data is loaded apart from its code, at a distance that varies.
		if (module.length && (line.address < address || !strchr("tTwW", line.type)))
			continue;
		char *at = cy_out_room(&part, CY_DIGITS_ROOM);
		at = cy_put_hex(at, line.address - address, 16, '0');
		part.at = mempcpy(at, (char[]){ ' ', line.type, ' ' }, 3);
		cy_out_text(&part, line.name);
		cy_out_char(&part, '\n');
	}
	CY_TRY_ALLOC(!part.errnum);
	return store_bytes(cache, id, "kallsyms", cy_out_contents(&part));
}

// The first page tells, and spares reading megabytes of zeros at each recording.
static bool kernel_hides_addresses(void)
{
	char start[4096];
	CY_AUTO_CLOSE int fd = cy_open_regular("/proc/kallsyms");
	ssize_t size = fd < 0 ? -1 : cy_read_all(fd, start, sizeof(start));
	return size <= 0 || cy_kallsyms_is_hidden((struct cy_text){ start, (size_t)size });
}

static struct cy_error *store_running(struct cy_cache *cache, struct cy_build_id id,
				      const char *module, uint64_t address)
{
	char path[PATH_MAX];
	if (!id.size || !cache->limit || cy_cache_find(&id, "kallsyms", path) ||
	    kernel_hides_addresses())
		return NULL;
	if (!cache->kallsyms.size)
		CY_TRY(cy_file_init(&cache->kallsyms, "/proc/kallsyms"));
	return cy_cache_store_kallsyms(cache, &id, cy_file_text(&cache->kallsyms),
				       cy_module_bare_name(module), address);
}

struct cy_error *cy_cache_store_kernel(struct cy_cache *cache)
{
	return store_running(cache, cy_kernel_build_id(), "", 0);
}

struct cy_error *cy_cache_store_module(struct cy_cache *cache, const char *module)
{
	uint64_t address = cy_module_address(module);
	return address ? store_running(cache, cy_module_build_id(module), module, address) : NULL;
}
