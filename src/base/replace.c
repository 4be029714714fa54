#include "base/replace.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/draft.h"
#include "base/file.h"

static struct cy_error *cannot_write(const char *path)
{
	return cy_error_system(errno, "cannot write %s", path);
}

static struct cy_error *begin(struct cy_draft *draft, const char *path)
{
	if (cy_is_stream(path))
		return cy_error_new("cannot replace %s: it is not a regular file", path);
	if (!realpath(path, draft->target)) {
		if (errno != ENOENT || !*path)
			return cannot_write(path);
		snprintf(draft->target, PATH_MAX, "%s", path);
	}
	if (!cy_draft_open(draft))
		return cy_error_advise(cannot_write(path),
				       "its folder must exist and allow new files");
	return NULL;
}

struct cy_error *cy_check_replaceable(const char *path)
{
	CY_SCOPED(cy_draft) draft = { .fd = -1 };
	return begin(&draft, path);
}

struct cy_error *cy_replace_file(const char *path, struct cy_text contents, mode_t mode)
{
	CY_SCOPED(cy_draft) draft = { .fd = -1 };
	CY_TRY(begin(&draft, path));
	if (!cy_write_all(draft.fd, contents.start, contents.length) ||
	    fchmod(draft.fd, mode) != 0 || !cy_draft_publish(&draft))
		return cannot_write(path);
	return NULL;
}

struct cy_error *cy_save_file(const char *path, struct cy_text contents)
{
	struct stat old;
	mode_t mask = umask(0);
	umask(mask);
	return cy_replace_file(path, contents,
			       stat(path, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
}
