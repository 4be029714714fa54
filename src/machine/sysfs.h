// Where sysfs is. As in perf, SYSFS_PATH moves it, so a captured machine can stand in for this one.
#pragma once

#include "base/file.h"

static inline const char *cy_sysfs(void)
{
	const char *root = getenv("SYSFS_PATH");
	return root && *root ? root : "/sys";
}
