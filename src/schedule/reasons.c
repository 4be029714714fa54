#include "schedule/reasons.h"

void cy_name_list_add(struct cy_name_list *list, const char *name)
{
	if (list->count < CY_COUNT(list->names))
		list->names[list->count] = name;
	list->count++;
}

void cy_name_list_write(struct cy_out *out, const struct cy_name_list *list)
{
	size_t shown = CY_MIN(list->count, CY_COUNT(list->names));
	for (size_t i = 0; i < shown; i++) {
		cy_out_string(out, i ? ", " : "");
		cy_out_printable(out, cy_text_of(list->names[i]));
	}
	if (list->count > shown)
		cy_out_printf(out, " and %zu more", list->count - shown);
}

static void write_number(struct cy_out *out, size_t number)
{
	static const char *const words[] = { "no",  "one",   "two",   "three", "four", "five",
					     "six", "seven", "eight", "nine",  "ten" };
	if (number < CY_COUNT(words))
		cy_out_string(out, words[number]);
	else
		cy_out_decimal(out, number, 0);
}

static void write_subject(struct cy_out *out, size_t count)
{
	if (count == 1) {
		cy_out_string(out, "this event");
		return;
	}
	cy_out_string(out, "these ");
	write_number(out, count);
	cy_out_string(out, " events");
}

static void end_with_names(struct cy_out *out, const struct cy_name_list *names)
{
	cy_out_string(out, ": ");
	cy_name_list_write(out, names);
	cy_out_char(out, '\n');
}

void cy_write_counters_in_words(struct cy_out *out, cy_counters set)
{
	const struct {
		const char *noun;
		cy_counters numbers;
	} kinds[] = {
		{ "counter", set & CY_ALL_GENERAL },
		{ "fixed counter", (set & CY_ALL_FIXED) >> CY_FIRST_FIXED },
		{ "top-down field", set >> CY_FIRST_METRIC },
	};
	const char *joint = "";
	for (size_t i = 0; i < CY_COUNT(kinds); i++) {
		cy_counters left = kinds[i].numbers;
		if (!left)
			continue;
		cy_out_printf(out, "%s%s%s ", joint, kinds[i].noun, left & (left - 1) ? "s" : "");
		cy_counters_write_runs(out, left, "");
		joint = " and ";
	}
}

// Who has the counters of the set that are not on offer.
static void write_holders(struct cy_out *out, const struct cy_stage *stage, cy_counters set)
{
	size_t pinned = 0;
	bool leaks = false;
	CY_FOR_EACH(demand, &stage->pinned) {
		leaks |= (*demand)->leaks;
		if (!cy_is_confined(*demand, set))
			continue;
		if ((*demand)->name)
			pinned += 1U + (*demand)->paired;
		else
			cy_out_string(out, ", and the NMI watchdog holds one of those");
	}
	if (pinned) {
		cy_out_string(out, ", and pinned events hold ");
		write_number(out, pinned);
	}
	if (leaks)
		cy_out_string(out, ", and a pinned event with the SMT erratum limits a thread to "
				   "two general counters");
}

static void write_confinement(struct cy_out *out, const struct cy_stage *stage,
			      struct cy_demands demands, cy_counters set)
{
	struct cy_name_list names = { 0 };
	size_t paired = 0;
	CY_FOR_EACH(demand, &demands)
		if (cy_is_confined(*demand, set)) {
			cy_name_list_add(&names, (*demand)->name);
			paired += (*demand)->paired;
		}
	write_subject(out, names.count);
	cy_out_string(out, " can only use ");
	cy_write_counters_in_words(out, set);
	if (paired) {
		cy_out_string(out, ", ");
		write_number(out, paired);
		cy_out_string(out, " of them taking a pair of counters");
	}
	write_holders(out, stage, set);
	end_with_names(out, &names);
}

