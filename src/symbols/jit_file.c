#include "symbols/jit_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "symbols/cache_perf.h"
#include "symbols/locate.h"

enum {
	MS_BETWEEN_LOOKS = 100,
	MOST_GIGABYTES = 4,
};

bool cy_map_has_no_file(const struct cy_mmap_record *map)
{
	// The last is the second view through which .NET runs the code that it writes.
	static const char *const starts[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "[heap]",
		"[stack", "/SYSV",     "[anon:",	 "/memfd:doublemapper",
	};
	struct cy_text path = map->path;
	for (size_t i = 0; i < CY_COUNT(starts); i++)
		if (cy_text_take_prefix(&path, starts[i]))
			return true;
	return map->flags & MAP_HUGETLB;
}

bool cy_is_jitdump(const char *path)
{
	struct cy_text name = cy_text_of(cy_base_name(path));
	uint64_t pid;
	return cy_text_take_prefix(&name, "jit-") && cy_text_take_decimal(&name, &pid) &&
	       cy_text_is(name, ".dump");
}

static struct cy_error *open_trusted(int root, const char *path, uid_t user, int *ret)
{
	*ret = -1;
	CY_AUTO_CLOSE int fd = cy_open_in_root(root, path, O_NOFOLLOW);
	struct stat status;
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
		return NULL;
	if (fd < 0 && errno == EINVAL)
		return cy_error_new("%s is not a regular file", path);
	if (fd < 0 || fstat(fd, &status) != 0)
		return cy_error_system(errno, "cannot open %s", path);
	if (status.st_uid != 0 && status.st_uid != geteuid() && status.st_uid != user)
		return cy_error_new(
			"%s belongs to user %u, but must be yours, root's or the profiled "
			"user's, who is known only while the process runs (chown it if you trust it)",
			path, status.st_uid);
	if (status.st_size > (off_t)MOST_GIGABYTES << 30)
		return cy_error_new("%s is larger than %d GB", path, MOST_GIGABYTES);
	*ret = cy_steal_fd(&fd);
	return NULL;
}

struct cy_error *cy_jit_file_open(int root, const struct cy_process_view *process, const char *path,
				  int *ret)
{
	char map[32];
	snprintf(map, sizeof(map), CY_JIT_MAP_PATH, process->own_pid);
	return open_trusted(root, cy_is_jitdump(path) ? path : map, process->user, ret);
}

static struct cy_error *open_recorded(const struct cy_objects_options *options, const char *path,
				      uid_t user, int *ret)
{
	CY_AUTO_CLOSE int root = open(options->symfs ?: "/", O_PATH | O_CLOEXEC);
	return open_trusted(root, path, user, ret);
}

static struct cy_error *find(struct cy_jit_file *file, const struct cy_objects_options *options,
			     const struct cy_object_description *object, int *ret)
{
	char kept[PATH_MAX];
	if (options->symfs)
		return open_recorded(options, object->path, 0, ret);
	if (cy_either_cache_find(&object->build_id, "jit", kept) &&
	    (*ret = cy_open_regular(kept)) >= 0)
		return NULL;
	if (!cy_is_other_release(options) && cy_process_view(object->pid, &file->process)) {
		CY_AUTO_CLOSE int root = cy_process_open(object->pid, "root", O_PATH);
		if (root >= 0)
			CY_TRY(cy_jit_file_open(root, &file->process, object->path, ret));
	}
	return *ret >= 0 ? NULL : open_recorded(options, object->path, file->process.user, ret);
}

static struct cy_error *read_if_changed(struct cy_jit_file *file,
					const struct cy_objects_options *options,
					const struct cy_object_description *object)
{
	CY_AUTO_CLOSE int fd = -1;
	CY_TRY(find(file, options, object, &fd));
	struct stat status;
	if (fd < 0 || fstat(fd, &status) != 0 || (size_t)status.st_size == file->contents.size)
		return NULL;
	struct cy_file contents;
	CY_TRY(cy_file_init_fd(&contents, fd, object->path));
	cy_file_deinit(&file->contents);
	file->contents = contents;
	return NULL;
}

bool cy_jit_file_update(struct cy_jit_file *file, const struct cy_objects_options *options,
			const struct cy_object_description *object)
{
	uint64_t now_ms = cy_jit_clock_ms();
	if (now_ms < file->next_look_ms)
		return false;
	file->next_look_ms = now_ms + MS_BETWEEN_LOOKS;
	const void *before = file->contents.bytes;
	CY_AUTO(cy_error) *unread = read_if_changed(file, options, object);
	if (unread && !file->warned) {
		file->warned = true;
		cy_warn(options->warnings, "JIT code has no names: %s", unread->message);
	}
	return file->contents.bytes != before;
}

uint64_t cy_jit_clock_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
