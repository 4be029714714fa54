#include "measure/tasks.h"

#include <stdio.h>

#include "base/file.h"
#include "base/shortage.h"

static int status_number(const char *status, const char *label)
{
	const char *line = strstr(status, label);
	return line ? (int)strtol(line + strlen(label), NULL, 10) : 0;
}

bool cy_task_find(int tid, struct cy_task *ret)
{
	CY_STACK_ARENA(arena);
	const char *status = cy_read_setting(&arena, "/proc/%d/status", tid);
	const char *name = cy_read_setting(&arena, "/proc/%d/comm", tid);
	if (!status || !name)
		return false;
	ret->pid = status_number(status, "\nTgid:");
	ret->parent_pid = status_number(status, "\nPPid:");
	ret->uid = (unsigned)status_number(status, "\nUid:");
	ret->has_ended = strstr(status, "\nState:\tZ") || strstr(status, "\nState:\tX");
	ret->thread_count = status_number(status, "\nThreads:");
	snprintf(ret->name, sizeof(ret->name), "%.15s", name);
	return true;
}

static struct cy_error *list_ids(const char *folder, struct cy_int_vec *ids)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_TRY(cy_list_folder(&arena, folder, &names));
	CY_FOR_EACH(name, &names) {
		uint64_t id;
		if (cy_text_to_number(cy_text_of(*name), &id))
			CY_TRY_ALLOC(cy_int_vec_push(ids, (int)id));
	}
	return NULL;
}

struct cy_error *cy_list_processes(struct cy_int_vec *pids)
{
	return list_ids("/proc", pids);
}

struct cy_error *cy_list_threads(int pid, struct cy_int_vec *tids)
{
	char folder[32];
	snprintf(folder, sizeof(folder), "/proc/%d/task", pid);
	return cy_only_shortage(list_ids(folder, tids));
}
