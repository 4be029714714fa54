#include "measure/session.h"

#include <errno.h>
#include <poll.h>

#include "measure/tasks.h"
#include "measure/times.h"

// Nothing signals the end of a thread that is not our child, so we look this often.
#define ROLL_CALL_PERIOD (50 * CY_NS_PER_MS)

// When each thing is next due, or CY_NEVER.
struct agenda {
	uint64_t origin;
	uint64_t enable, interval, timeout, roll_call;
	uint64_t intervals_read;
	size_t first_alive; // the target's tasks before this one have ended
};

static struct agenda make_agenda(const struct cy_session *session, uint64_t start)
{
	const struct cy_timetable *timetable = &session->timetable;
	enum cy_target_kind kind = session->target->kind;
	bool waits = timetable->delay && timetable->delay != CY_NEVER;
	bool has_tasks = kind == CY_TARGET_PROCESSES || kind == CY_TARGET_THREADS;
	uint64_t origin = start + (waits ? timetable->delay : 0);
	return (struct agenda){
		.origin = origin,
		.enable = waits ? origin : CY_NEVER,
		.interval = timetable->interval ? origin + timetable->interval : CY_NEVER,
		.timeout = timetable->timeout ? origin + timetable->timeout : CY_NEVER,
		.roll_call = has_tasks && !session->workload ? start + ROLL_CALL_PERIOD : CY_NEVER,
	};
}

static double seconds_since(uint64_t then)
{
	uint64_t now = cy_now();
	return now > then ? (double)(now - then) / CY_NS_PER_SECOND : 0;
}

static void switch_counting(struct cy_session *session, bool on)
{
	cy_counting_switch(session->counting, on);
	cy_warn(session->progress, "Events %s", on ? "enabled" : "disabled");
}

static void obey(struct cy_session *session)
{
	enum cy_control_command command = cy_control_take(session->control);
	if (command == CY_CONTROL_ENABLE || command == CY_CONTROL_DISABLE)
		switch_counting(session, command == CY_CONTROL_ENABLE);
	else if (command == CY_CONTROL_STOP)
		session->ending = CY_ENDED_BY_REQUEST;
	cy_control_answer(session->control, command, session->progress);
}

static struct cy_error *wait_for_news(struct cy_session *session, const struct agenda *agenda)
{
	uint64_t due = CY_MIN(CY_MIN(agenda->enable, agenda->interval),
			      CY_MIN(agenda->timeout, agenda->roll_call));
	uint64_t now = cy_now(), left = due > now ? due - now : 0;
	struct timespec patience = cy_timespec_of(left);
	struct pollfd news[] = {
		{ .fd = session->control->fd, .events = POLLIN },
		{ .fd = session->stop_fd, .events = POLLIN },
		{ .fd = session->workload ? session->workload->exit_fd : -1, .events = POLLIN },
	};
	if (ppoll(news, CY_COUNT(news), due == CY_NEVER ? NULL : &patience, NULL) < 0)
		return errno == EINTR ? NULL : cy_error_system(errno, "cannot wait");
	if (news[0].revents)
		obey(session);
	if (news[1].revents)
		session->ending = CY_ENDED_BY_REQUEST;
	if (news[2].revents && cy_workload_has_ended(session->workload))
		session->ending = CY_ENDED_BY_ITSELF;
	return NULL;
}

// A process may go on with none of the threads that it had at first.
static bool any_task_lives(const struct cy_target *target, struct agenda *agenda)
{
	bool by_process = target->kind == CY_TARGET_PROCESSES;
	const struct cy_int_vec *ids = by_process ? &target->pids : &target->tids;
	for (struct cy_task task; agenda->first_alive < ids->count; agenda->first_alive++)
		if (cy_task_find(ids->items[agenda->first_alive], &task) &&
		    (!task.has_ended || (by_process && task.thread_count > 1)))
			return true;
	return false;
}

static struct cy_error *end_interval(struct cy_session *session, struct agenda *agenda,
				     uint64_t now)
{
	// Intervals end at multiples of their length, so lateness does not add up. Any that were
	// slept through become part of this one.
	uint64_t length = session->timetable.interval;
	agenda->interval = now + length - (now - agenda->origin) % length;
	if (++agenda->intervals_read == session->timetable.interval_count)
		session->ending = CY_ENDED_BY_COUNT;
	return session->ending ? NULL
			       : session->on_interval(session, seconds_since(agenda->origin));
}

static struct cy_error *do_what_is_due(struct cy_session *session, struct agenda *agenda)
{
	uint64_t now = cy_now();
	if (now >= agenda->enable) {
		agenda->enable = CY_NEVER;
		switch_counting(session, true);
	}
	if (now >= agenda->timeout)
		session->ending = CY_ENDED_BY_TIMEOUT;
	if (now >= agenda->roll_call) {
		agenda->roll_call = now + ROLL_CALL_PERIOD;
		if (!any_task_lives(session->target, agenda))
			session->ending = CY_ENDED_BY_ITSELF;
	}
	return now >= agenda->interval ? end_interval(session, agenda, now) : NULL;
}

struct cy_error *cy_session_run(struct cy_session *session)
{
	session->ending = CY_STILL_RUNNING;
	if (session->timetable.delay)
		cy_warn(session->progress, "Events disabled");
	uint64_t start = cy_now();
	if (!session->timetable.delay)
		cy_counting_start(session->counting);
	struct agenda agenda = make_agenda(session, start);
	if (session->workload)
		CY_TRY(cy_workload_start(session->workload));
	while (!session->ending) {
		CY_TRY(wait_for_news(session, &agenda));
		if (!session->ending)
			CY_TRY(do_what_is_due(session, &agenda));
	}
	session->seconds = seconds_since(start);
	double last = seconds_since(agenda.origin);
	cy_counting_switch(session->counting, false);
	return session->timetable.interval ? session->on_interval(session, last) : NULL;
}
