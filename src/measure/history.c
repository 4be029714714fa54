#include "measure/history.h"

#include <errno.h>
#include <signal.h>

#include "base/map.h"

struct task {
	int32_t pid, parent_tid;
	bool exited, needed;
};

CY_DEFINE_MAP(task_map, uint32_t, struct task, cy_hash_integer, cy_equal_integer);

void cy_history_deinit(struct cy_history *history)
{
	cy_history_bytes_deinit(&history->records);
}

static const uint8_t *start_of(const struct cy_record *record)
{
	return record->body.at - CY_RECORD_HEADER_SIZE;
}

struct cy_error *cy_history_note(struct cy_history *history, const struct cy_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_NAMESPACES:
		break;
	default:
		return NULL;
	}
	uint8_t *copy = cy_history_bytes_extend(&history->records, record->size);
	CY_TRY_ALLOC(copy);
	memcpy(copy, start_of(record), record->size);
	return NULL;
}

// Whom a record is about; a map belongs to its process's main thread. The tid is 0 for nobody.
static struct cy_task_record subject_of(const struct cy_record *record)
{
	struct cy_task_record task = { 0 };
	struct cy_cursor body = record->body;
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
		cy_task_decode(record, &task);
	} else if (record->type != PERF_RECORD_KSYMBOL && record->type != PERF_RECORD_CGROUP) {
		task.pid = task.tid = (int32_t)cy_cursor_u32(&body);
		if (record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2)
			task.tid = (int32_t)cy_cursor_u32(&body);
	}
	return task;
}

static struct cy_error *list_tasks(const struct cy_history *history, struct task_map *tasks)
{
	struct cy_record record;
	for (size_t at = 0; at < history->records.count; at += record.size) {
		record = cy_record_at(history->records.items + at, false);
		struct cy_task_record subject = subject_of(&record);
		struct task *task = task_map_at(tasks, (uint32_t)subject.tid);
		CY_TRY_ALLOC(task);
		task->pid = subject.pid;
		task->exited |= record.type == PERF_RECORD_EXIT;
		if (record.type == PERF_RECORD_FORK)
			task->parent_tid = subject.parent_tid;
	}
	return NULL;
}

static void need_with_ancestors(struct task_map *tasks, int32_t tid)
{
	struct task *task;
	while ((task = task_map_find(tasks, (uint32_t)tid)) && !task->needed) {
		task->needed = true;
		tid = task->parent_tid;
	}
}

struct cy_error *cy_history_prune(struct cy_history *history)
{
	CY_SCOPED(task_map) tasks = { 0 };
	CY_TRY(list_tasks(history, &tasks));
	CY_MAP_FOR_EACH(slot, &tasks) {
		// The number of a task that has exited may be another's by now.
		int32_t tid = (int32_t)slot->key;
		if (slot->value.exited && tid > 0 && kill(tid, 0) != 0 && errno == ESRCH)
			continue;
		need_with_ancestors(&tasks, tid);
		need_with_ancestors(&tasks, slot->value.pid);
	}
	size_t kept = 0;
	struct cy_record record;
	for (size_t at = 0; at < history->records.count; at += record.size) {
		record = cy_record_at(history->records.items + at, false);
		const struct task *task = task_map_find(&tasks, (uint32_t)subject_of(&record).tid);
		if (task && !task->needed)
			continue;
		memmove(history->records.items + kept, start_of(&record), record.size);
		kept += record.size;
	}
	history->records.count = kept;
	return NULL;
}
