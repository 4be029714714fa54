#include "fuzz.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/tree.h"

static const struct {
	const char *name;
	fuzz_target *run;
} targets[] = {
	{ "capture", fuzz_capture },
	{ "events", fuzz_events },
	{ "folded", fuzz_import },
	{ "jit-map", fuzz_jit_map },
	{ "jitdump", fuzz_jitdump },
	{ "kallsyms", fuzz_kallsyms },
	{ "metrics", fuzz_metrics },
	{ "packed", fuzz_packed },
	{ "perf-data", fuzz_perf_data },
	{ "rows", fuzz_import },
	{ "spe", fuzz_spe },
	{ "unwind-expression", fuzz_unwind_expression },
	{ "unwind-rules", fuzz_unwind_rules },
	{ "vendor-list", fuzz_vendor_list },
};

static char scratch[PATH_MAX];

static void remove_scratch(void)
{
	cy_remove_tree(scratch);
}

static void enter_scratch(void)
{
	snprintf(scratch, sizeof(scratch), "%s/cyclops-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(scratch) || atexit(remove_scratch) != 0 || chdir(scratch) != 0)
		err(2, "cannot make %s", scratch);
	setenv("HOME", scratch, 1);
	setenv("XDG_CACHE_HOME", scratch, 1);
	setenv("CYCLOPS_EVENTS", "lists", 1);
	setenv("TRACEFS_PATH", "tracefs", 1);
	unsetenv("SYSFS_PATH");
}

fuzz_target *fuzz_start(const char *name)
{
	for (size_t i = 0; i < CY_COUNT(targets); i++)
		if (strcmp(targets[i].name, name) == 0) {
			enter_scratch();
			return targets[i].run;
		}
	errx(2, "there is no target '%s'", name);
}

void fuzz_write(const char *path, struct cy_text contents)
{
	CY_AUTO_FREE char *folder = strndup(path, (size_t)(cy_base_name(path) - path));
	// ext4 would flush a file that is truncated and written again.
	if (unlink(path) != 0 && folder && *folder)
		cy_error_destroy(cy_make_folders(folder, 0700));
	CY_AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || !cy_write_all(fd, contents.start, contents.length))
		err(2, "cannot write %s/%s", scratch, path);
}

struct cy_text fuzz_take_part(struct cy_text *rest)
{
	const char *end = memchr(rest->start, '\f', rest->length);
	struct cy_text part = { rest->start, end ? (size_t)(end - rest->start) : rest->length };
	size_t taken = part.length + !!end;
	*rest = (struct cy_text){ rest->start + taken, rest->length - taken };
	return part;
}

void fuzz_read(struct cy_text text)
{
	for (size_t i = 0; i < text.length; i++)
		(void)((const volatile char *)text.start)[i];
}

void fuzz_read_string(const char *string)
{
	if (string)
		fuzz_read(cy_text_of(string));
}

static void hear(struct cy_warnings *warnings, const char *text)
{
	fuzz_read_string(text);
}

struct cy_warnings fuzz_warnings = { hear };
