#include "power/columns.h"

// A column before it meets a machine.
struct design {
	const char *name, *stem;
	unsigned groups;
	enum cy_column_unit unit;
	cy_power_formula *formula;
	enum cy_column_summary summary;
	uint8_t needs[3]; // kinds plus one, so that 0 ends them; the first gives the scope
	const char *help;
	uint8_t uses[2];    // more that it takes into account, where the machine has them
	const char *joules; // its name with --Joules
	const char *joules_help;
	bool hex;
};

// clang-format off
#define K(kind) (CY_POWER_##kind + 1)
#define PLACE(name, group, formula, help, ...) \
	FIGURE(name, NULL, CY_GROUP_##group, PLACE, formula, NONE, { 0 }, help, __VA_ARGS__)
#define FIGURE(name, stem, groups, unit, formula, summary, ...) \
	{ name, stem, groups, CY_UNIT_##unit, cy_formula_##formula, CY_SUMMARY_##summary, __VA_ARGS__ }
#define RESIDENCY(name, stem, kind, help)                                                   \
	FIGURE(name, stem, CY_GROUP_HWIDLE, PERCENT, tick_share, MEAN, { K(kind), K(TSC) }, \
	       "Time " help)
#define ENERGY(name, stem, in_joules, kind, whose)                                                \
	FIGURE(name, stem, CY_GROUP_POWER, WATTS, rate, SUM, { K(kind) }, "Power used by " whose, \
	       .joules = (in_joules), .joules_help = "Energy used by " whose)

static const struct design times[] = {
	FIGURE("usec", "read_duration", CY_GROUP_DEBUG, MICROSECONDS, read_time, PASS, { 0 },
	       "Time taken to read the counters"),
	FIGURE("Time_Of_Day_Seconds", NULL, CY_GROUP_DEBUG, SECONDS, time_of_day, PASS, { 0 },
	       "When the counters were read"),
};

static const struct design package = PLACE("Package", TOPOLOGY, package, "Processor package");
static const struct design die = PLACE("Die", TOPOLOGY, die, "Die in the package");
static const struct design l3 = PLACE("L3", TOPOLOGY, l3, "Level 3 cache");
static const struct design node = PLACE("Node", TOPOLOGY, node, "NUMA node");
static const struct design module = PLACE("Module", TOPOLOGY, module, "Cluster of cores", .hex = true);
static const struct design core = PLACE("Core", TOPOLOGY, core, "Core in the package", .hex = true);
static const struct design cpu = PLACE("CPU", TOPOLOGY, cpu, "Linux's number for the CPU");
static const struct design apic = PLACE("APIC", DEBUG, apic, "APIC ID", .hex = true);
static const struct design x2apic = PLACE("X2APIC", DEBUG, x2apic, "x2APIC ID", .hex = true);

static const struct design of_cpus[] = {
	FIGURE("Avg_MHz", "average_frequency", CY_GROUP_FREQUENCY, MHZ, millions, MEAN,
	       { K(APERF) }, "Cycles run, over the whole interval"),
	FIGURE("Busy%", "busy", CY_GROUP_FREQUENCY | CY_GROUP_HWIDLE | CY_GROUP_BUSY, PERCENT,
	       tick_share, MEAN, { K(MPERF), K(TSC) }, "Time not halted"),
	FIGURE("Bzy_MHz", "busy_frequency", CY_GROUP_FREQUENCY, MHZ, busy_mhz, POOLED,
	       { K(APERF), K(MPERF), K(TSC) }, "Frequency while not halted"),
	FIGURE("TSC_MHz", "tsc_frequency", CY_GROUP_FREQUENCY, MHZ, millions, MEAN, { K(TSC) },
	       "Rate of the time stamp counter"),
	FIGURE("OS_Busy%", "os_busy", CY_GROUP_ESTIMATES, PERCENT, os_busy, POOLED,
	       { K(OS_BUSY), K(OS_IDLE) }, "Time not idle, as the scheduler estimates it"),
	FIGURE("OS_MHz", "os_frequency", CY_GROUP_ESTIMATES, MHZ, amount, MEAN, { K(OS_FREQUENCY) },
	       "Frequency at the end of the interval, as Linux estimates it"),
	FIGURE("IPC", "instructions_per_cycle", CY_GROUP_OTHER, RATIO, ipc, POOLED,
	       { K(INSTRUCTIONS), K(APERF) }, "Instructions per cycle"),
	FIGURE("IRQ", "interrupts", CY_GROUP_OTHER, COUNT, amount, SUM, { K(IRQ) }, "Interrupts"),
	FIGURE("NMI", "nmis", CY_GROUP_OTHER, COUNT, amount, SUM, { K(NMI) },
	       "Non-maskable interrupts"),
	FIGURE("SMI", "smis", CY_GROUP_OTHER, COUNT, amount, SUM, { K(SMI) },
	       "System management interrupts"),
	FIGURE("LLCMRPS", "llc_references", CY_GROUP_CACHE, MILLIONS_PER_SECOND, millions, SUM,
	       { K(LLC_REFERENCES) }, "Rate of references to the last level cache"),
	FIGURE("LLC%hit", "llc_hit", CY_GROUP_CACHE, PERCENT, llc_hits, POOLED,
	       { K(LLC_MISSES), K(LLC_REFERENCES) }, "References that hit the last level cache"),
	FIGURE("L2MRPS", "l2_references", CY_GROUP_CACHE, MILLIONS_PER_SECOND, millions, SUM,
	       { K(L2_REFERENCES) }, "Rate of references to the level 2 cache"),
	FIGURE("L2%hit", "l2_hit", CY_GROUP_CACHE, PERCENT, l2_hits, POOLED,
	       { K(L2_HITS), K(L2_REFERENCES) }, "References that hit the level 2 cache"),
};

static const struct design counted_c1 = RESIDENCY("CPU%c1", "core_c1", CORE_C1, "halted in C1");
static const struct design derived_c1 =
	FIGURE("CPU%c1", "core_c1", CY_GROUP_HWIDLE, PERCENT, derived_c1, MEAN,
	       { K(MPERF), K(TSC), K(CORE_C6) }, "Time halted in C1",
	       .uses = { K(CORE_C3), K(CORE_C7) });

static const struct design of_cores[] = {
	RESIDENCY("CPU%c3", "core_c3", CORE_C3, "the core spent in C3"),
	FIGURE("CPU%c6", "core_c6", CY_GROUP_HWIDLE, PERCENT, c6, MEAN, { K(CORE_C6), K(TSC) },
	       "Time the core spent in C6"),
	RESIDENCY("CPU%c7", "core_c7", CORE_C7, "the core spent in C7"),
	RESIDENCY("Mod%c6", "module_c6", MODULE_C6, "the module spent in C6"),
	FIGURE("CoreTmp", "core_temperature", CY_GROUP_POWER | CY_GROUP_OTHER, CELSIUS, amount,
	       HIGHEST, { K(CORE_TEMPERATURE) }, "Temperature of the core"),
	FIGURE("CoreThr", "core_throttles", 0, COUNT, amount, HIGHEST, { K(CORE_THROTTLES) },
	       "Times the core was throttled for heat"),
};

static const struct design core_energy =
	ENERGY("CorWatt", "cores", "Cor_J", CORE_ENERGY, "the core");

static const struct design of_packages[] = {
	FIGURE("PkgTmp", "package_temperature", CY_GROUP_POWER, CELSIUS, amount, HIGHEST,
	       { K(PACKAGE_TEMPERATURE) }, "Temperature of the package"),
	FIGURE("GFX%rc6", "graphics_rc6", CY_GROUP_HWIDLE, PERCENT, time_share, MEAN,
	       { K(GFX_RC6) }, "Time the graphics spent asleep in RC6"),
	FIGURE("GFXMHz", "graphics_frequency", CY_GROUP_FREQUENCY, MHZ, amount, MEAN,
	       { K(GFX_FREQUENCY) }, "Frequency asked of the graphics"),
	FIGURE("GFXAMHz", "graphics_actual_frequency", CY_GROUP_FREQUENCY, MHZ, amount, MEAN,
	       { K(GFX_ACTUAL_FREQUENCY) }, "Actual frequency of the graphics"),
	RESIDENCY("Totl%C0", "all_cores_c0", TOTAL_C0, "the cores ran, added up"),
	RESIDENCY("Any%C0", "any_core_c0", ANY_C0, "any core ran"),
	RESIDENCY("GFX%C0", "graphics_c0", GFX_C0, "the graphics ran"),
	RESIDENCY("CPUGFX%", "core_and_graphics_c0", CPU_GFX_C0,
		  "a core and the graphics both ran"),
	RESIDENCY("Pkg%pc2", "package_c2", PACKAGE_C2, "the package spent in C2"),
	RESIDENCY("Pkg%pc3", "package_c3", PACKAGE_C3, "the package spent in C3"),
	RESIDENCY("Pkg%pc6", "package_c6", PACKAGE_C6, "the package spent in C6"),
	RESIDENCY("Pkg%pc7", "package_c7", PACKAGE_C7, "the package spent in C7"),
	RESIDENCY("Pkg%pc8", "package_c8", PACKAGE_C8, "the package spent in C8"),
	RESIDENCY("Pkg%pc9", "package_c9", PACKAGE_C9, "the package spent in C9"),
	RESIDENCY("Pk%pc10", "package_c10", PACKAGE_C10, "the package spent in C10"),
	FIGURE("CPU%LPI", "cpu_low_power_idle", CY_GROUP_HWIDLE, PERCENT, time_share, MEAN,
	       { K(CPU_LPI) }, "Time the processor spent in low power idle"),
	FIGURE("SYS%LPI", "system_low_power_idle", CY_GROUP_HWIDLE, PERCENT, time_share, MEAN,
	       { K(SYSTEM_LPI) }, "Time the system spent in low power idle"),
	ENERGY("PkgWatt", "package", "Pkg_J", PACKAGE_ENERGY, "the package"),
};

static const struct design cores_energy =
	ENERGY("CorWatt", "cores", "Cor_J", CORES_ENERGY, "the cores");

static const struct design more_of_packages[] = {
	ENERGY("GFXWatt", "graphics", "GFX_J", GFX_ENERGY, "the graphics"),
	ENERGY("RAMWatt", "dram", "RAM_J", DRAM_ENERGY, "the memory"),
	FIGURE("PKG_%", "package_throttled", CY_GROUP_POWER, PERCENT, time_share, SUM,
	       { K(PACKAGE_THROTTLED) }, "Time the package was throttled to its power limit"),
	FIGURE("RAM_%", "dram_throttled", CY_GROUP_POWER, PERCENT, time_share, SUM,
	       { K(DRAM_THROTTLED) }, "Time the memory was throttled to its power limit"),
	FIGURE("UncMHz", "uncore_frequency", CY_GROUP_FREQUENCY, MHZ, amount, MEAN,
	       { K(UNCORE_FREQUENCY) }, "Frequency of the uncore"),
};

static const struct design platform_energy =
	ENERGY("SysWatt", "platform", "Sys_J", PLATFORM_ENERGY, "the platform");

// The name is what follows the state's.
static const struct design of_idle_states[] = {
	[CY_COLUMN_IDLE_ABOVE] = FIGURE("-", NULL, CY_GROUP_IDLE_COUNTS, COUNT, amount, SUM, { 0 },
					"Times the idle state proved too deep"),
	[CY_COLUMN_IDLE_USAGE] = FIGURE("", NULL, CY_GROUP_IDLE_COUNTS, COUNT, amount, SUM, { 0 },
					"Times Linux asked for the idle state"),
	[CY_COLUMN_IDLE_BELOW] = FIGURE("+", NULL, CY_GROUP_IDLE_COUNTS, COUNT, amount, SUM, { 0 },
					"Times the idle state proved too shallow"),
	[CY_COLUMN_IDLE_TIME] = FIGURE("%", NULL, CY_GROUP_IDLE_SHARES, PERCENT, time_share, MEAN,
				       { 0 }, "Time for which Linux asked for the idle state"),
};

static const struct design of_added[] = {
	[CY_POWER_DELTA] = FIGURE(NULL, NULL, 0, COUNT, amount, MEAN, { 0 },
				  "Growth of an added counter"),
	[CY_POWER_PERCENT] = FIGURE(NULL, NULL, 0, PERCENT, tick_share, MEAN, { K(TSC) },
				    "Growth of an added counter against the base clock"),
	[CY_POWER_AVERAGE] = FIGURE(NULL, NULL, 0, COUNT, amount, MEAN, { 0 },
				    "Value of an added counter"),
	[CY_POWER_RAW] = FIGURE(NULL, NULL, 0, RAW, amount, ZERO, { 0 },
				"Bits of an added register"),
};
// clang-format on

// A failure sticks, so that the list of columns reads as a list.
struct builder {
	struct cy_power_columns *columns;
	const struct cy_power_description *description;
	bool joules;
	bool out_of_memory;
	struct cy_power_column spare; // filled in place of a column that there was no memory for
};

static int decimals_of(enum cy_column_unit unit)
{
	switch (unit) {
	case CY_UNIT_RATIO:
	case CY_UNIT_PERCENT:
	case CY_UNIT_WATTS:
	case CY_UNIT_JOULES:
		return 2;
	case CY_UNIT_SECONDS:
		return 6;
	default:
		return 0;
	}
}

static enum cy_column_scope scope_of(const struct cy_power_counter *counter)
{
	static const enum cy_column_scope scopes[] = {
		[CY_POWER_CPU] = CY_COLUMN_CPU,
		[CY_POWER_CORE] = CY_COLUMN_CORE,
		[CY_POWER_PACKAGE] = CY_COLUMN_PACKAGE,
		[CY_POWER_SYSTEM] = CY_COLUMN_SYSTEM,
	};
	return scopes[counter->scope];
}

static void need(struct cy_power_column *column, const struct cy_power_counter *counter)
{
	if (!column->need_count)
		column->scope = scope_of(counter);
	column->needs[column->need_count++] = counter;
	if (column->present && !counter->source) {
		column->present = false;
		column->lacks = counter;
	}
}

static bool has_e_cores(const struct cy_power_description *description)
{
	CY_FOR_EACH(one, &description->cpus)
		if (one->is_e_core)
			return true;
	return false;
}

static void bind_counters(struct cy_power_column *column, const struct design *design,
			  const struct cy_power_description *description)
{
	const struct cy_power_counter *fixed = description->counters.items;
	for (size_t i = 0; i < CY_COUNT(design->needs) && design->needs[i]; i++)
		need(column, &fixed[design->needs[i] - 1]);
	for (size_t i = 0; i < CY_COUNT(design->uses) && design->uses[i]; i++)
		if (fixed[design->uses[i] - 1].source)
			need(column, &fixed[design->uses[i] - 1]);
	if (design->formula == cy_formula_c6 && has_e_cores(description) &&
	    cy_power_has(description, CY_POWER_CORE_C7))
		need(column, &fixed[CY_POWER_CORE_C7]);
}

// `own` is the counter of an idle state or of the user's, or null.
static struct cy_power_column *add_for(struct builder *builder, const struct design *design,
				       const struct cy_power_counter *own)
{
	struct cy_power_column *column = cy_power_column_vec_extend(&builder->columns->all, 1);
	if (!column) {
		builder->out_of_memory = true;
		return &builder->spare;
	}
	*column = (struct cy_power_column){
		.name = design->name,
		.alias = design->joules,
		.stem = design->stem,
		.help = design->help,
		.unit = design->unit,
		.decimals = decimals_of(design->unit),
		.hex_digits = design->hex,
		.present = true,
		.groups = design->groups,
		.formula = design->formula,
		.summary = design->summary,
	};
	if (design->joules && builder->joules) {
		column->name = design->joules;
		column->alias = design->name;
		column->help = design->joules_help;
		column->unit = CY_UNIT_JOULES;
		column->formula = cy_formula_amount;
	}
	if (own)
		need(column, own);
	bind_counters(column, design, builder->description);
	return column;
}

static void add(struct builder *builder, const struct design *designs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_for(builder, &designs[i], NULL);
}

static void add_place(struct builder *builder, const struct design *design, bool present,
		      const char *absence)
{
	struct cy_power_column *column = add_for(builder, design, NULL);
	column->present = present;
	column->absence = present ? NULL : absence;
}

static void add_places(struct builder *builder)
{
	const struct cy_power_description *machine = builder->description;
	add_place(builder, &package, machine->has_packages, "there is one package");
	add_place(builder, &die, machine->has_dies, "a package has one die");
	add_place(builder, &l3, machine->has_l3s, "there is at most one level 3 cache");
	add_place(builder, &node, machine->has_nodes, "a package has one node");
	add_place(builder, &module, machine->has_modules, "there is at most one module");
	add(builder, &core, 1);
	add(builder, &cpu, 1);
	add_place(builder, &apic, machine->has_apic, "the processor has no APIC");
	add_place(builder, &x2apic, machine->has_apic, "the processor has no APIC");
}

static enum cy_column_family idle_family(enum cy_power_kind kind)
{
	switch (kind) {
	case CY_POWER_IDLE_ABOVE:
		return CY_COLUMN_IDLE_ABOVE;
	case CY_POWER_IDLE_USAGE:
		return CY_COLUMN_IDLE_USAGE;
	case CY_POWER_IDLE_BELOW:
		return CY_COLUMN_IDLE_BELOW;
	case CY_POWER_IDLE_TIME:
		return CY_COLUMN_IDLE_TIME;
	default:
		return CY_COLUMN_FIXED;
	}
}

static void add_idle_states(struct builder *builder, enum cy_column_group group)
{
	CY_FOR_EACH(counter, &builder->description->counters) {
		enum cy_column_family family = idle_family(counter->kind);
		const struct design *design = &of_idle_states[family];
		if (design->groups != group)
			continue;
		struct cy_power_column *column = add_for(builder, design, counter);
		column->family = family;
		column->state = counter->name;
		column->name = cy_arena_printf(&builder->columns->arena, "%s%s", counter->name,
					       design->name);
		builder->out_of_memory |= !column->name;
	}
}

// The last given comes first, as in turbostat.
static void add_users(struct builder *builder, enum cy_power_scope scope)
{
	const struct cy_power_counter_vec *counters = &builder->description->counters;
	for (size_t i = counters->count; i--;) {
		const struct cy_power_counter *counter = &counters->items[i];
		if (counter->kind != CY_POWER_ADDED || counter->scope != scope)
			continue;
		struct cy_power_column *column =
			add_for(builder, &of_added[counter->format], counter);
		column->family = CY_COLUMN_ADDED;
		column->name = counter->name;
		if (counter->format == CY_POWER_RAW)
			column->hex_digits = counter->is_32_bits ? 8 : 16;
	}
}

struct cy_error *cy_power_columns_init(struct cy_power_columns *columns,
				       const struct cy_power_description *description, bool joules)
{
	*columns = (struct cy_power_columns){ 0 };
	struct builder builder = { columns, description, joules };
	bool meters_each_core = cy_power_has(description, CY_POWER_CORE_ENERGY);

	add(&builder, times, CY_COUNT(times));
	add_places(&builder);
	add(&builder, of_cpus, CY_COUNT(of_cpus));
	add_idle_states(&builder, CY_GROUP_IDLE_COUNTS);
	add_idle_states(&builder, CY_GROUP_IDLE_SHARES);
	add_users(&builder, CY_POWER_CPU);
	add(&builder, cy_power_has(description, CY_POWER_CORE_C1) ? &counted_c1 : &derived_c1, 1);

	add(&builder, of_cores, CY_COUNT(of_cores));
	if (meters_each_core)
		add(&builder, &core_energy, 1);
	add_users(&builder, CY_POWER_CORE);

	add(&builder, of_packages, CY_COUNT(of_packages));
	if (!meters_each_core)
		add(&builder, &cores_energy, 1);
	add(&builder, more_of_packages, CY_COUNT(more_of_packages));
	add_users(&builder, CY_POWER_PACKAGE);
	add(&builder, &platform_energy, 1);
	return builder.out_of_memory ? &cy_error_no_memory : NULL;
}

void cy_power_columns_deinit(struct cy_power_columns *columns)
{
	cy_power_column_vec_deinit(&columns->all);
	cy_arena_deinit(&columns->arena);
}
