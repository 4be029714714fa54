// Succeeds if the kernel lets this user count the event -DTYPE, -DCONFIG in user mode.
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef TYPE
#define TYPE PERF_TYPE_SOFTWARE
#endif
#ifndef CONFIG
#define CONFIG 0
#endif

int main(void)
{
	static uint64_t watched;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = TYPE,
		.config = CONFIG,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	if (attr.type == PERF_TYPE_BREAKPOINT) {
		attr.bp_type = HW_BREAKPOINT_W;
		attr.bp_addr = (uintptr_t)&watched;
		attr.bp_len = sizeof(watched);
	}
	if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) >= 0)
		return 0;
	perror("perf_event_open");
	return 1;
}
