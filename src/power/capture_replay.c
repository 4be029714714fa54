// The reader of captures. A capture may come from anyone: it holds no index, and every count is
// limited. A block is handed on only once its closing line has been read.
#include <errno.h>
#include <inttypes.h>

#include "power/capture.h"
#include "power/capture_lines.h"

// Appends to a vector of the description, up to a limit.
#define APPEND(lines, type, vec, item, most, what)                                           \
	do {                                                                                 \
		if ((vec)->count >= (most))                                                  \
			cy_capture_fail(lines, cy_error_new("more than %d %s", most, what)); \
		else if (!type##_push(vec, item))                                            \
			cy_capture_fail(lines, &cy_error_no_memory);                         \
	} while (0)

struct cy_power_replay {
	struct cy_warnings *warnings;
	char *path;
	bool of_command;
	size_t intervals, snapshots; // so far; and of this description
	struct cy_power_description description;
	struct cy_u32_vec saved; // the counters that have values, in the order of the file
	struct cy_capture_lines lines;
};

// A description while it is being read.
struct draft {
	struct cy_power_description description;
	struct cy_u32_vec saved;
	bool has_kind[CY_POWER_FIXED_KINDS], has_constants;
	uint64_t has_cpu[CY_MAX_CPUS / 64];
};

static void draft_deinit(struct draft *draft)
{
	cy_power_description_deinit(&draft->description);
	cy_u32_vec_deinit(&draft->saved);
}

static bool read_flag(struct cy_capture_lines *lines)
{
	return cy_capture_number(lines, 1, "0 or 1");
}

static int read_cpu_number(struct cy_capture_lines *lines)
{
	return (int)cy_capture_number(lines, CY_MAX_CPUS - 1, "a CPU's number, below 65536");
}

static void read_id(struct cy_capture_lines *lines, struct cy_power_description *description)
{
	const char *text = cy_capture_string(lines, &description->arena, "the processor's ID");
	CY_AUTO(cy_error) *unknown = cy_cpu_id_parse(text, &description->id);
	if (unknown)
		description->id = (struct cy_cpu_id){ .stepping = -1, .text = "unknown" };
	// A vendor's name is copied as it stands, and may have been cut inside a character.
	for (char *at = description->id.text; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
}

static void read_constants(struct cy_capture_lines *lines, struct draft *draft)
{
	struct cy_power_description *description = &draft->description;
	description->bus_mhz = cy_capture_real(lines, "the bus clock");
	description->base_mhz = cy_capture_real(lines, "the base frequency");
	description->base_per_tsc = cy_capture_real(lines, "the base ticks in a tick of the TSC");
	description->tj_max = cy_capture_id(lines, "TjMax");
	draft->has_constants = true;
}

static void read_topology(struct cy_capture_lines *lines, struct cy_power_description *description)
{
	description->has_packages = read_flag(lines);
	description->has_dies = read_flag(lines);
	description->has_l3s = read_flag(lines);
	description->has_nodes = read_flag(lines);
	description->has_modules = read_flag(lines);
	description->has_apic = read_flag(lines);
}

static void read_cpu(struct cy_capture_lines *lines, struct draft *draft)
{
	struct cy_power_cpu cpu = { .number = read_cpu_number(lines) };
	cpu.package = cy_capture_id(lines, "a package");
	cpu.die = cy_capture_id(lines, "a die");
	cpu.l3 = cy_capture_id(lines, "an L3 cache");
	cpu.node = cy_capture_id(lines, "a node");
	cpu.module = cy_capture_id(lines, "a module");
	cpu.core = cy_capture_id(lines, "a core");
	cpu.apic = (uint32_t)cy_capture_number(lines, UINT32_MAX, "an APIC ID");
	cpu.x2apic = (uint32_t)cy_capture_number(lines, UINT32_MAX, "an x2APIC ID");
	cpu.is_e_core = read_flag(lines);
	uint64_t *word = &draft->has_cpu[cpu.number / 64], bit = CY_BIT(cpu.number % 64);
	if (*word & bit)
		cy_capture_fail(lines, cy_error_new("CPU %d is described twice", cpu.number));
	*word |= bit;
	APPEND(lines, cy_power_cpu_vec, &draft->description.cpus, cpu, CY_CAPTURE_MAX_CPUS, "CPUs");
}

static enum cy_power_kind read_kind(struct cy_capture_lines *lines)
{
	for (enum cy_power_kind kind = 0; kind < CY_POWER_KINDS; kind++)
		if (cy_capture_take(lines, cy_power_kinds[kind].name))
			return kind;
	cy_capture_expected(lines, "a kind of counter");
	return 0;
}

// The part that a saved counter and a missing one share.
static struct cy_power_counter read_identity(struct cy_capture_lines *lines, struct cy_arena *arena)
{
	enum cy_power_kind kind = read_kind(lines);
	struct cy_power_counter counter = {
		.kind = kind,
		.scope = cy_power_kinds[kind].scope,
		.name = cy_power_kinds[kind].name,
		.scale = 1,
	};
	if (kind >= CY_POWER_FIXED_KINDS)
		counter.name = cy_capture_string(lines, arena, "the counter's name");
	if (kind == CY_POWER_ADDED) {
		counter.scope = cy_capture_choice(lines, cy_capture_scopes, "a scope");
		counter.format = cy_capture_choice(lines, cy_capture_formats, "a format");
		counter.is_32_bits = read_flag(lines);
	}
	return counter;
}

static void read_counter(struct cy_capture_lines *lines, struct draft *draft, bool saved)
{
	struct cy_arena *arena = &draft->description.arena;
	struct cy_power_counter_vec *counters = &draft->description.counters;
	struct cy_power_counter counter = read_identity(lines, arena);
	if (saved) {
		counter.scale = cy_capture_real(lines, "a scale");
		counter.offset = cy_capture_real(lines, "an offset");
		counter.source = cy_capture_string(lines, arena, "a source");
		counter.wanted = true;
	} else {
		counter.reason = cy_capture_string(lines, arena, "a reason");
		const char *remedy = cy_capture_string(lines, arena, "a remedy");
		counter.remedy = *remedy ? remedy : NULL;
	}

	size_t index = counter.kind < CY_POWER_FIXED_KINDS ? counter.kind : counters->count;
	if (counter.kind >= CY_POWER_FIXED_KINDS) {
		APPEND(lines, cy_power_counter_vec, counters, counter, CY_CAPTURE_MAX_COUNTERS,
		       "counters");
	} else if (draft->has_kind[index]) {
		cy_capture_fail(lines, cy_error_new("%s is described twice", counter.name));
	} else {
		draft->has_kind[index] = true;
		counters->items[index] = counter;
	}
	if (saved && !cy_u32_vec_push(&draft->saved, (uint32_t)index))
		cy_capture_fail(lines, &cy_error_no_memory);
}

static void read_register(struct cy_capture_lines *lines, struct cy_power_description *description)
{
	struct cy_power_register item = { .cpu = read_cpu_number(lines) };
	item.address = (uint32_t)cy_capture_number(lines, UINT32_MAX, "a register's address");
	item.value = cy_capture_number(lines, UINT64_MAX, "a register's value");
	APPEND(lines, cy_power_register_vec, &description->registers, item, CY_CAPTURE_MAX_SETTINGS,
	       "registers");
}

static void read_text(struct cy_capture_lines *lines, struct cy_power_description *description)
{
	struct cy_power_text item = { cy_capture_string(lines, &description->arena, "a name") };
	item.text = cy_capture_string(lines, &description->arena, "a text");
	APPEND(lines, cy_power_text_vec, &description->texts, item, CY_CAPTURE_MAX_SETTINGS,
	       "texts");
}

static void read_fact(struct cy_capture_lines *lines, struct draft *draft)
{
	if (cy_capture_take(lines, "constants"))
		read_constants(lines, draft);
	else if (cy_capture_take(lines, "topology"))
		read_topology(lines, &draft->description);
	else if (cy_capture_take(lines, "cpu"))
		read_cpu(lines, draft);
	else if (cy_capture_take(lines, "counter"))
		read_counter(lines, draft, true);
	else if (cy_capture_take(lines, "missing"))
		read_counter(lines, draft, false);
	else if (cy_capture_take(lines, "register"))
		read_register(lines, &draft->description);
	else if (cy_capture_take(lines, "text"))
		read_text(lines, &draft->description);
	else
		cy_capture_expected(lines, "a line of a machine's description, or 'done'");
}

// Reads what follows the word "machine". The old description stays unless the new one is whole.
static void read_description(struct cy_power_replay *replay)
{
	struct cy_capture_lines *lines = &replay->lines;
	CY_SCOPED(draft) draft = { 0 };
	cy_capture_fail(lines, cy_power_description_add_fixed(&draft.description));
	CY_FOR_EACH(counter, &draft.description.counters)
		counter->reason = "the capture does not mention it";
	read_id(lines, &draft.description);
	for (cy_capture_next_line(lines); !lines->problem && !cy_capture_take(lines, "done");
	     cy_capture_next_line(lines))
		read_fact(lines, &draft);
	if (!draft.description.cpus.count || !draft.has_constants)
		cy_capture_expected(lines, "the constants and at least one CPU before 'done'");
	if (lines->problem)
		return;

	cy_power_description_mark_leaders(&draft.description);
	cy_power_description_deinit(&replay->description);
	cy_u32_vec_deinit(&replay->saved);
	replay->description = draft.description;
	replay->saved = draft.saved;
	replay->snapshots = 0;
	draft = (struct draft){ 0 };
}

static struct cy_power_reading read_times(struct cy_capture_lines *lines)
{
	struct cy_power_reading reading = { 0 };
	reading.time_ns = cy_capture_number(lines, INT64_MAX, "a time");
	reading.took_ns = cy_capture_number(lines, INT64_MAX, "a duration");
	reading.wall_ns = cy_capture_number(lines, INT64_MAX, "a time of day");
	return reading;
}

static void read_values(struct cy_power_replay *replay, struct cy_power_snapshot *snapshot,
			size_t position)
{
	static const char *const states[] = { "read", "lost", NULL };
	struct cy_capture_lines *lines = &replay->lines;
	const struct cy_power_cpu *cpu = &replay->description.cpus.items[position];
	bool lost = cy_capture_choice(lines, states, "'read' or 'lost' for each CPU");
	if (read_cpu_number(lines) != cpu->number && !lines->problem)
		cy_capture_fail(lines, cy_error_new("expected the values of CPU %d", cpu->number));
	snapshot->cpus[position] = read_times(lines);
	snapshot->cpus[position].lost = lost;
	uint64_t *values = cy_power_values(snapshot, position);
	CY_FOR_EACH(index, &replay->saved) {
		if (!cy_capture_carries(cpu, &replay->description.counters.items[*index]))
			continue;
		bool unread = cy_capture_take(lines, "-");
		cy_power_unread(snapshot, position)[*index] = unread;
		if (!unread)
			values[*index] = cy_capture_number(lines, UINT64_MAX, "a counter's value");
	}
}

// Reads what follows the word "snapshot".
static void read_snapshot(struct cy_power_replay *replay, struct cy_power_snapshot *snapshot)
{
	struct cy_capture_lines *lines = &replay->lines;
	snapshot->pass = read_times(lines);
	cy_capture_next_line(lines);
	for (size_t i = 0; i < snapshot->cpu_count && !lines->problem; i++) {
		read_values(replay, snapshot, i);
		cy_capture_next_line(lines);
	}
	if (!cy_capture_take(lines, "done"))
		cy_capture_expected(lines, "'done' after the last CPU");
	else if (replay->snapshots++)
		replay->intervals++;
}

// Two captures in one file must not pass for the first alone.
static void read_end(struct cy_capture_lines *lines)
{
	if (cy_capture_has_more(lines))
		cy_capture_expected(lines, "nothing after 'end'");
}

static struct cy_error *take_problem(struct cy_power_replay *replay)
{
	return cy_error_wrap(CY_STEAL(replay->lines.problem), "cannot replay %s: line %zu",
			     replay->path, replay->lines.number);
}

static struct cy_error *read_heading(struct cy_power_replay *replay)
{
	static const char *const modes[] = { "intervals", "command", NULL };
	struct cy_capture_lines *lines = &replay->lines;
	cy_capture_next_line(lines);
	if (lines->problem && lines->problem->errnum)
		return take_problem(replay);
	if (!cy_capture_take(lines, CY_CAPTURE_MAGIC))
		return cy_error_advise(
			cy_error_new("%s is not a capture: line %zu is not '" CY_CAPTURE_MAGIC
				     "' and a version",
				     replay->path, lines->number),
			"make one with 'cyclops turbostat --capture FILE'");
	uint64_t version = cy_capture_number(lines, UINT64_MAX, "the format's version");
	if (version > CY_CAPTURE_VERSION) {
		cy_capture_fail(lines, cy_error_new("the format's version is %" PRIu64
						    ", and this cyclops reads up to %d",
						    version, CY_CAPTURE_VERSION));
		return cy_error_advise(take_problem(replay), "use a newer cyclops");
	}
	if (!version)
		cy_capture_expected(lines, "the format's version");
	cy_capture_next_line(lines);
	if (!cy_capture_take(lines, "mode"))
		cy_capture_expected(lines, "'mode'");
	replay->of_command = cy_capture_choice(lines, modes, "'intervals' or 'command'");
	cy_capture_next_line(lines);
	if (!cy_capture_take(lines, "machine"))
		cy_capture_expected(lines, "'machine'");
	return NULL;
}

struct cy_error *cy_power_replay_create(const char *path, struct cy_warnings *warnings,
					struct cy_power_replay **ret)
{
	CY_AUTO(cy_power_replay) *replay = calloc(1, sizeof(*replay));
	CY_TRY_ALLOC(replay);
	CY_TRY_ALLOC(replay->path = strdup(path));
	replay->warnings = warnings;
	struct cy_capture_lines *lines = &replay->lines;
	lines->rest = cy_text_of("");
	lines->file = fopen(path, "re");
	if (!lines->file)
		return cy_error_system(errno, "cannot open the capture %s", path);
	CY_TRY(read_heading(replay));
	read_description(replay);
	if (lines->problem && lines->ended)
		return cy_error_new("cannot replay %s: it was cut short at line %zu, before "
				    "anything was measured",
				    path, lines->number);
	if (lines->problem)
		return take_problem(replay);
	*ret = CY_STEAL(replay);
	return NULL;
}

void cy_power_replay_destroy(struct cy_power_replay *replay)
{
	if (!replay)
		return;
	if (replay->lines.file)
		fclose(replay->lines.file);
	cy_error_destroy(replay->lines.problem);
	cy_power_description_deinit(&replay->description);
	cy_u32_vec_deinit(&replay->saved);
	free(replay->path);
	free(replay);
}

bool cy_power_replay_is_of_command(const struct cy_power_replay *replay)
{
	return replay->of_command;
}

struct cy_power_description *cy_power_replay_description(struct cy_power_replay *replay)
{
	return &replay->description;
}

struct cy_error *cy_power_replay_read(struct cy_power_replay *replay,
				      struct cy_power_snapshot *snapshot,
				      enum cy_power_replay_step *ret)
{
	struct cy_capture_lines *lines = &replay->lines;
	*ret = CY_REPLAY_END;
	cy_capture_next_line(lines);
	if (cy_capture_take(lines, "snapshot")) {
		read_snapshot(replay, snapshot);
		*ret = CY_REPLAY_SNAPSHOT;
	} else if (cy_capture_take(lines, "machine")) {
		read_description(replay);
		*ret = CY_REPLAY_CHANGE;
	} else if (cy_capture_take(lines, "end")) {
		read_end(lines);
		return lines->problem ? take_problem(replay) : NULL;
	} else {
		cy_capture_expected(lines, "'snapshot', 'machine' or 'end'");
	}
	if (!lines->problem)
		return NULL;
	*ret = CY_REPLAY_END;
	if (!lines->ended)
		return take_problem(replay);
	cy_warn(replay->warnings, "%s was cut short at line %zu, after %zu whole interval%s",
		replay->path, lines->number, replay->intervals, replay->intervals == 1 ? "" : "s");
	return NULL;
}
