#include "render/summary.h"

#include <inttypes.h>

#include "profile/hottest.h"
#include "profile/report.h"
#include "render/callgraph.h"
#include "render/report_notes.h"

enum {
	FUNCTIONS = 15,
	PATHS = 5,
	BAR_WIDTH = 20,
	FIGURE_WIDTH = 7,
	NARROWEST_NAME = 24
};

#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define RED "\033[31m"

struct summary {
	struct cy_out *out;
	const struct cy_profile *profile;
	const struct cy_summary_style *style;
	const struct cy_profile_event *event;
};

struct cy_profile_options cy_summary_profile_options(void)
{
	return (struct cy_profile_options){ .kind = CY_PROFILE_SAMPLES,
					    .with_stacks = true,
					    .time_quantum = 1 };
}

// An empty code goes back to plain text.
static void set_look(const struct summary *summary, const char *code)
{
	if (summary->style->colour)
		cy_out_string(summary->out, *code ? code : "\033[m");
}

static void write_title(const struct summary *summary, const char *title)
{
	set_look(summary, BOLD);
	cy_out_string(summary->out, title);
	set_look(summary, "");
	cy_out_char(summary->out, '\n');
}

static void write_share(const struct summary *summary, uint64_t weight)
{
	cy_render_percentage(summary->out, cy_percentage(weight, summary->event->weight),
			     FIGURE_WIDTH - 1);
	cy_out_string(summary->out, "  ");
}

// The function's own share is solid, and that of its callees shaded.
static void write_bar(const struct summary *summary, const struct cy_hot_function *function)
{
	bool unicode = summary->style->unicode;
	double per_cell = 100.0 / BAR_WIDTH;
	double self = cy_percentage(function->self, summary->event->weight) / per_cell;
	double total = cy_percentage(function->total, summary->event->weight) / per_cell;
	set_look(summary, RED);
	for (int cell = 0; cell < BAR_WIDTH; cell++) {
		if (cell + 0.5 <= self)
			cy_out_string(summary->out, unicode ? "█" : "#");
		else if (cell + 0.5 <= total)
			cy_out_string(summary->out, unicode ? "░" : "-");
		else
			cy_out_string(summary->out, cell ? " " : unicode ? "▏" : "|");
	}
	set_look(summary, "");
	cy_out_string(summary->out, "  ");
}

static size_t room_after(const struct summary *summary, size_t used)
{
	size_t width = summary->style->width;
	return width ? CY_MAX(width, used + NARROWEST_NAME) - used : SIZE_MAX;
}

static void write_cut(struct cy_out *out, struct cy_text text, size_t room)
{
	if (text.length <= room) {
		cy_out_text(out, text);
		return;
	}
	for (text.length = room - 3; (text.start[text.length] & 0xc0) == 0x80;)
		text.length--;
	cy_out_printf(out, "%.*s...", CY_TEXT_ARGS(text));
}

static void write_functions(const struct summary *summary,
			    const struct cy_hot_function_vec *functions)
{
	write_title(summary, "   Self    Total                        Function");
	for (size_t i = 0; i < CY_MIN(functions->count, FUNCTIONS) && functions->items[i].self;
	     i++) {
		const struct cy_hot_function *function = &functions->items[i];
		const struct cy_frame *frame = &summary->profile->frames.all.items[function->frame];
		const char *object = frame->object ?: "[unknown]";
		write_share(summary, function->self);
		write_share(summary, function->total);
		write_bar(summary, function);
		size_t used = 2 * (FIGURE_WIDTH + 2) + BAR_WIDTH + 2 + 2 + strlen(object);
		write_cut(summary->out, cy_text_of(frame->function ?: "(no symbol)"),
			  room_after(summary, used));
		set_look(summary, FAINT);
		cy_out_printf(summary->out, "  %s", object);
		set_look(summary, "");
		cy_out_char(summary->out, '\n');
	}
}

// From the leaf outwards, since the end is what a narrow terminal loses.
static void write_path(const struct summary *summary, const struct cy_tally *path)
{
	CY_SCOPED(cy_out) line;
	cy_out_init_memory(&line);
	for (size_t i = 0; i < path->length; i++) {
		const struct cy_frame *frame = &summary->profile->frames.all.items[path->words[i]];
		cy_out_string(&line, i ? " < " : "");
		if (frame->function || !frame->object || frame->object[0] == '[')
			cy_out_string(&line, frame->function ?: frame->object ?: "[unknown]");
		else
			cy_out_printf(&line, "[%s]", frame->object);
	}
	write_share(summary, path->weight);
	write_cut(summary->out, cy_out_contents(&line), room_after(summary, FIGURE_WIDTH + 2));
	cy_out_char(summary->out, '\n');
}

static struct cy_error *write_event(const struct summary *summary)
{
	CY_SCOPED(cy_hottest) hottest;
	const struct cy_profile_event *event = summary->event;
	CY_TRY(cy_hottest_init(&hottest, summary->profile,
			       (size_t)(event - summary->profile->events.items)));
	bool blocked = cy_is_off_cpu_time(event->name);
	cy_out_printf(summary->out, "\n%" PRIu64 " samples of %s", event->samples, event->name);
	if (blocked || cy_is_cpu_clock(event->name))
		cy_out_printf(summary->out, ", %.3f s %s", (double)event->weight / 1e9,
			      blocked ? "blocked" : "of CPU time");
	cy_out_char(summary->out, '\n');
	if (blocked && !summary->profile->times.has_stacks)
		return NULL;
	cy_out_char(summary->out, '\n');
	write_functions(summary, &hottest.functions);
	cy_out_char(summary->out, '\n');
	write_title(summary, "  Share  Path, from the function out to its callers");
	for (size_t i = 0; i < CY_MIN(hottest.paths.all.count, PATHS); i++)
		write_path(summary, hottest.paths.all.items[i]);
	return NULL;
}

struct cy_error *cy_render_summary(struct cy_out *out, const struct cy_profile *profile,
				   const struct cy_summary_style *style)
{
	CY_FOR_EACH(event, &profile->events)
		if (event->samples)
			CY_TRY(write_event(&(struct summary){ out, profile, style, event }));
	cy_out_string(out, profile->times.threads.count ? "\n" : "");
	cy_render_thread_times(out, &profile->times, "");
	cy_out_char(out, '\n');
	cy_render_stack_account(out, &profile->stacks, "");
	return NULL;
}
