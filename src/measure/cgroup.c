#include "measure/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"

// The controller belongs to the unified hierarchy unless one of the first version has claimed it.
static const char *find_root(struct cy_arena *arena)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	if (!mounts)
		return NULL;
	const char *root = NULL;
	char line[4096];
	for (struct mntent mount; getmntent_r(mounts, &mount, line, sizeof(line));) {
		bool claims =
			strcmp(mount.mnt_type, "cgroup") == 0 && hasmntopt(&mount, "perf_event");
		if (claims || (!root && strcmp(mount.mnt_type, "cgroup2") == 0))
			root = cy_arena_strdup(arena, mount.mnt_dir);
	}
	endmntent(mounts);
	return root;
}

struct cy_error *cy_cgroup_open(const char *name, int *ret)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *root = find_root(&arena);
	if (!root)
		return cy_error_new(
			"no cgroup file system with the perf_event controller is mounted");
	const char *path = cy_arena_printf(&arena, "%s/%s", root, name);
	CY_TRY_ALLOC(path);
	*ret = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return *ret < 0 ? cy_error_system(errno, "cannot open cgroup %s in %s", name, root) : NULL;
}
