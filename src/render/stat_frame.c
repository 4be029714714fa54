#include "render/stat_frame.h"

#include <inttypes.h>
#include <math.h>

#include "render/stat_format.h"

enum {
	PERCENT_PER_MARK = 5,
	LONGEST_BAR = 60,
	LINE_WIDTH = 100,
};

static void write_subject(struct cy_out *out, const struct cy_target_request *request,
			  char *const *command)
{
	if (request->pids || request->tids) {
		cy_out_printf(out, "%s id '%s", request->pids ? "process" : "thread",
			      request->pids ?: request->tids);
	} else if (request->cpus) {
		cy_out_printf(out, "'CPU(s) %s", request->cpus);
	} else if (request->all_cpus) {
		cy_out_string(out, "'system wide");
	} else {
		for (char *const *word = command; *word; word++) {
			cy_out_char(out, word == command ? '\'' : ' ');
			cy_out_printable(out, cy_text_of(*word));
		}
	}
}

void cy_render_stat_title(struct cy_out *out, const struct cy_target_request *request,
			  char *const *command, uint64_t runs)
{
	cy_out_string(out, "\n Performance counter stats for ");
	write_subject(out, request, command);
	cy_out_char(out, '\'');
	if (runs > 1)
		cy_out_printf(out, " (%" PRIu64 " runs)", runs);
	cy_out_string(out, ":\n");
}

static void write_runs(struct cy_out *out, const struct cy_stat_times *times)
{
	cy_out_string(out, "       # Table of individual measurements:\n");
	CY_FOR_EACH(seconds, &times->runs) {
		double distance = *seconds - times->elapsed.mean;
		double marks = 1 + cy_stat_percent(fabs(distance), *seconds) / PERCENT_PER_MARK;
		cy_out_printf(out, "%18.9f (%+.9f) ", *seconds, distance);
		cy_out_repeat(out, '#', (ptrdiff_t)fmin(marks, LONGEST_BAR));
		cy_out_char(out, '\n');
	}
	cy_out_string(out, "\n       # Final result:\n");
}

void cy_render_stat_times(struct cy_out *out, const struct cy_stat_times *times)
{
	cy_out_char(out, '\n');
	if (times->runs.count)
		write_runs(out, times);
	double mean = times->elapsed.mean, error = cy_spread_error(&times->elapsed);
	if (times->repeated)
		cy_out_printf(out, "%18.9f +- %.9f seconds time elapsed  ( +-%6.2f%% )\n\n", mean,
			      error, cy_stat_percent(error, mean));
	else
		cy_out_printf(out, "%18.9f seconds time elapsed\n\n", mean);
	if (times->used)
		cy_out_printf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n\n",
			      (double)times->used->user / CY_NS_PER_SECOND,
			      (double)times->used->system / CY_NS_PER_SECOND);
}

void cy_render_stat_reasons(struct cy_out *out, const struct cy_reasons *reasons)
{
	CY_FOR_EACH(reason, &reasons->all) {
		cy_out_string(out, "# ");
		if (reason->events) {
			cy_out_printable(out, cy_text_of(reason->events));
			bool fits = strlen(reason->events) + strlen(reason->cause) < LINE_WIDTH;
			cy_out_string(out, fits ? ": " : ":\n#   ");
		}
		cy_out_printable(out, cy_text_of(reason->cause));
		for (struct cy_text rest = cy_text_of(reason->remedy ?: ""), line;
		     cy_text_take_line(&rest, &line);) {
			cy_out_string(out, "\n#   ");
			cy_out_printable(out, line);
		}
		cy_out_char(out, '\n');
	}
}
