// The metrics that need no vendor's list, in Linux's language and under perf's names. They use only
// generic events and those that the core PMU names in sysfs.
#include "events/metrics.h"

#define CLOCK "(cpu\\-clock if #target_cpu else task\\-clock)"
#define FRONT_STALLS "stalled\\-cycles\\-frontend"
#define BACK_STALLS "stalled\\-cycles\\-backend"
#define IF_THERE(event) " if has_event(" event ") else "
#define OR_ZERO(event) event IF_THERE(event) "0"
#define WORSE_STALLS "max(" OR_ZERO(FRONT_STALLS) ", " OR_ZERO(BACK_STALLS) ")"
#define HAS_STALLS "has_event(" FRONT_STALLS ") | has_event(" BACK_STALLS ")"

// From Ice Lake on, the processor divides the slots itself. Before, the kernel names five events
// to do it from, of which two have a scale that depends on SMT.
#define SLOTS \
	"(topdown\\-retiring + topdown\\-bad\\-spec + topdown\\-fe\\-bound + topdown\\-be\\-bound)"
#define SCALED(event) "(topdown\\-" event " * event_scale(topdown\\-" event "))"
#define TOPDOWN(event, older_slots)                                                               \
	"topdown\\-" event                                                                        \
	" / " SLOTS IF_THERE("topdown\\-retiring") "(" older_slots ") / " SCALED("total\\-slots") \
		IF_THERE("topdown\\-total\\-slots") "#NA"
#define ISSUED_OR_RECOVERING "topdown\\-slots\\-issued + " SCALED("recovery\\-bubbles")

// The groups Default to Default4 are what stat shows with no -d to three of them.
static const struct cy_builtin_metric metrics[] = {
	{ "cs_per_second", "Default", "Context switches for each second of CPU time",
	  "context\\-switches * 1e9 / " CLOCK, NULL, 1, "cs/sec" },
	{ "migrations_per_second", "Default", "Moves to another CPU for each second of CPU time",
	  "cpu\\-migrations * 1e9 / " CLOCK, NULL, 1, "migrations/sec" },
	{ "page_faults_per_second", "Default", "Page faults for each second of CPU time",
	  "page\\-faults * 1e9 / " CLOCK, NULL, 1, "faults/sec" },
	{ "CPUs_utilized", "Default", "CPU time over elapsed time", CLOCK " / 1e9 / duration_time",
	  NULL, 1, "CPUs" },
	{ "branch_miss_rate", "Default", "Share of branches that were mispredicted",
	  "branch\\-misses / branches", "branch_miss_rate > 0.05", 100, "%" },
	{ "branch_frequency", "Default", "Millions of branches for each second of CPU time",
	  "branches / " CLOCK, NULL, 1000, "M/sec" },
	{ "cycles_frequency", "Default", "Cycles for each nanosecond of CPU time",
	  "cpu\\-cycles / " CLOCK, NULL, 1, "GHz" },
	{ "insn_per_cycle", "Default", "Instructions for each cycle (IPC)",
	  "instructions / cpu\\-cycles", "insn_per_cycle < 1", 1, "instructions" },
	{ "frontend_cycles_idle", "Default", "Fraction of cycles stalled in the front end",
	  FRONT_STALLS " / cpu\\-cycles" IF_THERE(FRONT_STALLS) "#NA", "frontend_cycles_idle > 0.1",
	  1, "" },
	{ "backend_cycles_idle", "Default", "Fraction of cycles stalled in the back end",
	  BACK_STALLS " / cpu\\-cycles" IF_THERE(BACK_STALLS) "#NA", "backend_cycles_idle > 0.2", 1,
	  "" },
	{ "stalled_cycles_per_instruction", "Default",
	  "Cycles stalled in the end that stalls more, for each instruction",
	  WORSE_STALLS " / instructions if " HAS_STALLS " else #NA", NULL, 1, "" },

	{ "l1d_miss_rate", "Default2", "Share of loads that missed the level 1 data cache",
	  "L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads", "l1d_miss_rate > 0.05", 100, "%" },
	{ "llc_miss_rate", "Default2", "Share of the last-level cache's loads that missed it",
	  "LLC\\-load\\-misses / LLC\\-loads", "llc_miss_rate > 0.05", 100, "%" },
	{ "l1i_miss_rate", "Default3", "Share of fetches that missed the instruction cache",
	  "L1\\-icache\\-load\\-misses / L1\\-icache\\-loads", "l1i_miss_rate > 0.05", 100, "%" },
	{ "dtlb_miss_rate", "Default3", "Share of loads that missed the data TLB",
	  "dTLB\\-load\\-misses / dTLB\\-loads", "dtlb_miss_rate > 0.05", 100, "%" },
	{ "itlb_miss_rate", "Default3", "Share of fetches that missed the instruction TLB",
	  "iTLB\\-load\\-misses / iTLB\\-loads", "itlb_miss_rate > 0.05", 100, "%" },
	{ "l1_prefetch_miss_rate", "Default4",
	  "Share of prefetches that missed the level 1 data cache",
	  "L1\\-dcache\\-prefetch\\-misses / L1\\-dcache\\-prefetches",
	  "l1_prefetch_miss_rate > 0.05", 100, "%" },

	{ "tma_frontend_bound", "TopdownL1", "Share of slots that the front end left empty",
	  TOPDOWN("fe\\-bound", "topdown\\-fetch\\-bubbles"), "tma_frontend_bound > 0.15", 100,
	  "%" },
	{ "tma_bad_speculation", "TopdownL1", "Share of slots lost to work that was thrown away",
	  TOPDOWN("bad\\-spec", ISSUED_OR_RECOVERING " - topdown\\-slots\\-retired"),
	  "tma_bad_speculation > 0.15", 100, "%" },
	{ "tma_backend_bound", "TopdownL1", "Share of slots that the back end could not take",
	  TOPDOWN("be\\-bound", SCALED("total\\-slots") " - topdown\\-fetch\\-bubbles"
							" - (" ISSUED_OR_RECOVERING ")"),
	  "tma_backend_bound > 0.2", 100, "%" },
	{ "tma_retiring", "TopdownL1", "Share of slots that did useful work",
	  TOPDOWN("retiring", "topdown\\-slots\\-retired"), "tma_retiring > 0.7", 100, "%" },
};

const struct cy_builtin_metric *cy_builtin_metric_at(size_t index)
{
	return index < CY_COUNT(metrics) ? &metrics[index] : NULL;
}

bool cy_is_builtin_metric(const char *name)
{
	for (size_t i = 0; i < CY_COUNT(metrics); i++)
		if (strcasecmp(metrics[i].name, name) == 0)
			return true;
	return false;
}
