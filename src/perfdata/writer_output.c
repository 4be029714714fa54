#include "perfdata/writer_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char *with_suffix(const char *path, const char *suffix)
{
	char *joined;
	return asprintf(&joined, "%s%s", path, suffix) < 0 ? NULL : joined;
}

static struct cy_error *adopt(struct cy_output *output, int fd)
{
	output->fd = fd;
	if (fd < 0)
		return cy_error_system(errno, "cannot write %s", output->name);
	if (isatty(fd))
		return cy_error_advise(cy_error_usage("a recording is not for a terminal"),
				       "pipe it into 'cyclops report -i -', or name a file");
	output->is_stream = true;
	return NULL;
}

static struct cy_error *create(struct cy_output *output)
{
	// A symbolic link stays: what it points to is replaced.
	output->path = realpath(output->name, NULL) ?: strdup(output->name);
	CY_TRY_ALLOC(output->path);
	CY_AUTO_FREE char *pattern = with_suffix(output->path, ".XXXXXX");
	CY_TRY_ALLOC(pattern);
	output->fd = mkostemp(pattern, O_CLOEXEC);
	if (output->fd < 0)
		return cy_error_system(errno, "cannot create %s", output->name);
	output->temporary_path = CY_STEAL(pattern);
	return NULL;
}

struct cy_error *cy_output_init(struct cy_output *output, const char *path)
{
	*output = (struct cy_output){ .fd = -1, .name = path };
	if (!*path)
		return cy_error_usage("the name of the output file is empty");
	if (strcmp(path, "-") == 0) {
		output->name = "standard output";
		return adopt(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
	}
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return adopt(output, open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
	return create(output);
}

struct cy_error *cy_output_replace(struct cy_output *output)
{
	if (rename(output->temporary_path, output->path) != 0)
		return cy_error_system(errno, "cannot create %s", output->name);
	free(CY_STEAL(output->temporary_path));
	return NULL;
}

struct cy_error *cy_output_publish(struct cy_output *output)
{
	if (!output->temporary_path)
		return NULL;
	CY_AUTO_FREE char *old = with_suffix(output->path, ".old");
	CY_TRY_ALLOC(old);
	struct stat status;
	if (stat(output->path, &status) == 0 && status.st_size) {
		// Renaming over a file makes ext4 write the renamed one to disk first.
		unlink(old);
		if (rename(output->path, old) != 0)
			return cy_error_system(errno, "cannot keep the earlier recording as %s",
					       old);
	}
	return cy_output_replace(output);
}

void cy_output_deinit(struct cy_output *output)
{
	if (output->temporary_path)
		unlink(output->temporary_path);
	cy_close_at(&output->fd);
	free(output->temporary_path);
	free(output->path);
	*output = (struct cy_output){ .fd = -1 };
}
