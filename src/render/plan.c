#include "render/plan.h"

#include "render/layout.h"

enum {
	PAGE_WIDTH = 100,
	COUNTERS_WIDTH = 14,
};

static const char watchdog_name[] = "(NMI watchdog)";

// The events of one PMU, a row each, against its counters.
struct grid {
	struct cy_out *out;
	const struct cy_event_list *list;
	const struct cy_plan *plan;
	int pmu;
	cy_counters columns;
	int name_width;
};

static const struct column_kind {
	const char *title;
	cy_counters all;
} column_kinds[] = {
	{ "general", CY_ALL_GENERAL },
	{ "fixed", CY_ALL_FIXED },
	{ "metric", ~(CY_ALL_GENERAL | CY_ALL_FIXED) },
};

static void write_subject(struct cy_out *out, const struct cy_plan_subject *subject)
{
	const struct cy_plan_machine *machine = &subject->machine;
	cy_out_printf(out, "CPU: %s (", machine->model->name);
	cy_out_printable(out, cy_text_of(subject->id->text));
	cy_out_printf(out, "), SMT %s", machine->smt ? "on" : "off");
}

static void write_item(struct cy_out *out, const char *text)
{
	static const char mark[] = "  -";
	struct cy_paragraph item = { out, strlen(mark), strlen(mark), PAGE_WIDTH };
	cy_out_string(out, mark);
	for (struct cy_text rest = cy_text_of(text), word; cy_text_take_word(&rest, &word);)
		cy_paragraph_add(&item, word);
	cy_out_char(out, '\n');
}

// What a kind's columns lack of the width of its title.
static ptrdiff_t slack(const struct grid *grid, const struct column_kind *kind)
{
	return (ptrdiff_t)strlen(kind->title) + 1 -
	       2 * (ptrdiff_t)cy_counters_count(grid->columns & kind->all);
}

// `cells` has a character for each counter.
static void write_cells(const struct grid *grid, const char *name, const char *cells)
{
	cy_out_string(grid->out, "  ");
	cy_write_padded(grid->out, name, -grid->name_width);
	for (size_t i = 0; i < CY_COUNT(column_kinds); i++) {
		cy_counters left = grid->columns & column_kinds[i].all;
		if (!left)
			continue;
		cy_out_string(grid->out, " |");
		for (; left; left &= left - 1)
			cy_out_printf(grid->out, " %c", cells[cy_counters_first(left)]);
		cy_out_repeat(grid->out, ' ', slack(grid, &column_kinds[i]));
	}
	cy_out_string(grid->out, " |");
}

static void write_heading(const struct grid *grid)
{
	char numbers[CY_MAX_COUNTERS] = { 0 };
	cy_out_char(grid->out, '\n');
	cy_write_padded(grid->out, grid->plan->pmus[grid->pmu].name, -(grid->name_width + 2));
	for (size_t i = 0; i < CY_COUNT(column_kinds); i++) {
		const struct column_kind *kind = &column_kinds[i];
		int first = cy_counters_first(kind->all);
		for (int counter = first; counter < CY_MAX_COUNTERS; counter++)
			numbers[counter] = (char)('0' + (counter - first) % 10);
		if (!(grid->columns & kind->all))
			continue;
		cy_out_printf(grid->out, " | %s", kind->title);
		cy_out_repeat(grid->out, ' ', -slack(grid, kind));
	}
	cy_out_string(grid->out, " |\n");
	write_cells(grid, "", numbers);
	cy_out_string(grid->out, " may use\n");
}

static void write_row(const struct grid *grid, const char *name,
		      const struct cy_planned_event *event)
{
	char cells[CY_MAX_COUNTERS];
	for (int counter = 0; counter < CY_MAX_COUNTERS; counter++)
		cells[counter] =
			" .!"[(event->allowed >> counter & 1) + (event->forbidden >> counter & 1)];
	if (event->counter != CY_NO_COUNTER)
		memset(&cells[event->counter], '#', event->paired ? 2 : 1);
	write_cells(grid, name, cells);
	if (event->allowed) {
		cy_out_char(grid->out, ' ');
		cy_counters_write(grid->out, event->allowed);
	}
	cy_out_string(grid->out, event->paired ? ", each with the next\n" : "\n");
}

static void write_pass(const struct grid *grid, int pass)
{
	const struct cy_plan *plan = grid->plan;
	size_t rows = 0;
	for (size_t i = 0; i < plan->event_count; i++) {
		if (plan->pmu_of[i] != grid->pmu || plan->events[i].pass != pass)
			continue;
		if (!rows++ && pass == CY_EVERY_PASS)
			cy_out_string(grid->out, "pinned, in every pass\n");
		else if (rows == 1 && plan->pass_count > 1)
			cy_out_printf(grid->out, "pass %d\n", pass + 1);
		write_row(grid, grid->list->specs.items[i].name, &plan->events[i]);
	}
	if (!rows || pass == CY_EVERY_PASS)
		return;
	struct cy_planned_event watchdog = { .counter = plan->pmus[grid->pmu].watchdog[pass] };
	if (watchdog.counter != CY_NO_COUNTER)
		write_row(grid, watchdog_name, &watchdog);
}

