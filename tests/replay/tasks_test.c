#include "support/unit.h"

#include <stdio.h>

#include "replay/tasks.h"

enum {
	SHELL = 10,
	HELPER = 11,
	FIRST_CHILD = 100,
	CHILDREN = 50,
};

static bool is_running(int32_t tid)
{
	return tid < FIRST_CHILD;
}

static void sweep(struct cy_tasks *tasks)
{
	CY_SCOPED(cy_tasks) old = *tasks;
	*tasks = (struct cy_tasks){ .generations = old.generations };
	assert_null(cy_tasks_inherit(tasks, &old, is_running));
}

static void start_child(struct cy_tasks *tasks, int32_t pid, int number)
{
	char name[16];
	snprintf(name, sizeof(name), "child%d", number);
	assert_null(
		cy_tasks_fork(tasks, &(struct cy_task_record){ pid, SHELL, pid, SHELL }, false));
	assert_null(cy_tasks_rename(tasks, &(struct cy_comm_record){ pid, pid, cy_text_of(name) }));
}

static void ended_threads_and_their_names_go_at_the_second_sweep(void **state)
{
	CY_SCOPED(cy_tasks) tasks = { 0 };
	struct cy_map map = { 0x1000, 0x2000 };
	assert_null(cy_tasks_map(&tasks, cy_tasks_thread(&tasks, SHELL, HELPER)->space, map));
	for (int round = 0; round < 20; round++) {
		// Each round has the pids of the one before.
		for (int i = 0; i < CHILDREN; i++)
			start_child(&tasks, FIRST_CHILD + i, round * CHILDREN + i);
		sweep(&tasks);
		assert_int_equal(tasks.by_tid.count, 2 + CHILDREN);
		assert_int_equal(tasks.spaces.count, 1 + CHILDREN);
		assert_in_range(tasks.names.known.count, CHILDREN, 3 * CHILDREN);
	}
	assert_string_equal(cy_tasks_thread(&tasks, FIRST_CHILD, FIRST_CHILD)->name.start,
			    "child950");
	sweep(&tasks);
	assert_int_equal(tasks.by_tid.count, 2);
	assert_int_equal(tasks.names.known.count, 2);
	const struct cy_space *space = cy_tasks_thread(&tasks, SHELL, SHELL)->space;
	assert_ptr_equal(space, cy_tasks_thread(&tasks, SHELL, HELPER)->space);
	assert_non_null(cy_space_find(space, map.start));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ended_threads_and_their_names_go_at_the_second_sweep),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
