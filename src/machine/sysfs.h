// Where sysfs is. As in perf, SYSFS_PATH moves it, so a captured machine can stand in for this one.
#pragma once

#include <unistd.h>

#include "base/file.h"

static inline const char *cy_sysfs(void)
{
	const char *root = getenv("SYSFS_PATH");
	return root && *root ? root : "/sys";
}

// As in a container that holds nothing but programs. A wrong SYSFS_PATH is an error instead.
static inline bool cy_sysfs_is_unmounted(void)
{
	return strcmp(cy_sysfs(), "/sys") == 0 && access("/sys/devices", F_OK) != 0;
}
