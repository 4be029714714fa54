#include "symbols/jit_map.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

// Maps lie in a folder where anyone may write.
static bool is_trusted(const struct stat *map, int32_t pid)
{
	char path[32];
	struct stat process;
	snprintf(path, sizeof(path), "/proc/%d", pid);
	return S_ISREG(map->st_mode) &&
	       (map->st_uid == 0 || map->st_uid == geteuid() ||
		(stat(path, &process) == 0 && process.st_uid == map->st_uid));
}

static struct cy_error *read_map(const char *path, int32_t pid, struct cy_file *file)
{
	struct stat status;
	if (lstat(path, &status) != 0)
		return NULL;
	if (is_trusted(&status, pid)) {
		CY_AUTO_CLOSE int fd = cy_open_regular(path);
		if (fd < 0 || fstat(fd, &status) != 0)
			return cy_error_system(errno, "cannot open %s", path);
		if (is_trusted(&status, pid))
			return cy_file_init_fd(file, fd, path);
	}
	return cy_error_new(
		"%s is not a regular file that you or root own (chown it if you trust it)", path);
}

static bool take_hex_word(struct cy_text *line, uint64_t *ret)
{
	struct cy_text word;
	return cy_text_take_word(line, &word) && cy_text_take_hex(&word, ret) && !word.length;
}

struct cy_error *cy_jit_map_load(const char *path, int32_t pid, struct cy_warnings *warnings,
				 struct cy_file *file, struct cy_symbol_table *table)
{
	CY_AUTO(cy_error) *unread = read_map(path, pid, file);
	if (unread)
		cy_warn(warnings, "JIT code has no names: %s", unread->message);

	// Code is thrown away and its memory used again.
	table->latest_wins = true;
	for (struct cy_text rest = cy_file_text(file), line; cy_text_take_line(&rest, &line);) {
		uint64_t start, size;
		if (!take_hex_word(&line, &start) || !take_hex_word(&line, &size))
			continue;
		struct cy_text name = cy_text_trim(line);
		struct cy_symbol symbol = {
			.start = start,
			.name = name.start,
			.size = cy_symbol_size(CY_MAX(size, 1)),
			.length = cy_symbol_name_length(name),
		};
		CY_TRY_ALLOC(!name.length || cy_symbol_table_add(table, symbol));
	}
	return NULL;
}
