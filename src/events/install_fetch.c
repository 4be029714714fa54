#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/out.h"
#include "events/install.h"
#include "events/install_stage.h"

static struct cy_error *start_curl(const char *url, int output, int errors, pid_t *ret)
{
	// A redirection may not lead from https to something weaker.
	const char *protocols = strncasecmp(url, "https:", 6) == 0 ? "=https" : "=http,https";
	// clang-format off
	const char *words[] = {
		"curl", "--disable", "--silent", "--show-error", "--fail", "--globoff",
		"--location", "--proto", protocols, "--proto-redir", protocols,
		"--connect-timeout", "30", "--speed-time", "60", "--url", url, NULL,
	};
	// clang-format on
	posix_spawn_file_actions_t actions;
	CY_TRY_ALLOC(posix_spawn_file_actions_init(&actions) == 0);
	int errnum = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	if (!errnum)
		errnum = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	if (!errnum)
		errnum = posix_spawnp(ret, words[0], &actions, NULL, (char **)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (errnum)
		return cy_error_advise(cy_error_system(errnum, "cannot run curl"),
				       "install it, or use 'cyclops events import'");
	return NULL;
}

// Returns whether it read to the end.
static bool read_limited(int fd, struct cy_out *contents)
{
	char block[16 << 10];
	for (size_t total = 0; total <= CY_VENDOR_MAX_FILE_SIZE;) {
		ssize_t size = cy_read_all(fd, block, sizeof(block));
		if (size <= 0)
			return size == 0;
		cy_out_bytes(contents, block, (size_t)size);
		total += (size_t)size;
	}
	return false;
}

static struct cy_error *download(const char *url, struct cy_out *contents)
{
	int ends[2];
	CY_AUTO_CLOSE int errors = memfd_create("curl", MFD_CLOEXEC);
	if (errors < 0 || pipe2(ends, O_CLOEXEC) != 0)
		return cy_error_system(errno, "cannot run curl");
	CY_AUTO_CLOSE int output = ends[0];
	pid_t curl = 0;
	struct cy_error *err = start_curl(url, ends[1], errors, &curl);
	close(ends[1]);
	CY_TRY(err);

	bool whole = read_limited(output, contents);
	if (!whole)
		kill(curl, SIGKILL);
	int status;
	if (TEMP_FAILURE_RETRY(waitpid(curl, &status, 0)) < 0)
		return cy_error_system(errno, "cannot wait for curl");
	if (!whole)
		return cy_error_new("%s is larger than a list may be, %d MiB", url,
				    CY_VENDOR_MAX_FILE_SIZE >> 20);
	if (status == 0)
		return cy_out_flush(contents);
	char said[256] = "";
	if (pread(errors, said, sizeof(said) - 1, 0) <= 0)
		return cy_error_new("cannot download %s: curl failed", url);
	return cy_error_new("cannot download %s: %.*s", url, (int)strcspn(said, "\n"), said);
}

static struct cy_error *fetch_file(struct cy_stage *stage, const char *base, const char *path)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+/";
	if (path[strspn(path, plain)])
		return cy_error_new("the map file's path '%s' cannot be part of an address", path);
	const char *url = cy_arena_printf(&stage->arena, "%s%s%s", base,
					  cy_ends_with(base, "/") ? "" : "/", path);
	CY_TRY_ALLOC(url);
	CY_SCOPED(cy_out) contents;
	cy_out_init_memory(&contents);
	CY_TRY(download(url, &contents));
	return cy_stage_add(stage, CY_STAGE_INTEL, path, cy_out_contents(&contents), url);
}

static struct cy_error *fetch_rows(struct cy_stage *stage, const char *base,
				   const struct cy_cpu_id *cpu, const char *map)
{
	CY_SCOPED(cy_vendor_source_vec) rows = { 0 };
	CY_TRY(cy_vendor_map_read(&stage->arena, map, cpu, &rows));
	size_t before = stage->files;
	CY_FOR_EACH(row, &rows)
		if (row->holds)
			CY_TRY(fetch_file(stage, base, row->path));
	if (stage->files > before)
		return NULL;
	return cy_error_advise(
		cy_error_new("%s has no lists for %s", base, cpu->text),
		"Linux's source has lists for AMD and Arm; see 'cyclops events import'");
}

// The installed lists of other CPUs stay, as far as the new map names them.
static struct cy_error *keep_others(struct cy_stage *stage, const char *staged, const char *map)
{
	const char *installed = cy_arena_printf(&stage->arena, "%s/" CY_STAGE_INTEL, stage->folder);
	CY_TRY_ALLOC(installed);
	CY_SCOPED(cy_vendor_source_vec) rows = { 0 };
	CY_TRY(cy_vendor_map_read(&stage->arena, map, NULL, &rows));
	CY_FOR_EACH(row, &rows) {
		const char *target = cy_arena_printf(&stage->arena, "%s/%s", staged, row->path);
		CY_TRY_ALLOC(target);
		if (row->holds && !cy_path_exists(target))
			CY_TRY(cy_stage_copy(stage, CY_STAGE_INTEL, row->path, installed));
	}
	return NULL;
}

struct cy_error *cy_install_fetch(const char *base, const struct cy_cpu_id *cpu, const char *folder,
				  size_t *files_ret)
{
	if (strncasecmp(base, "https://", 8) != 0 && strncasecmp(base, "http://", 7) != 0)
		return cy_error_usage(
			"the base address '%s' starts with neither https:// nor http://", base);
	CY_SCOPED(cy_stage) stage = { 0 };
	CY_TRY(cy_stage_init(&stage, folder));
	const char *staged = cy_arena_printf(&stage.arena, "%s/" CY_STAGE_INTEL, stage.path);
	const char *map = cy_arena_printf(&stage.arena, "%s/" CY_STAGE_INTEL "/" CY_VENDOR_MAP_NAME,
					  stage.path);
	CY_TRY_ALLOC(staged && map);
	CY_TRY(fetch_file(&stage, base, CY_VENDOR_MAP_NAME));
	CY_TRY(fetch_rows(&stage, base, cpu, map));
	*files_ret = stage.files;
	CY_TRY(keep_others(&stage, staged, map));
	return cy_stage_commit(&stage);
}
