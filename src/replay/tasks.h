// The threads of a recording. They are found by tid, and those of one process share a space. A
// thread never moves or dies, since samples do follow its EXIT and rows keep pointing to it; it is
// only forgotten when a FORK gives its tid to another. A live replay now and then starts a new set,
// which inherits those that still run. Zeroed, there are none.
#pragma once

#include "base/intern.h"
#include "replay/space.h"

CY_INLINE uint64_t cy_hash_tid(int32_t tid)
{
	return cy_hash_integer((uint32_t)tid);
}

CY_INLINE bool cy_equal_tid(int32_t a, int32_t b)
{
	return a == b;
}

CY_DEFINE_MAP(cy_thread_map, int32_t, struct cy_thread *, cy_hash_tid, cy_equal_tid);
CY_DEFINE_VEC(cy_space_vec, struct cy_space *);

struct cy_tasks {
	struct cy_arena arena;
	struct cy_strings names;
	struct cy_thread_map by_tid;
	struct cy_space_vec spaces;
	uint32_t generations; // how many have been given out
};

void cy_tasks_deinit(struct cy_tasks *tasks);
// Takes over the threads and their maps, but for those that are found to have ended for the second
// time: at the first, their last records may still be on the way.
struct cy_error *cy_tasks_inherit(struct cy_tasks *empty, struct cy_tasks *old,
				  bool (*is_running)(int32_t tid));

struct cy_thread *cy_tasks_meet(struct cy_tasks *tasks, int32_t pid, int32_t tid);

// The thread with this tid, which is made if no record told of it. Null if memory runs out.
CY_INLINE struct cy_thread *cy_tasks_thread(struct cy_tasks *tasks, int32_t pid, int32_t tid)
{
	struct cy_thread **known = cy_thread_map_find(&tasks->by_tid, tid);
	return CY_LIKELY(known && (*known)->pid == pid) ? *known : cy_tasks_meet(tasks, pid, tid);
}

struct cy_error *cy_tasks_rename(struct cy_tasks *tasks, const struct cy_comm_record *comm);
// A fork that was made up for a task already running copies no maps: its own records follow.
struct cy_error *cy_tasks_fork(struct cy_tasks *tasks, const struct cy_task_record *fork,
			       bool made_up);
struct cy_error *cy_tasks_map(struct cy_tasks *tasks, struct cy_space *space, struct cy_map map);
struct cy_error *cy_tasks_overlay(struct cy_tasks *tasks, struct cy_space *space,
				  struct cy_map map);
