#include "measure/times.h"

#include <stdio.h>

#include "base/file.h"
#include "base/shortage.h"

// Fields of /proc/PID/stat, from the one after the name.
enum {
	FIELD_USER = 11,
	FIELD_SYSTEM,
	FIELD_CHILDREN_USER,
	FIELD_CHILDREN_SYSTEM,
	TASK_FIELDS
};

uint64_t cy_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * CY_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static uint64_t from_timeval(struct timeval time)
{
	return (uint64_t)time.tv_sec * CY_NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

struct cy_times cy_times_of_usage(const struct rusage *usage)
{
	return (struct cy_times){ from_timeval(usage->ru_utime), from_timeval(usage->ru_stime) };
}

// Takes the next words as numbers of ticks. One that is no number gives 0.
static bool take_ticks(struct cy_text rest, uint64_t *ret, size_t count)
{
	uint64_t tick = CY_NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
	for (size_t i = 0; i < count; i++) {
		struct cy_text word;
		if (!cy_text_take_word(&rest, &word))
			return false;
		ret[i] = cy_text_to_number(word, &ret[i]) ? ret[i] * tick : 0;
	}
	return true;
}

bool cy_times_of_cpu(int cpu, struct cy_times *ret)
{
	CY_SCOPED(cy_file) file = { 0 };
	CY_AUTO(cy_error) *err = cy_file_init(&file, "/proc/stat");
	char label[32];
	snprintf(label, sizeof(label), "cpu%d ", cpu);
	for (struct cy_text rest = cy_file_text(&file), line;
	     !err && cy_text_take_line(&rest, &line);) {
		uint64_t user_nice_system[3];
		if (cy_text_take_prefix(&line, label) && take_ticks(line, user_nice_system, 3)) {
			*ret = (struct cy_times){ user_nice_system[0] + user_nice_system[1],
						  user_nice_system[2] };
			return true;
		}
	}
	return false;
}

// What follows the name, which may itself hold blanks and brackets.
static struct cy_text after_name(const char *status)
{
	const char *end = status ? strrchr(status, ')') : NULL;
	return cy_text_trim(cy_text_of(end ? end + 1 : ""));
}

bool cy_times_of_process(int pid, struct cy_times *ret)
{
	CY_STACK_ARENA(arena);
	uint64_t fields[TASK_FIELDS];
	if (!take_ticks(after_name(cy_read_setting(&arena, "/proc/%d/stat", pid)), fields,
			TASK_FIELDS))
		return false;
	*ret = (struct cy_times){ fields[FIELD_USER] + fields[FIELD_CHILDREN_USER],
				  fields[FIELD_SYSTEM] + fields[FIELD_CHILDREN_SYSTEM] };
	return true;
}

bool cy_times_of_thread(int tid, struct cy_times *ret)
{
	CY_STACK_ARENA(arena);
	uint64_t fields[TASK_FIELDS];
	const char *status = cy_read_setting(&arena, "/proc/%d/task/%d/stat", tid, tid);
	if (!take_ticks(after_name(status), fields, TASK_FIELDS))
		return false;
	*ret = (struct cy_times){ fields[FIELD_USER], fields[FIELD_SYSTEM] };
	return true;
}
