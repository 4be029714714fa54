#include "events/install_stage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/tree.h"
#include "events/vendor_json.h"

enum {
	MAX_FILES = 10000,
	MAX_BYTES = 512 << 20
};

static struct cy_error *make_parents(const char *path)
{
	CY_AUTO_FREE char *folder = strndup(path, (size_t)(cy_base_name(path) - path));
	CY_TRY_ALLOC(folder);
	return cy_make_folders(folder, 0777);
}

struct cy_error *cy_stage_init(struct cy_stage *stage, const char *folder)
{
	*stage = (struct cy_stage){ .folder = folder };
	const char *path = cy_arena_printf(&stage->arena, "%s/.new", folder);
	CY_TRY_ALLOC(path);
	CY_TRY(cy_make_folders(folder, 0777));
	CY_AUTO_CLOSE int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock < 0)
		return cy_error_system(errno, "cannot open %s", folder);
	if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		return cy_error_new("another program is installing lists in %s", folder);
	// An installation that was killed has left its stage behind.
	if (!cy_remove_tree(path) && errno != ENOENT)
		return cy_error_system(errno, "cannot remove %s", path);
	stage->lock = cy_steal_fd(&lock);
	stage->path = path;
	return NULL;
}

void cy_stage_deinit(struct cy_stage *stage)
{
	if (stage->path) {
		cy_remove_tree(stage->path);
		close(stage->lock);
	}
	cy_arena_deinit(&stage->arena);
}

static struct cy_error *check(const char *path, struct cy_text contents, const char *origin)
{
	if (cy_path_is_json(path)) {
		CY_SCOPED(cy_vendor_json) json = { 0 };
		return cy_vendor_json_parse(&json, origin, contents, NULL);
	}
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_vendor_source_vec) rows = { 0 };
	return cy_vendor_map_parse(&arena, origin, contents, NULL, &rows);
}

struct cy_error *cy_stage_add(struct cy_stage *stage, const char *layout, const char *path,
			      struct cy_text contents, const char *origin)
{
	if (!cy_path_stays_inside(path))
		return cy_error_new("the path of %s leads out of its folder", origin);
	stage->bytes += contents.length;
	if (++stage->files > MAX_FILES || stage->bytes > MAX_BYTES)
		return cy_error_new("the lists are more than may be installed, %d files or %d MiB",
				    MAX_FILES, MAX_BYTES >> 20);
	CY_TRY(check(path, contents, origin));
	const char *target = cy_arena_printf(&stage->arena, "%s/%s/%s", stage->path, layout, path);
	CY_TRY_ALLOC(target);
	CY_TRY(make_parents(target));
	CY_AUTO_CLOSE int fd = open(target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0 || !cy_write_all(fd, contents.start, contents.length) ||
	    close(cy_steal_fd(&fd)) != 0)
		return cy_error_system(errno, "cannot write %s", target);
	return NULL;
}

struct cy_error *cy_stage_copy(struct cy_stage *stage, const char *layout, const char *path,
			       const char *from)
{
	const char *origin = cy_arena_printf(&stage->arena, "%s/%s", from, path);
	CY_TRY_ALLOC(origin);
	if (!cy_path_exists(origin))
		return NULL;
	CY_SCOPED(cy_file) file = { 0 };
	CY_TRY(cy_file_init(&file, origin));
	return cy_stage_add(stage, layout, path, cy_file_text(&file), origin);
}

static struct cy_error *replace(struct cy_stage *stage, const char *layout)
{
	const char *fresh = cy_arena_printf(&stage->arena, "%s/%s", stage->path, layout);
	const char *aside = cy_arena_printf(&stage->arena, "%s/%s.old", stage->path, layout);
	const char *installed = cy_arena_printf(&stage->arena, "%s/%s", stage->folder, layout);
	CY_TRY_ALLOC(fresh && aside && installed);
	if (!cy_path_exists(fresh) ||
	    renameat2(AT_FDCWD, fresh, AT_FDCWD, installed, RENAME_EXCHANGE) == 0)
		return NULL;
	// There is nothing to exchange with, or the home is on NFS, which cannot do that.
	bool moved = rename(installed, aside) == 0;
	if (rename(fresh, installed) == 0)
		return NULL;
	struct cy_error *err = cy_error_system(errno, "cannot replace %s", installed);
	if (moved && rename(aside, installed) != 0)
		return cy_error_advise(err,
				       "the old lists could not be put back; import them again");
	return err;
}

struct cy_error *cy_stage_commit(struct cy_stage *stage)
{
	CY_TRY(replace(stage, CY_STAGE_INTEL));
	return replace(stage, CY_STAGE_LINUX);
}
