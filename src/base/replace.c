#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"

struct draft {
	int fd;
	char target[PATH_MAX];
	char temporary[PATH_MAX]; // empty unless there is a file to remove
};

static struct cy_error *cannot_write(const char *path)
{
	return cy_error_system(errno, "cannot write %s", path);
}

static struct cy_error *draft_init(struct draft *draft, const char *path)
{
	if (cy_is_stream(path))
		return cy_error_new("cannot replace %s: it is not a regular file", path);
	if (!realpath(path, draft->target)) {
		if (errno != ENOENT || !*path)
			return cannot_write(path);
		snprintf(draft->target, PATH_MAX, "%s", path);
	}

	char pattern[PATH_MAX];
	int folder_length = (int)(cy_base_name(draft->target) - draft->target);
	if (snprintf(pattern, PATH_MAX, "%.*s.cyclops-XXXXXX", folder_length, draft->target) >=
	    PATH_MAX)
		return cy_error_system(ENAMETOOLONG, "cannot write %s", path);
	draft->fd = mkostemp(pattern, O_CLOEXEC);
	if (draft->fd < 0)
		return cy_error_advise(cannot_write(path),
				       "its folder must exist and allow new files");
	memcpy(draft->temporary, pattern, PATH_MAX);
	return NULL;
}

static void draft_deinit(struct draft *draft)
{
	cy_close_at(&draft->fd);
	if (draft->temporary[0])
		unlink(draft->temporary);
}

struct cy_error *cy_check_replaceable(const char *path)
{
	CY_SCOPED(draft) draft = { .fd = -1 };
	return draft_init(&draft, path);
}

struct cy_error *cy_replace_file(const char *path, struct cy_text contents, mode_t mode)
{
	CY_SCOPED(draft) draft = { .fd = -1 };
	CY_TRY(draft_init(&draft, path));
	if (!cy_write_all(draft.fd, contents.start, contents.length) ||
	    fchmod(draft.fd, mode) != 0 || close(cy_steal_fd(&draft.fd)) != 0 ||
	    rename(draft.temporary, draft.target) != 0)
		return cannot_write(path);
	draft.temporary[0] = '\0';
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
