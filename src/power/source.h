// What the meter and its sources share. Nobody else includes this.
//
// Each source is asked in turn, best first, and claims the counters that it can give and that are
// still unclaimed. A claim is a route. When measuring starts, each wanted counter gets a tap on
// every CPU that leads its scope; a source reads a tap's raw value, and the meter widens it.
#pragma once

#include "machine/models.h"
#include "machine/pmus.h"
#include "power/meter.h"

struct cy_power_route {
	const struct cy_power_source *source; // null until claimed
	bool hopeless;			      // its reason is final: the processor lacks it
	uint64_t wrap;			      // the count at which it starts again, or 0 for 2^64
	double fastest; // of one that wraps: the most that it can grow in a second, in its unit
	union {
		struct {
			uint32_t address;
			unsigned lowest, width;
		} msr;
		struct {
			const struct cy_pmu *pmu; // null for an event of each CPU's own core PMU
			uint64_t configs[CY_CONFIG_WORDS];
		} perf;
		const char **paths; // for each CPU; null where it has no such file
	};
};

struct cy_power_tap {
	size_t cpu, counter; // as the description indexes them
	int fd;		     // its own, or -1
	bool unused;	     // this CPU turned out not to have the counter
	uint64_t raw;	     // what its source read last
	uint64_t previous, total;
	struct {
		uint32_t pmu_type;
		bool leads;
		bool starved; // other programs held the hardware ever since the last read
		struct cy_power_tap *next; // in its group
		uint64_t count, enabled, running, read_at;
	} perf;
};

enum cy_tap_outcome {
	CY_TAP_READ,
	CY_TAP_FAILED, // this time, or on this CPU
	CY_TAP_DEAD,   // its CPU is offline, or has been
};

struct cy_power_source {
	bool on_its_cpu; // reading from another CPU would interrupt this one
	// These two may be null. `open` marks a tap as unused if its CPU lacks the counter.
	struct cy_error *(*open)(struct cy_power_meter *meter, struct cy_power_tap *tap);
	void (*begin_pass)(struct cy_power_meter *meter);
	enum cy_tap_outcome (*read)(struct cy_power_meter *meter, struct cy_power_tap *tap);
};

CY_DEFINE_VEC(cy_power_route_vec, struct cy_power_route);
CY_DEFINE_VEC(cy_power_tap_vec, struct cy_power_tap);

struct cy_power_meter {
	struct cy_power_description description;
	const struct cy_model *model;
	bool no_msr, no_perf;
	bool out_of_memory;		  // while probing, which tests it once at the end
	struct cy_power_route_vec routes; // for each counter
	struct cy_power_tap_vec taps;	  // by CPU; they never move
	struct cy_int_vec online;
	int online_fd;
	bool stale;
	// Each source's own:
	struct cy_pmu_vec pmus;
	struct cy_int_vec msr_fds; // by CPU number, opened on first use
	struct cy_proc_files *proc;
};

// The counters of the processor and the kernel's PMUs, its registers, and files of /sys and /proc.
void cy_power_probe_tsc(struct cy_power_meter *meter);
void cy_power_probe_perf(struct cy_power_meter *meter);
void cy_power_probe_msrs(struct cy_power_meter *meter);
void cy_power_probe_powercap(struct cy_power_meter *meter);
void cy_power_probe_hwmon(struct cy_power_meter *meter);
void cy_power_probe_sysfs(struct cy_power_meter *meter);
void cy_power_probe_proc(struct cy_power_meter *meter);
void cy_power_close_msrs(struct cy_power_meter *meter);
void cy_power_close_proc(struct cy_power_meter *meter);

// Each claims one counter, or notes why it cannot.
bool cy_power_offer_event(struct cy_power_meter *meter, size_t counter, const char *pmu_name,
			  const char *event_name);
bool cy_power_offer_register(struct cy_power_meter *meter, size_t counter, uint32_t address,
			     unsigned lowest, unsigned width);
// A file that holds a number. `locate` gives its path for a CPU, or null.
typedef const char *cy_power_locator(struct cy_power_meter *meter, const struct cy_power_cpu *cpu,
				     const void *context);
bool cy_power_offer_file(struct cy_power_meter *meter, size_t counter, double scale,
			 cy_power_locator *locate, const void *context);

// The CPUs to measure and their places; then the clocks and TjMax; then a counter of --add.
struct cy_error *cy_power_find_cpus(struct cy_power_meter *meter,
				    const struct cy_power_request *request);
void cy_power_find_constants(struct cy_power_meter *meter, int tj_max);
struct cy_error *cy_power_add_counter(struct cy_power_meter *meter, const char *text);

// What sources use.

// Text that lasts as long as the description. It is empty if memory ran out.
#define CY_POWER_TEXT(meter, ...) \
	cy_power_checked(meter, cy_arena_printf(&(meter)->description.arena, __VA_ARGS__))
const char *cy_power_checked(struct cy_power_meter *meter, const char *text);

// Appends an unclaimed counter, whose index is then the last.
bool cy_power_append(struct cy_power_meter *meter, struct cy_power_counter counter);
void cy_power_claim(struct cy_power_meter *meter, size_t counter, struct cy_power_route route,
		    const char *source, double scale);
// Adds to the reasons for which it is missing. The first remedy is kept. Always false.
bool cy_power_decline(struct cy_power_meter *meter, size_t counter, const char *reason,
		      const char *remedy);
// Replaces them by one against which nothing can be done. A later source may still claim it.
void cy_power_rule_out(struct cy_power_meter *meter, size_t counter, const char *reason);

static inline struct cy_power_counter *cy_power_counter_at(struct cy_power_meter *meter,
							   size_t counter)
{
	return &meter->description.counters.items[counter];
}

static inline bool cy_power_is_claimed(const struct cy_power_meter *meter, size_t counter)
{
	return meter->routes.items[counter].source;
}

// The number of the CPU on which sources try things out.
static inline int cy_power_first_cpu(const struct cy_power_meter *meter)
{
	return meter->description.cpus.items[0].number;
}

// More watts than any package or platform draws, for deciding how often energy must be read.
#define CY_POWER_MOST_WATTS 2000.0
