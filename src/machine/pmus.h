// The sources of events that the kernel lists in sysfs. A PMU says which bits each term of its
// events takes (`format/`), and names some events (`events/`). Both are read on first use.
#pragma once

#include "base/arena.h"
#include "base/text.h"

enum {
	CY_CONFIG_WORDS = 5
};

extern const char *const cy_config_names[CY_CONFIG_WORDS];
// 0 for "config", 1 for "config1" and so on, or -1.
int cy_config_word(struct cy_text name);

struct cy_pmu_term {
	const char *name;
	unsigned word; // 0 for config, 1 for config1, and so on
	uint64_t bits; // those that take the value, lowest first
};

struct cy_pmu_event {
	const char *name;
	const char *terms; // "event=0x3c,umask=0x1"
	const char *unit;  // or null
	double scale;	   // a count times this is in that unit
	bool per_package;  // every CPU of a package reads the same counter
	bool snapshot;	   // the value is a level, so differences mean nothing
};

struct cy_pmu_terms {
	const struct cy_pmu_term *items; // by word, then by lowest bit
	size_t count;
};

struct cy_pmu {
	const char *name;
	uint32_t type;	  // what an attr calls it
	bool is_core;	  // it holds the processor's own counters
	const char *cpus; // those to open it on, as in "0-3,8", or null for any
	// Private: use the calls below. A PMU that sysfs does not list has no folder.
	const char *folder;
	struct cy_arena *arena;
	bool *ran_out; // of memory, while something in the folder was read
	struct cy_pmu_terms terms;
	const struct cy_pmu_event *events;
	size_t event_count;
};

CY_DEFINE_VEC(cy_pmu_vec, struct cy_pmu);
CY_DEFINE_VEC(cy_pmu_event_vec, struct cy_pmu_event);

// Appends them in the natural order of their names. The arena must last as long as they do.
struct cy_error *cy_list_pmus(struct cy_arena *arena, struct cy_pmu_vec *pmus);
bool cy_has_hardware_counters(void);

// To the calls below, what found no memory looks missing. This fails if that has happened.
struct cy_error *cy_pmus_check_memory(const struct cy_pmu_vec *pmus);

struct cy_pmu_terms cy_pmu_terms(struct cy_pmu *pmu);
// Both ignore letter case, and answer null or false if the PMU has no such name.
const struct cy_pmu_term *cy_pmu_find_term(struct cy_pmu *pmu, struct cy_text name);
bool cy_pmu_find_event(const struct cy_pmu *pmu, struct cy_text name, struct cy_pmu_event *ret);
// Appends all that it names.
struct cy_error *cy_pmu_list_events(const struct cy_pmu *pmu, struct cy_pmu_event_vec *events);

// What it says of itself in `caps/`. The text is null, and the number `otherwise`, if it is silent.
struct cy_string_vec cy_pmu_capability_names(const struct cy_pmu *pmu);
const char *cy_pmu_capability_text(const struct cy_pmu *pmu, const char *name);
uint64_t cy_pmu_capability(const struct cy_pmu *pmu, const char *name, uint64_t otherwise);

static inline bool cy_pmu_is_spe(const struct cy_pmu *pmu)
{
	return cy_starts_with(pmu->name, "arm_spe_");
}

static inline bool cy_pmu_is_ibs(const struct cy_pmu *pmu)
{
	return cy_starts_with(pmu->name, "ibs_");
}

// Whether a user's word means this PMU: it may drop "uncore_" and the number, or be a glob.
bool cy_pmu_is_called(const struct cy_pmu *pmu, const char *pattern);

uint64_t cy_pmu_term_get(const struct cy_pmu_term *term, const uint64_t *config);
// Replaces the term's bits. Returns false if the value does not fit them.
bool cy_pmu_term_set(const struct cy_pmu_term *term, uint64_t value, uint64_t *config);
