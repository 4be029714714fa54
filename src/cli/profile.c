// cyclops profile: record with stacks, and say at once where the time went.
#include <sys/ioctl.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/messages.h"
#include "cli/record.h"
#include "render/summary.h"

#define SETS(field) CY_SETS(struct cy_record_settings, field)

static const struct cy_option output_options[] = {
	{ 'o', "output", "FILE", "keep the recording in this file (default: perf.data)",
	  SETS(output) },
	{ 'N', "no-buildid-cache", NULL, "do not keep copies of the sampled binaries",
	  SETS(no_cache) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "What to profile, if not a command", cy_record_target_options },
	{ "Sampling", cy_record_event_options },
	{ NULL, cy_record_rate_options },
	{ "Output", output_options },
	{ 0 },
};

static struct cy_summary_style choose_style(void)
{
	struct winsize terminal = { 0 };
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal);
	return (struct cy_summary_style){ terminal.ws_col, cy_wants_colour(STDOUT_FILENO),
					  cy_locale_is_utf8() };
}

static struct cy_error *summarise(const char *path)
{
	CY_SCOPED(cy_input) input;
	CY_TRY(cy_input_init(&input, &(struct cy_input_settings){ .path = path }, true));
	struct cy_profile_options options = cy_summary_profile_options();
	CY_AUTO(cy_profile) *profile = NULL;
	CY_TRY(cy_profile_create(&options, input.replay, &input.filter, &profile));
	cy_progress_end();
	if (!profile->cells.all.count) {
		cy_say("no samples: it ran too briefly, or only waited; try a longer run or a higher rate (-F)");
		return NULL;
	}
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	struct cy_summary_style style = choose_style();
	CY_TRY(cy_render_summary(&out, profile, &style));
	cy_out_printf(&out, "\nFor all of it: cyclops report -i %s\n", path);
	return cy_out_flush(&out);
}

static struct cy_error *parse(struct cy_args *args, struct cy_record_settings *settings)
{
	CY_TRY(cy_options_parse(&cy_profile_command, args, settings));
	if (strcmp(settings->output, "-") == 0)
		return cy_error_usage(
			"--output: the summary goes to standard output, so the recording cannot");
	return NULL;
}

static int run(struct cy_args args)
{
	struct cy_record_settings settings = { .output = "perf.data",
					       .sampling.call_chains = true,
					       .no_summary = true };
	bool recorded = false;
	int status = cy_exit_status(parse(&args, &settings))
			     ?: cy_record_run(&settings, args, &recorded);
	cy_string_vec_deinit(&settings.events);
	int summary_status = recorded ? cy_exit_status(summarise(settings.output)) : CY_EXIT_OK;
	return status ?: summary_status;
}

const struct cy_command cy_profile_command = {
	.name = "profile",
	.summary = "run a program and show where its time went",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Records with call stacks, then shows the hottest functions and paths. Self is the share of\n"
		"a function's own code; Total adds what it called. The recording is kept for 'report'.",
	.examples = "cyclops profile -- make -j8\n"
		    "cyclops profile -o server.data -p 1234 -- sleep 10\n",
	.groups = groups,
	.takes_words = true,
	.run = run,
};
