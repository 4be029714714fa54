#include "base/tree.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
	MOST_OPEN_FOLDERS = 16
};

struct cy_error *cy_make_folders(const char *path, mode_t mode)
{
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		CY_AUTO_FREE char *folder = strndup(path, (size_t)(end - path));
		CY_TRY_ALLOC(folder);
		if (mkdir(folder, mode) != 0 && errno != EEXIST)
			return cy_error_system(errno, "cannot create %s", folder);
	}
	return NULL;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

bool cy_remove_tree(const char *path)
{
	return nftw(path, remove_one, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}