static void write_erratum(struct cy_out *out, const struct cy_stage *stage,
			  struct cy_demands demands, cy_counters set)
{
	struct cy_name_list names = { 0 };
	CY_FOR_EACH(demand, &demands)
		if ((*demand)->leaks)
			cy_name_list_add(&names, (*demand)->name);
	const struct cy_demand *first = stage->pinned.count ? stage->pinned.items[0] : NULL;
	cy_out_string(out, "with SMT on, an erratum of this CPU leaves a thread only two general "
			   "counters");
	if (first && !first->name && cy_is_confined(first, set))
		cy_out_string(out, ", one of which cycles takes because of the NMI watchdog,");
	cy_out_string(out, names.count > 1 ? " while it counts any of " : " while it counts ");
	write_subject(out, names.count);
	end_with_names(out, &names);
}

// The top-down fields are read through fixed counter 3, so a shortage of that explains theirs.
static bool explains(cy_counters part, cy_counters set)
{
	return !(part & ~set) || (part == CY_FIXED(3) && set >= CY_METRIC(0));
}

// A set is named only if it calls for more passes than each of its parts.
static void write_counter_reasons(struct cy_out *out, const struct cy_stage *stage,
				  struct cy_demands demands)
{
	size_t passes[CY_MAX_SCARCE_SETS];
	bool blamed_erratum = false;
	for (size_t i = 0; i < stage->set_count; i++) {
		cy_counters set = stage->sets[i];
		struct cy_shortage shortage = cy_counter_shortage(stage, demands, set);
		size_t known = 1;
		passes[i] = shortage.passes;
		for (size_t part = 0; part < i; part++)
			if (explains(stage->sets[part], set))
				known = CY_MAX(known, passes[part]);
		if (passes[i] <= known)
			continue;
		if (shortage.wanted > known * shortage.offered)
			write_confinement(out, stage, demands, set);
		if (shortage.idle && !blamed_erratum) {
			write_erratum(out, stage, demands, set);
			blamed_erratum = true;
		}
	}
}

static struct cy_name_list users_of(struct cy_demands demands, enum cy_register kind)
{
	struct cy_name_list names = { 0 };
	CY_FOR_EACH(demand, &demands)
		if (cy_register_kind((*demand)->named) == kind)
			cy_name_list_add(&names, (*demand)->name);
	return names;
}

static void write_register_reason(struct cy_out *out, const struct cy_stage *stage,
				  struct cy_demands demands, enum cy_register kind)
{
	static const char *const register_names[CY_REGISTER_COUNT] = {
		[CY_REGISTER_OFFCORE_0] = "offcore response",
		[CY_REGISTER_LATENCY] = "load latency",
		[CY_REGISTER_FRONTEND] = "frontend",
	};
	struct cy_shortage shortage = cy_register_shortage(stage, demands, kind);
	if (shortage.passes <= 1)
		return;
	struct cy_name_list names = users_of(demands, kind);
	unsigned registers = cy_bank_registers(stage->bank, kind);
	cy_out_printf(out, "the %s%s %s at a time", registers > 1 ? "two " : "",
		      register_names[kind],
		      registers > 1 ? "registers hold two values" : "register holds one value");
	cy_out_string(out,
		      shortage.offered < registers ? ", and beside the pinned ones " : ", and ");
	write_subject(out, names.count);
	cy_out_string(out, names.count > 1 ? " need " : " needs ");
	write_number(out, shortage.wanted);
	end_with_names(out, &names);
}

// There is enough of everything, but the kernel's one attempt does not find it.
static void write_bad_luck(struct cy_out *out, struct cy_demands demands)
{
	struct cy_name_list names = users_of(demands, CY_REGISTER_OFFCORE_0);
	if (!names.count) {
		cy_out_string(out, "the kernel finds no way to give each event a counter\n");
		return;
	}
	cy_out_string(out,
		      "the kernel hands out the offcore response registers in the order of the "
		      "events, and leaves none that suits one of these");
	end_with_names(out, &names);
}

void cy_write_reasons(struct cy_out *out, struct cy_stage *stage, struct cy_demands demands)
{
	cy_stage_survey(stage, demands);
	if (cy_least_passes(stage, demands) <= 1) {
		write_bad_luck(out, demands);
		return;
	}
	write_counter_reasons(out, stage, demands);
	for (enum cy_register kind = CY_REGISTER_OFFCORE_0; kind < CY_REGISTER_COUNT; kind++)
		write_register_reason(out, stage, demands, kind);
}
