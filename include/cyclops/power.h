// Measures frequency, idle states, temperature and power, as the columns of `cyclops turbostat`.
#ifndef CYCLOPS_POWER_H
#define CYCLOPS_POWER_H

#include <cyclops/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cyclops_power;

struct cyclops_power_options {
	size_t size;
	const char *columns; // as for --show, such as "frequency,PkgWatt"; null for the usual ones
	const char *cpus;    // such as "0,2-3"; null for all
};

// Begins the first interval. A column that this machine lacks is no error here.
struct cyclops_error *cyclops_power_create(const struct cyclops_power_options *options,
					   struct cyclops_power **ret);
void cyclops_power_destroy(struct cyclops_power *power);

// Ends an interval and begins the next. The thread may visit each CPU, and has its old affinity
// again afterwards. It fails, and the interval has no values, if counters were reset or may have
// wrapped. After CPUs came or went it fails with ENODEV, and a new handle is needed.
struct cyclops_error *cyclops_power_read(struct cyclops_power *power);
// The most seconds that an interval may last before a counter can wrap; infinity if none can.
double cyclops_power_get_longest_interval(const struct cyclops_power *power);

// The names of the chosen columns that this machine has; null past the last.
const char *cyclops_power_get_column(const struct cyclops_power *power, size_t index);
// The length of the last interval, or 0 if it has no values.
double cyclops_power_get_seconds(const struct cyclops_power *power);

enum {
	CYCLOPS_ALL_CPUS = -1
};

// A column's value in the last interval, for one CPU or as the summary of all. That of a core or a
// package is with its first CPU. For a column that is missing, the error says why and what to do.
struct cyclops_error *cyclops_power_get_value(const struct cyclops_power *power, const char *column,
					      int cpu, double *ret);

#ifdef __cplusplus
}
#endif

#endif
