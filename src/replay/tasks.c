#include "replay/tasks.h"

#include <stdio.h>

void cy_tasks_deinit(struct cy_tasks *tasks)
{
	CY_FOR_EACH(space, &tasks->spaces)
		cy_space_deinit(*space);
	cy_space_vec_deinit(&tasks->spaces);
	cy_thread_map_deinit(&tasks->by_tid);
	cy_strings_deinit(&tasks->names);
	cy_arena_deinit(&tasks->arena);
}

static bool set_name(struct cy_tasks *tasks, struct cy_thread *thread, struct cy_text text)
{
	const char *name = cy_strings_intern_printable(&tasks->names, text);
	if (name)
		thread->name = cy_text_of(name);
	return name;
}

static bool give_name(struct cy_tasks *tasks, struct cy_thread *thread, struct cy_text text)
{
	if (!set_name(tasks, thread, text))
		return false;
	thread->first_name = thread->first_name ?: thread->name.start;
	return true;
}

static struct cy_space *new_space(struct cy_tasks *tasks)
{
	struct cy_space *space = CY_ARENA_NEW(&tasks->arena, struct cy_space, 1);
	if (!space || !cy_space_vec_push(&tasks->spaces, space))
		return NULL;
	space->generation = ++tasks->generations;
	return space;
}

static struct cy_thread *new_thread(struct cy_tasks *tasks, int32_t pid, int32_t tid,
				    struct cy_space *space)
{
	struct cy_thread *thread = CY_ARENA_NEW(&tasks->arena, struct cy_thread, 1);
	if (!thread || !space)
		return NULL;
	*thread = (struct cy_thread){ .pid = pid, .tid = tid, .space = space };
	char number[16];
	snprintf(number, sizeof(number), ":%d", tid);
	bool named = tid ? set_name(tasks, thread, cy_text_of(number))
			 : give_name(tasks, thread, cy_text_of("swapper"));
	return named && cy_thread_map_set(&tasks->by_tid, tid, thread) ? thread : NULL;
}

// The space for a new thread: that of its process's first thread, unless it is that one.
static struct cy_space *space_for(struct cy_tasks *tasks, int32_t pid, int32_t tid)
{
	if (pid == tid || pid == -1)
		return new_space(tasks);
	struct cy_thread **known = cy_thread_map_find(&tasks->by_tid, pid);
	struct cy_thread *leader = known ? *known : new_thread(tasks, pid, pid, new_space(tasks));
	return leader ? leader->space : NULL;
}

struct cy_thread *cy_tasks_meet(struct cy_tasks *tasks, int32_t pid, int32_t tid)
{
	struct cy_thread **known = cy_thread_map_find(&tasks->by_tid, tid);
	if (!known)
		return new_thread(tasks, pid, tid, space_for(tasks, pid, tid));
	// The kernel reports -1 for either id of a task that is nearly gone.
	struct cy_thread *thread = *known;
	if (pid == -1 || (thread->pid != -1 && tid != -1))
		return thread;
	thread->pid = pid;
	if (pid != tid)
		thread->space = space_for(tasks, pid, tid);
	return thread->space ? thread : NULL;
}

struct cy_error *cy_tasks_rename(struct cy_tasks *tasks, const struct cy_comm_record *comm)
{
	struct cy_thread *thread = cy_tasks_thread(tasks, comm->pid, comm->tid);
	CY_TRY_ALLOC(thread && give_name(tasks, thread, comm->name));
	return NULL;
}

struct cy_error *cy_tasks_fork(struct cy_tasks *tasks, const struct cy_task_record *fork,
			       bool made_up)
{
	struct cy_thread *parent = cy_tasks_thread(tasks, fork->parent_pid, fork->parent_tid);
	// Where records were lost, the tid may still stand for an older thread of another process.
	if (parent && parent->pid != fork->parent_pid) {
		cy_thread_map_remove(&tasks->by_tid, fork->parent_tid);
		parent = cy_tasks_thread(tasks, fork->parent_pid, fork->parent_tid);
	}
	CY_TRY_ALLOC(parent);
	struct cy_thread *child =
		new_thread(tasks, fork->pid, fork->tid, space_for(tasks, fork->pid, fork->tid));
	CY_TRY_ALLOC(child);
	if (parent->first_name) {
		child->name = parent->name;
		child->first_name = parent->name.start;
	}
	if (!made_up && child->space != parent->space && !child->space->maps.count) {
		child->space->generation = ++tasks->generations;
		CY_TRY_ALLOC(cy_space_copy(child->space, parent->space));
	}
	return NULL;
}

struct cy_error *cy_tasks_map(struct cy_tasks *tasks, struct cy_space *space, struct cy_map map)
{
	space->generation = ++tasks->generations;
	CY_TRY_ALLOC(cy_space_add(space, map));
	return NULL;
}

struct cy_error *cy_tasks_overlay(struct cy_tasks *tasks, struct cy_space *space, struct cy_map map)
{
	space->generation = ++tasks->generations;
	CY_TRY_ALLOC(cy_space_overlay(space, map));
	return NULL;
}

// The maps stay where they are, and so the generation holds.
static struct cy_space *inherit_space(struct cy_tasks *tasks, struct cy_space *old)
{
	if (old->heir)
		return old->heir;
	struct cy_space *heir = new_space(tasks);
	if (heir) {
		*heir = *old;
		*old = (struct cy_space){ .heir = heir };
	}
	return heir;
}

struct cy_error *cy_tasks_inherit(struct cy_tasks *empty, struct cy_tasks *old,
				  bool (*is_running)(int32_t tid))
{
	CY_MAP_FOR_EACH(slot, &old->by_tid) {
		const struct cy_thread *thread = slot->value;
		bool has_ended = !is_running(thread->tid);
		if (has_ended && thread->has_ended)
			continue;
		struct cy_thread *heir = new_thread(empty, thread->pid, thread->tid,
						    inherit_space(empty, thread->space));
		CY_TRY_ALLOC(heir);
		heir->has_ended = has_ended;
		if (thread->first_name)
			CY_TRY_ALLOC(give_name(empty, heir, cy_text_of(thread->first_name)) &&
				     give_name(empty, heir, thread->name));
	}
	return NULL;
}
