#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const size_t largest_unsized_file = 1 << 30;

static bool is_regular(int stat_result, const struct stat *status)
{
	if (stat_result == 0 && !S_ISREG(status->st_mode))
		errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
	return stat_result == 0 && S_ISREG(status->st_mode);
}

int cy_open_regular(const char *path)
{
	struct stat status;
	if (!is_regular(stat(path, &status), &status))
		return -1;
	// The path may have changed meanwhile, so do not block, and look again.
	CY_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd >= 0 && is_regular(fstat(fd, &status), &status) ? cy_steal_fd(&fd) : -1;
}

bool cy_is_same_file(const char *input, const char *output)
{
	struct stat first, second;
	return (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &first) : stat(input, &first)) == 0 &&
	       stat(output, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

bool cy_is_stream(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool cy_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t part = write(fd, (const char *)bytes + done, size - done);
		if (part < 0 && errno != EINTR)
			return false;
		done += (size_t)CY_MAX(part, 0);
	}
	return true;
}

ssize_t cy_read_all(int fd, void *bytes, size_t size)
{
	size_t done = 0;
	for (ssize_t part = 1; part && done < size; done += (size_t)CY_MAX(part, 0)) {
		part = read(fd, (char *)bytes + done, size - done);
		if (part < 0 && errno != EINTR)
			return -1;
	}
	return (ssize_t)done;
}

static struct cy_error *read_unsized(struct cy_file *file, int fd, const char *name)
{
	CY_AUTO_FREE char *bytes = NULL;
	size_t size = 0;
	for (size_t capacity = 16 << 10; capacity <= largest_unsized_file; capacity *= 4) {
		char *larger = realloc(bytes, capacity);
		CY_TRY_ALLOC(larger);
		bytes = larger;
		ssize_t part = cy_read_all(fd, bytes + size, capacity - size);
		if (part < 0)
			return cy_error_system(errno, "cannot read %s", name);
		size += (size_t)part;
		if (size < capacity) {
			*file = (struct cy_file){ .bytes = CY_STEAL(bytes), .size = size };
			return NULL;
		}
	}
	return cy_error_system(
		EFBIG, "cannot read %s, which has 1 GiB or more and cannot be mapped", name);
}

struct cy_error *cy_file_init_fd(struct cy_file *file, int fd, const char *name)
{
	*file = (struct cy_file){ 0 };
	struct stat status;
	if (fstat(fd, &status) != 0)
		return cy_error_system(errno, "cannot read %s", name);
	size_t size = (size_t)status.st_size;
	// Files of /sys claim the size of a page and cannot be mapped.
	void *bytes = size > 4096 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
	if (bytes == MAP_FAILED)
		return read_unsized(file, fd, name);
	*file = (struct cy_file){ .bytes = bytes, .size = size, .mapped = true };
	return NULL;
}

struct cy_error *cy_file_init(struct cy_file *file, const char *path)
{
	*file = (struct cy_file){ 0 };
	CY_AUTO_CLOSE int fd = cy_open_regular(path);
	if (fd < 0 && errno == EINVAL)
		return cy_error_new("cannot open %s: not a regular file", path);
	if (fd < 0)
		return cy_error_system(errno, "cannot open %s", path);
	return cy_file_init_fd(file, fd, path);
}

void cy_file_deinit(struct cy_file *file)
{
	if (file->mapped)
		munmap((void *)file->bytes, file->size);
	else
		free((void *)file->bytes);
	*file = (struct cy_file){ 0 };
}

enum {
	LARGEST_SETTING = 16 << 10
};

CY_PRINTF(3, 0)
static bool read_setting(char buffer[LARGEST_SETTING], struct cy_text *ret, const char *path_format,
			 va_list args)
{
	char path[PATH_MAX];
	vsnprintf(path, sizeof(path), path_format, args);
	CY_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size = fd < 0 ? -1 : cy_read_all(fd, buffer, LARGEST_SETTING);
	if (size >= 0)
		*ret = cy_text_trim((struct cy_text){ buffer, (size_t)size });
	return size >= 0;
}

const char *cy_read_setting(struct cy_arena *arena, const char *path_format, ...)
{
	char buffer[LARGEST_SETTING];
	struct cy_text text;
	va_list args;
	va_start(args, path_format);
	bool found = read_setting(buffer, &text, path_format, args);
	va_end(args);
	return found ? cy_arena_copy(arena, text.start, text.length) : NULL;
}

bool cy_read_integer(int64_t *ret, const char *path_format, ...)
{
	char buffer[LARGEST_SETTING];
	struct cy_text text;
	va_list args;
	va_start(args, path_format);
	bool found = read_setting(buffer, &text, path_format, args);
	va_end(args);
	bool negative = found && cy_text_take_prefix(&text, "-");
	uint64_t magnitude;
	if (!found || !cy_text_to_number(text, &magnitude))
		return false;
	*ret = (int64_t)(negative ? -magnitude : magnitude);
	return true;
}

static int compare_naturally(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

struct cy_error *cy_list_folder(struct cy_arena *arena, const char *path,
				struct cy_string_vec *names)
{
	__attribute__((cleanup(close_folder))) DIR *folder = opendir(path);
	if (!folder)
		return cy_error_system(errno, "cannot list %s", path);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		const char *name = cy_arena_strdup(arena, entry->d_name);
		CY_TRY_ALLOC(name && cy_string_vec_push(names, name));
	}
	cy_string_vec_sort(names, compare_naturally);
	return NULL;
}
