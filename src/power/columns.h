// A column is a figure worked out from counters. Listing, choosing, help, --why and every view
// follow from one table of them, to which a machine adds its idle states and the user's counters.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "power/formulas.h"

// Which rows carry a column: every CPU's, or only that of the first CPU of each core or package.
enum cy_column_scope {
	CY_COLUMN_CPU,
	CY_COLUMN_CORE,
	CY_COLUMN_PACKAGE,
	CY_COLUMN_SYSTEM, // the summary alone
};

enum cy_column_unit {
	CY_UNIT_PLACE, // says where a row is (Package, Core, CPU, APIC), and has no summary
	CY_UNIT_COUNT, // events in the interval
	CY_UNIT_RATIO,
	CY_UNIT_PERCENT,
	CY_UNIT_MHZ,
	CY_UNIT_MILLIONS_PER_SECOND,
	CY_UNIT_CELSIUS,
	CY_UNIT_WATTS,
	CY_UNIT_JOULES,
	CY_UNIT_SECONDS,
	CY_UNIT_MICROSECONDS,
	CY_UNIT_RAW, // a register's bits
};

enum cy_column_family {
	CY_COLUMN_FIXED,      // always has this name
	CY_COLUMN_IDLE_BELOW, // C1+
	CY_COLUMN_IDLE_USAGE, // C1
	CY_COLUMN_IDLE_ABOVE, // C1-
	CY_COLUMN_IDLE_TIME,  // C1%
	CY_COLUMN_ADDED,      // by --add, under a name of the user's
};

// How the summary follows from the rows that carry the column.
enum cy_column_summary {
	CY_SUMMARY_MEAN,
	CY_SUMMARY_SUM,
	CY_SUMMARY_HIGHEST,
	CY_SUMMARY_POOLED, // the sum of the numerators over that of the denominators
	CY_SUMMARY_PASS,   // the formula again, for the whole pass over the CPUs
	CY_SUMMARY_ZERO,
	CY_SUMMARY_NONE,
};

// The sets of columns that can be chosen by one name.
enum cy_column_group {
	CY_GROUP_TOPOLOGY = 1 << 0,
	CY_GROUP_FREQUENCY = 1 << 1,
	CY_GROUP_POWER = 1 << 2,
	CY_GROUP_HWIDLE = 1 << 3,
	CY_GROUP_IDLE_COUNTS = 1 << 4,
	CY_GROUP_IDLE_SHARES = 1 << 5,
	CY_GROUP_BUSY = 1 << 6,
	CY_GROUP_CACHE = 1 << 7,
	CY_GROUP_OTHER = 1 << 8,
	CY_GROUP_DEBUG = 1 << 9,
	CY_GROUP_ESTIMATES = 1 << 10,
};

enum {
	CY_COLUMN_MAX_NEEDS = 8
};

struct cy_power_column {
	const char *name;
	const char *alias; // PkgWatt for Pkg_J and the other way round, or null
	const char *stem;  // of a fixed figure's name in Prometheus, which may never change
	const char *help;  // one line, without a full stop
	enum cy_column_unit unit;
	enum cy_column_scope scope;
	int decimals;
	int hex_digits; // 0 for decimal, 1 for turbostat's "0x1f", 8 or 16 for a bare register
	enum cy_column_family family;
	const char *state; // the idle state of a CY_COLUMN_IDLE_* column, such as "C1E"

	// The counters of the description that it is worked out from, the telling one first. There
	// are none for topology and time.
	const struct cy_power_counter *needs[CY_COLUMN_MAX_NEEDS];
	size_t need_count;
	// Whether the machine has it. If not, either `lacks` is the counter that is missing, or
	// `absence` says why in words ("there is one package").
	bool present;
	const struct cy_power_counter *lacks;
	const char *absence;

	unsigned groups;
	cy_power_formula *formula;
	enum cy_column_summary summary;
};

CY_DEFINE_VEC(cy_power_column_vec, struct cy_power_column);

// Columns in the order printed. They point into the description, which must outlive them.
struct cy_power_columns {
	struct cy_power_column_vec all;
	struct cy_arena arena;
};

// Every column, present or not. With `joules`, energy is given in place of power.
struct cy_error *cy_power_columns_init(struct cy_power_columns *columns,
				       const struct cy_power_description *description, bool joules);
void cy_power_columns_deinit(struct cy_power_columns *columns);