static void write_grid(struct grid *grid)
{
	const struct cy_plan *plan = grid->plan;
	const struct cy_planned_pmu *pmu = &plan->pmus[grid->pmu];
	size_t width = CY_MAX(strlen(watchdog_name), strlen(pmu->name));
	grid->columns = pmu->counters & (CY_ALL_GENERAL | CY_ALL_FIXED);
	for (size_t i = 0; i < plan->event_count; i++)
		if (plan->pmu_of[i] == grid->pmu) {
			grid->columns |= plan->events[i].allowed;
			width = CY_MAX(width, strlen(grid->list->specs.items[i].name));
		}
	grid->name_width = (int)CY_MIN(width, (size_t)PAGE_WIDTH);
	write_heading(grid);
	write_pass(grid, CY_EVERY_PASS);
	for (int pass = 0; pass < (int)plan->pass_count; pass++)
		write_pass(grid, pass);
}

static void write_key(struct cy_out *out, const struct cy_plan *plan)
{
	cy_counters forbidden = 0;
	for (size_t i = 0; i < plan->event_count; i++)
		forbidden |= plan->events[i].forbidden;
	if (plan->pmu_count)
		cy_out_printf(out, "\n  # assigned   . allowed%s\n",
			      forbidden ? "   ! allowed, but not by the vendor's list" : "");
}

// A line that names the events with this caveat, or with none and no counter.
static void write_remark(struct cy_out *out, const struct cy_event_list *list,
			 const struct cy_plan *plan, const char *caveat)
{
	size_t count = 0;
	for (size_t i = 0; i < plan->event_count; i++) {
		if (plan->events[i].caveat != caveat || (!caveat && plan->events[i].allowed))
			continue;
		if (count++)
			cy_out_string(out, ", ");
		else if (caveat)
			cy_out_printf(out, "\nNote: %s: ", caveat);
		else
			cy_out_string(out, "\nNo counter is needed for ");
		cy_out_printable(out, cy_text_of(list->specs.items[i].name));
	}
	if (count)
		cy_out_char(out, '\n');
}

static void write_remarks(struct cy_out *out, const struct cy_event_list *list,
			  const struct cy_plan *plan)
{
	write_remark(out, list, plan, NULL);
	for (size_t i = 0; i < plan->event_count; i++) {
		size_t first = 0;
		while (plan->events[first].caveat != plan->events[i].caveat)
			first++;
		if (first == i && plan->events[i].caveat)
			write_remark(out, list, plan, plan->events[i].caveat);
	}
}

static void write_verdict(struct cy_out *out, const struct cy_plan *plan)
{
	bool unplanned = false;
	for (size_t i = 0; i < plan->event_count; i++)
		unplanned |= plan->events[i].caveat && !plan->events[i].allowed;
	if (plan->fits) {
		cy_out_string(out, unplanned ? "\nWhether everything fits at once is not known.\n"
					     : "\nEverything fits at once.\n");
		return;
	}
	cy_out_printf(out, "\nThe events do not fit at once, and take %zu passes:\n",
		      plan->pass_count);
	CY_FOR_EACH(reason, &plan->reasons)
		write_item(out, *reason);
	if (plan->least_passes < plan->pass_count)
		cy_out_printf(out,
			      "This plan is not proved to be the shortest: the search was cut "
			      "short. At least %zu passes are needed.\n",
			      plan->least_passes);
}

void cy_render_plan(struct cy_out *out, const struct cy_plan_subject *subject,
		    const struct cy_event_list *list, const struct cy_plan *plan)
{
	write_subject(out, subject);
	cy_out_printf(out, ", NMI watchdog %s\n", subject->machine.watchdog ? "on" : "off");
	for (size_t pmu = 0; pmu < plan->pmu_count; pmu++)
		write_grid(&(struct grid){ out, list, plan, (int)pmu });
	write_key(out, plan);
	write_remarks(out, list, plan);
	write_verdict(out, plan);
}

static void write_counters_column(struct cy_out *out, cy_counters set)
{
	CY_SCOPED(cy_out) cell;
	cy_out_init_memory(&cell);
	cy_counters_write(&cell, set & CY_ALL_GENERAL);
	cy_write_padded(out, cy_out_contents(&cell).start, -COUNTERS_WIDTH);
}

void cy_render_audit(struct cy_out *out, const struct cy_plan_subject *subject,
		     const struct cy_audit *audit)
{
	bool hybrid = subject->machine.model->small_core;
	size_t offcore = 0;
	write_subject(out, subject);
	cy_out_string(out, "\n\n");
	if (audit->disputes.count)
		cy_out_printf(out, "%-*s%-*s%s\n", COUNTERS_WIDTH, "kernel allows", COUNTERS_WIDTH,
			      "list forbids", "event");
	CY_FOR_EACH(dispute, &audit->disputes) {
		write_counters_column(out, dispute->allowed);
		write_counters_column(out, dispute->forbidden);
		if (hybrid)
			cy_out_printf(out, "%s/", dispute->event->pmu);
		cy_out_printable(out, cy_text_of(dispute->event->name));
		cy_out_string(out, hybrid ? "/\n" : "\n");
		offcore += dispute->is_offcore;
	}
	cy_out_printf(out,
		      "%sThe kernel may put %zu of %zu events (%zu offcore) on a counter that the "
		      "vendor's list forbids.\n",
		      audit->disputes.count ? "\n" : "", audit->disputes.count, audit->compared,
		      offcore);
}
