// Spends a known amount of CPU time, however busy the machine is.
#pragma once

#include <time.h>

static inline long thread_microseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

// Always inlined, so that the samples fall in the caller.
static inline __attribute__((always_inline)) void burn(long milliseconds)
{
	long end = thread_microseconds() + milliseconds * 1000;
	while (thread_microseconds() < end)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}
