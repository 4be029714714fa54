#include "cli/turbostat_clock.h"

#include <poll.h>

#include "measure/times.h"

void cy_turbostat_clock_restart(struct cy_turbostat_clock *clock)
{
	clock->due_ns = clock->period_ns ? cy_now() + clock->period_ns : UINT64_MAX;
}

// Ends that were missed, as by a stopped process, are not made up for.
static void plan_next(struct cy_turbostat_clock *clock, uint64_t now)
{
	clock->due_ns += ((now - clock->due_ns) / clock->period_ns + 1) * clock->period_ns;
}

enum key {
	KEY_OTHER,
	KEY_ENTER,
	KEY_QUIT,
	KEY_NOT_OURS, // for now
};

static enum key read_keys(struct cy_turbostat_clock *clock)
{
	// Reading its terminal would stop a job in the background.
	pid_t foreground = tcgetpgrp(clock->keys);
	if (foreground > 0 && foreground != getpgrp())
		return KEY_NOT_OURS;
	char typed[4096];
	ssize_t size = read(clock->keys, typed, sizeof(typed));
	if (size <= 0) {
		clock->keys = -1;
		return KEY_NOT_OURS;
	}
	if (typed[0] == 'q')
		return KEY_QUIT;
	return memchr(typed, '\n', (size_t)size) ? KEY_ENTER : KEY_OTHER;
}

static void poll_for(struct pollfd *fds, size_t count, uint64_t ns)
{
	ns = CY_MIN(ns, INT32_MAX * CY_NS_PER_SECOND);
	struct timespec timeout = cy_timespec_of(ns);
	if (ppoll(fds, count, &timeout, NULL) < 0)
		for (size_t i = 0; i < count; i++)
			fds[i].revents = 0;
}

enum cy_turbostat_wake cy_turbostat_clock_wait(struct cy_turbostat_clock *clock,
					       struct cy_power_meter *meter)
{
	struct pollfd fds[] = { { clock->stopper, POLLIN },
				{ clock->ender, POLLIN },
				{ clock->keys, POLLIN } };
	struct pollfd *stopper = &fds[0], *ender = &fds[1], *keys = &fds[2];
	uint64_t patience = meter ? cy_power_meter_patience_ns(meter) : 0;
	uint64_t now = cy_now(), poll_due = patience ? now + patience : UINT64_MAX;
	for (;;) {
		uint64_t until = CY_MIN(clock->due_ns, poll_due);
		poll_for(fds, CY_COUNT(fds), until > now ? until - now : 0);
		enum key key = keys->revents ? read_keys(clock) : KEY_OTHER;
		if (stopper->revents || key == KEY_QUIT)
			return CY_WAKE_STOP;
		if (ender->revents || key == KEY_ENTER) {
			cy_turbostat_clock_restart(clock);
			return ender->revents ? CY_WAKE_ENDER : CY_WAKE_INTERVAL;
		}
		if (key == KEY_NOT_OURS)
			keys->fd = -1;
		now = cy_now();
		if (now >= clock->due_ns) {
			plan_next(clock, now);
			return CY_WAKE_INTERVAL;
		}
		if (now >= poll_due) {
			cy_power_meter_poll(meter);
			poll_due = now + patience;
		}
	}
}
