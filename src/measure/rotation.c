#include "measure/rotation.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void cy_rotation_deinit(struct cy_rotation *rotation)
{
	CY_FOR_EACH(path, &rotation->paths)
		free((char *)*path);
	cy_string_vec_deinit(&rotation->paths);
}

static bool put_stamp(char name[PATH_MAX], const char *path, uint64_t hundredths)
{
	struct tm local;
	char date[32];
	strftime(date, sizeof(date), "%Y%m%d%H%M%S",
		 localtime_r(&(time_t){ (time_t)(hundredths / 100) }, &local));
	return snprintf(name, PATH_MAX, "%s.%s%02d", path, date, (int)(hundredths % 100)) <
	       PATH_MAX;
}

// Names sort in the order of their files even if several end in one hundredth of a second.
static bool find_unused_name(struct cy_rotation *rotation, const char *path, char name[PATH_MAX])
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	uint64_t stamp = (uint64_t)now.tv_sec * 100 + (uint64_t)now.tv_nsec / 10000000;
	do {
		rotation->last_stamp = CY_MAX(stamp, rotation->last_stamp + 1);
		if (!put_stamp(name, path, rotation->last_stamp))
			return false;
	} while (access(name, F_OK) == 0);
	return true;
}

struct cy_error *cy_rotation_add(struct cy_rotation *rotation, const char *path, uint64_t most,
				 char name[PATH_MAX])
{
	struct cy_string_vec *paths = &rotation->paths;
	if (!find_unused_name(rotation, path, name))
		return cy_error_system(ENAMETOOLONG, "cannot rename %s", path);
	if (rename(path, name) != 0)
		return cy_error_system(errno, "cannot rename %s to %s", path, name);
	if (!most)
		return NULL;
	CY_TRY_ALLOC(cy_string_vec_reserve(paths, paths->count + 1));
	CY_TRY_ALLOC(paths->items[paths->count] = strdup(name));
	if (++paths->count <= most)
		return NULL;
	unlink(paths->items[0]);
	free((char *)paths->items[0]);
	memmove(paths->items, paths->items + 1, --paths->count * sizeof(*paths->items));
	return NULL;
}
