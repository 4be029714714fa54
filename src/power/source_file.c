// Counters that are a number in a file of sysfs. The file stays open: a read from its start makes
// the kernel write it afresh.
#include <errno.h>
#include <fcntl.h>

#include "power/source.h"

static bool read_number(int fd, uint64_t *ret)
{
	char digits[32];
	ssize_t length = pread(fd, digits, sizeof(digits), 0);
	if (length < 0)
		return false;
	errno = EINVAL;
	return cy_text_take_decimal(&(struct cy_text){ digits, (size_t)length }, ret);
}

static struct cy_error *open_tap(struct cy_power_meter *meter, struct cy_power_tap *tap)
{
	const char *path = meter->routes.items[tap->counter].paths[tap->cpu];
	tap->fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	tap->unused = tap->fd < 0;
	return path && tap->unused && errno != ENOENT ? cy_error_system(errno, "%s", path) : NULL;
}

static enum cy_tap_outcome read_tap(CY_MAYBE_UNUSED struct cy_power_meter *meter,
				    struct cy_power_tap *tap)
{
	if (read_number(tap->fd, &tap->raw))
		return CY_TAP_READ;
	// The file has been removed. One that never worked must not make every pass look stale.
	return errno == ENODEV && tap->previous ? CY_TAP_DEAD : CY_TAP_FAILED;
}

static const struct cy_power_source source = { false, open_tap, NULL, read_tap };

static bool can_read(struct cy_power_meter *meter, size_t counter, const char *path)
{
	CY_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t value;
	if (fd >= 0 && read_number(fd, &value))
		return true;
	int errnum = errno;
	return cy_power_decline(meter, counter,
				CY_POWER_TEXT(meter, "%s: %s", path, strerror(errnum)),
				errnum == EACCES || errnum == EPERM ? "run as root" : NULL);
}

bool cy_power_offer_file(struct cy_power_meter *meter, size_t counter, double scale,
			 cy_power_locator *locate, const void *context)
{
	const struct cy_power_cpu_vec *cpus = &meter->description.cpus;
	const char *first =
		cy_power_is_claimed(meter, counter) ? NULL : locate(meter, cpus->items, context);
	if (!first || !can_read(meter, counter, first))
		return false;
	const char **paths = CY_ARENA_NEW(&meter->description.arena, const char *, cpus->count);
	if (!paths) {
		meter->out_of_memory = true;
		return false;
	}
	for (size_t i = 0; i < cpus->count; i++)
		if (cpus->items[i].leads[cy_power_counter_at(meter, counter)->scope])
			paths[i] = locate(meter, &cpus->items[i], context);
	cy_power_claim(meter, counter, (struct cy_power_route){ &source, .paths = paths }, first,
		       scale);
	return true;
}
