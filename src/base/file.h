// Files as wholes: opened safely, mapped, read into memory, or written to the last byte.
#pragma once

#include "base/arena.h"
#include "base/text.h"

// Opens a regular file for reading, or returns -1 with errno set. Anything else is refused without
// being opened: a path out of a recording may name a FIFO or a device, where opening has effects.
int cy_open_regular(const char *path);

// Whether both exist and are one file, under whatever names. An `input` of "-" is standard input.
bool cy_is_same_file(const char *input, const char *output);

// Whether it is a pipe or a device, which is written to where a file would be replaced.
bool cy_is_stream(const char *path);

// Both carry on after a short transfer or a signal, and set errno on failure. Reading returns
// fewer bytes than asked only at the end of the file, and -1 on failure.
bool cy_write_all(int fd, const void *bytes, size_t size);
ssize_t cy_read_all(int fd, void *bytes, size_t size);

// The contents of a regular file: mapped where the file has a size, else read, as files of /proc
// must be. Zeroed, it is empty.
struct cy_file {
	const void *bytes;
	size_t size;
	bool mapped;
};

struct cy_error *cy_file_init(struct cy_file *file, const char *path);
// The descriptor stays the caller's; `name` is for errors.
struct cy_error *cy_file_init_fd(struct cy_file *file, int fd, const char *name);
void cy_file_deinit(struct cy_file *file);

static inline struct cy_text cy_file_text(const struct cy_file *file)
{
	return (struct cy_text){ file->bytes, file->size };
}

// The trimmed text of a small file of /sys or /proc, or null, with errno set, if it cannot be read.
CY_PRINTF(2, 3) const char *cy_read_setting(struct cy_arena *arena, const char *path_format, ...);
// The same for a file that holds one integer.
CY_PRINTF(2, 3) bool cy_read_integer(int64_t *ret, const char *path_format, ...);

// Appends the names in a folder, but for "." and "..", in natural order: cpu2 before cpu10.
struct cy_error *cy_list_folder(struct cy_arena *arena, const char *path,
				struct cy_string_vec *names);
