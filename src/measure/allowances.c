#include "measure/allowances.h"

#include <sys/resource.h>

enum {
	SPARE_FILES = 8
};

static _Atomic rlim_t users_file_limit; // 0 until it is raised

static bool raise_limit(int resource, rlim_t *before)
{
	struct rlimit limit;
	if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= limit.rlim_max)
		return false;
	*before = limit.rlim_cur;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(resource, &limit) == 0;
}

bool cy_allow_more_files(void)
{
	rlim_t before;
	if (!raise_limit(RLIMIT_NOFILE, &before))
		return false;
	users_file_limit = before;
	return true;
}

bool cy_allow_more_locked_memory(void)
{
	return raise_limit(RLIMIT_MEMLOCK, &(rlim_t){ 0 });
}

// A new descriptor is the lowest that is free, so all below it are taken.
static bool has_room_above(int fd)
{
	struct rlimit limit;
	return getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)fd + SPARE_FILES < limit.rlim_cur;
}

bool cy_leaves_spare_files(int fd)
{
	return has_room_above(fd) || (cy_allow_more_files() && has_room_above(fd));
}

void cy_restore_file_limit(void)
{
	struct rlimit limit;
	if (!users_file_limit || getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = users_file_limit;
	setrlimit(RLIMIT_NOFILE, &limit);
}
