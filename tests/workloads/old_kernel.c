// Preloaded into the recorder, this makes perf_event_open refuse what was not yet in the release
// that $MOCK_KERNEL names, such as 504 for Linux 5.4.
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	FORMAT_LOST = 1 << 4,
	PAGE_SIZES = PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE,
};

static long release_needed(const struct perf_event_attr *attr)
{
	if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ)
		return 612;
	if (attr->read_format & FORMAT_LOST)
		return 600;
	if (attr->build_id || attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		return 512;
	if (attr->sample_type & PAGE_SIZES)
		return 511;
	return attr->ksymbol ? 501 : 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
long syscall(long number, ...)
{
	va_list list;
	va_start(list, number);
	void *first = va_arg(list, void *);
	long rest[5];
	for (int i = 0; i < 5; i++)
		rest[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open &&
	    release_needed(first) > strtol(getenv("MOCK_KERNEL") ?: "0", NULL, 10)) {
		errno = EINVAL;
		return -1;
	}
	__typeof__(syscall) *real = (__typeof__(syscall) *)dlsym(RTLD_NEXT, "syscall");
	return real(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
