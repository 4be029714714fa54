#include "events/tracepoints.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/shortage.h"

// Returns an errno, or 0.
static int check_tracefs(const char *folder)
{
	char events[PATH_MAX];
	snprintf(events, sizeof(events), "%s/events", folder);
	return faccessat(AT_FDCWD, events, R_OK | X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

static struct cy_error *forbidden(const char *folder)
{
	return cy_error_advise(cy_error_system(EACCES, "cannot read the tracepoints in %s", folder),
			       "run as root, or open them to a group of yours:\n"
			       "sudo mount -o remount,mode=750,gid=GROUP %s",
			       folder);
}

struct cy_error *cy_tracefs(const char **ret)
{
	const char *moved = getenv("TRACEFS_PATH");
	*ret = moved && *moved ? moved : "/sys/kernel/tracing";
	int errnum = check_tracefs(*ret);
	if (!errnum)
		return NULL;
	if (errnum == EACCES)
		return forbidden(*ret);
	if (*ret == moved)
		return cy_error_system(errnum, "TRACEFS_PATH: cannot read %s/events", moved);
	*ret = "/sys/kernel/debug/tracing";
	if (!check_tracefs(*ret))
		return NULL;
	return cy_error_advise(cy_error_new("tracepoints need tracefs, which is not mounted"),
			       "sudo mount -t tracefs nodev /sys/kernel/tracing");
}

static struct cy_error *list_system(struct cy_arena *arena, const char *tracefs, const char *system,
				    const char *pattern, struct cy_string_vec *names)
{
	CY_SCOPED(cy_string_vec) events = { 0 };
	const char *folder = cy_arena_printf(arena, "%s/events/%s", tracefs, system);
	CY_TRY_ALLOC(folder);
	CY_AUTO(cy_error) *err = cy_list_folder(arena, folder, &events);
	if (err) // files such as `enable` lie among the systems
		return err->errnum == EACCES ? forbidden(tracefs) : cy_only_shortage(CY_STEAL(err));
	CY_FOR_EACH(event, &events) {
		if (fnmatch(pattern, *event, FNM_CASEFOLD) != 0)
			continue;
		const char *id = cy_arena_printf(arena, "%s/%s/id", folder, *event);
		const char *name = cy_arena_printf(arena, "%s:%s", system, *event);
		CY_TRY_ALLOC(id && name);
		if (access(id, F_OK) == 0)
			CY_TRY_ALLOC(cy_string_vec_push(names, name));
	}
	return NULL;
}

struct cy_error *cy_list_tracepoints(struct cy_arena *arena, const char *systems,
				     const char *events, struct cy_string_vec *names)
{
	const char *tracefs;
	CY_TRY(cy_tracefs(&tracefs));
	CY_SCOPED(cy_string_vec) found = { 0 };
	const char *folder = cy_arena_printf(arena, "%s/events", tracefs);
	CY_TRY_ALLOC(folder);
	CY_TRY(cy_list_folder(arena, folder, &found));
	CY_FOR_EACH(system, &found)
		if (fnmatch(systems, *system, FNM_CASEFOLD) == 0)
			CY_TRY(list_system(arena, tracefs, *system, events, names));
	return NULL;
}

struct cy_error *cy_tracepoint_id(const char *name, uint64_t *ret)
{
	const char *tracefs, *colon = strchrnul(name, ':');
	CY_TRY(cy_tracefs(&tracefs));
	int64_t id;
	if (!cy_read_integer(&id, "%s/events/%.*s/%s/id", tracefs, (int)(colon - name), name,
			     colon + !!*colon))
		return errno == EACCES ? forbidden(tracefs)
				       : cy_error_new("cannot read the id of tracepoint %s", name);
	*ret = (uint64_t)id;
	return NULL;
}
