#include "machine/access.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "machine/pmus.h"

enum {
	CAPABILITY_PERFMON = 38
};

static bool is_privileged(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { 0 };
	syscall(SYS_capget, &header, sets);
	uint64_t effective = sets[0].effective | (uint64_t)sets[1].effective << 32;
	return effective & (CY_BIT(CAP_SYS_ADMIN) | CY_BIT(CAPABILITY_PERFMON));
}

struct cy_access cy_access_of_this_process(void)
{
	int64_t paranoid = 0;
	bool found = cy_read_integer(&paranoid, CY_KERNEL_SETTINGS "perf_event_paranoid");
	return (struct cy_access){
		.has_perf_events = found,
		.has_hardware_counters = cy_has_hardware_counters(),
		.privileged = is_privileged(),
		.paranoid = (int)paranoid,
	};
}

struct cy_error *cy_access_too_paranoid(const struct cy_access *access, const char *what,
					int needed)
{
	struct cy_error *err =
		cy_error_new("kernel.perf_event_paranoid is %d, which keeps ordinary users from %s",
			     access->paranoid, what);
	return cy_error_advise(err, "run as root, or: sudo sysctl kernel.perf_event_paranoid=%d",
			       needed);
}

static struct cy_error *explain_denial(const struct cy_access *access, const struct cy_attr *attr,
				       int tid, int errnum)
{
	if (!access->privileged) {
		if (tid < 0 && access->paranoid > 0)
			return cy_access_too_paranoid(access, "measuring whole CPUs", 0);
		if (!attr->exclude_kernel && access->paranoid > 1)
			return cy_access_too_paranoid(access, "measuring the kernel", 1);
		if (access->paranoid > 2) // a level that Debian and Ubuntu add
			return cy_access_too_paranoid(access, "measuring anything", 2);
		if (tid > 0 && errnum == EACCES)
			return cy_error_advise(
				cy_error_new("thread %d is another user's, or may not be traced",
					     tid),
				"run as its owner or as root");
	}
	return cy_error_advise(cy_error_system(errnum, "a security policy forbids perf_event_open"),
			       "in a container, add the capability PERFMON and allow the call in "
			       "its seccomp profile");
}

static struct cy_error *explain_absence(const struct cy_access *access, const struct cy_attr *attr)
{
	bool needs_counter = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
			     attr->type == PERF_TYPE_RAW;
	if (needs_counter && !access->has_hardware_counters)
		return cy_error_advise(
			cy_error_new("this machine exposes no hardware counters, as is usual for "
				     "a virtual one"),
			"software events work anywhere: cpu-clock, page-faults, context-switches");
	return cy_error_new("this processor or kernel does not have the event");
}

struct cy_error *cy_access_explain(const struct cy_access *access, const struct cy_attr *attr,
				   int tid, int errnum)
{
	if (attr->type == PERF_TYPE_BREAKPOINT && (errnum == EINVAL || errnum == EOPNOTSUPP))
		return cy_error_advise(
			cy_error_new("the processor cannot watch that address in that way"),
			"use a length of 1, 2, 4 or 8 that divides the address, and x only by itself; "
			"x86 has w and rw, but no r");
	switch (errnum) {
	case ENOSYS:
		if (!access->has_perf_events)
			return cy_error_new("this kernel was built without CONFIG_PERF_EVENTS");
		return explain_denial(access, attr, tid, errnum);
	case EACCES:
	case EPERM:
		return explain_denial(access, attr, tid, errnum);
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return explain_absence(access, attr);
	case EOPNOTSUPP:
		return cy_error_new(attr->precise_ip
					    ? "the hardware cannot sample it so precisely"
					    : "the hardware cannot measure it in this way");
	case EBUSY:
		return cy_error_new("another program has the counters to itself");
	case ENOSPC:
		if (attr->type != PERF_TYPE_BREAKPOINT)
			return cy_error_new("the hardware has no room for it");
		return cy_error_advise(
			cy_error_new("all debug registers are taken"),
			"a processor has about four; watch fewer addresses in one run");
	case ESRCH:
		return cy_error_new("thread %d has ended", tid);
	case EMFILE:
		return cy_error_advise(cy_error_new("too many open files"),
				       "each event takes one for each thread and CPU: raise "
				       "'ulimit -n', or measure whole CPUs with -a");
	default:
		return cy_error_system(errnum, "the kernel refused it");
	}
}
