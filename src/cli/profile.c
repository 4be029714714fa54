// cyclops profile: record with stacks, and say at once where the time went.
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/messages.h"
#include "cli/page.h"
#include "cli/record.h"
#include "cli/stop_signals.h"
#include "render/summary.h"
#include "replay/pack.h"
#include "replay/rewrite.h"

struct settings {
	struct cy_record_settings record; // first, so that its options need no offset
	struct cy_page_settings page;
};

#define SETS(field) CY_SETS(struct cy_record_settings, field)

static const struct cy_option output_options[] = {
	{ 'o', "output", "FILE", "keep the recording in this file (default: perf.data)",
	  SETS(output) },
	{ 'N', "no-buildid-cache", NULL, "do not keep copies of the sampled binaries",
	  SETS(no_cache) },
	{ 0 },
};

static const struct cy_option stack_options[] = {
	{ 0, "call-graph", "MODE", "how stacks are taken, as for 'record' (default: live)",
	  CY_CALLS(cy_record_set_call_graph) },
	{ 0, "off-cpu", NULL, "add the time that threads spent blocked", SETS(sampling.off_cpu) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "What to profile, if not a command", cy_record_target_options },
	{ "Sampling", cy_record_event_options },
	{ NULL, cy_record_rate_options },
	{ NULL, stack_options },
	{ "Output", output_options },
	{ NULL, cy_page_options, offsetof(struct settings, page) },
	{ 0 },
};

static struct cy_summary_style choose_style(void)
{
	struct winsize terminal = { 0 };
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal);
	return (struct cy_summary_style){ terminal.ws_col, cy_wants_colour(STDOUT_FILENO),
					  cy_locale_is_utf8() };
}

// The summary gives the warnings. A recording that cannot be packed is still good.
static void pack(const char *path)
{
	struct cy_pack_result result;
	cy_explain_lost_files();
	CY_AUTO(cy_error) *err = cy_pack_recording(
		path, path, &(struct cy_replay_options){ .progress = cy_progress_show }, &result);
	cy_progress_end();
	if (err && !result.written)
		cy_say("%s is not packed, so it needs its binaries: %s", path, err->message);
}

// The page holds what the recording does, so it is just as private.
static struct cy_error *write_page(struct cy_input_settings settings, struct cy_page_settings page)
{
	struct stat status;
	if (stat(settings.path, &status) != 0)
		return cy_error_system(errno, "cannot read %s", settings.path);
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *path = cy_arena_printf(&arena, "%s.html", settings.path);
	CY_TRY_ALLOC(path);
	settings.warnings = &cy_no_warnings;
	page.mode = status.st_mode & DEFFILEMODE;
	CY_TRY(cy_write_page(&settings, &(struct cy_profile_options){ .with_inlined = true }, path,
			     &page));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	cy_out_printf(&out, "Flame graph and timeline: %s\n", path);
	return cy_out_flush(&out);
}

static struct cy_error *summarise(const char *path, struct cy_page_settings page)
{
	CY_SCOPED(cy_input) input;
	struct cy_input_settings settings = { .path = path,
					      .max_stack = CY_DEEPEST_REWRITTEN_STACK };
	CY_TRY(cy_input_init(&input, &settings, true));
	struct cy_profile_options options = cy_summary_profile_options();
	CY_AUTO(cy_profile) *profile = NULL;
	CY_TRY(cy_profile_create(&options, input.replay, &input.filter, &profile));
	cy_progress_end();
	if (!profile->cells.all.count) {
		cy_say("no samples: it ran too briefly, or only waited; try a longer run or a higher rate (-F)");
		return write_page(settings, page); // or an earlier run's would pass for this one's
	}
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	struct cy_summary_style style = choose_style();
	CY_TRY(cy_render_summary(&out, profile, &style));
	cy_out_printf(&out, "\nFor all of it: cyclops report -i %s\n", path);
	CY_TRY(cy_out_flush(&out));
	return write_page(settings, page);
}

static struct cy_error *parse(struct cy_args *args, struct settings *all)
{
	CY_TRY(cy_options_parse(&cy_profile_command, args, all));
	const struct cy_record_settings *settings = &all->record;
	if (strcmp(settings->output, "-") == 0)
		return cy_error_usage(
			"--output: the summary goes to standard output, so the recording cannot");
	if (cy_is_stream(settings->output))
		return cy_error_usage("--output: the recording is read back, so %s must be a file",
				      settings->output);
	return NULL;
}

static int run(struct cy_args args)
{
	struct settings settings = { .record = { .output = "perf.data",
						 .sampling.call_chains = true,
						 .sampling.stack_mode = CY_STACKS_LIVE,
						 .no_summary = true } };
	bool recorded = false;
	int status = cy_exit_status(parse(&args, &settings))
			     ?: cy_record_run(&settings.record, args, &recorded);
	cy_string_vec_deinit(&settings.record.events);
	cy_release_stop_signals();
	if (!recorded)
		return status;
	pack(settings.record.output);
	int summary_status = cy_exit_status(summarise(settings.record.output, settings.page));
	return status ?: summary_status;
}

const struct cy_command cy_profile_command = {
	.name = "profile",
	.summary = "run a program and show where its time went",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Records with call stacks, then shows the hottest functions and paths. Self is the share of\n"
		"a function's own code; Total adds what it called. The recording is kept for 'report',\n"
		"packed with its names and lines, so that it outlives the binaries. A page with its flame\n"
		"graph is written beside it, under its name plus .html.",
	.examples = "cyclops profile -- make -j8\n"
		    "cyclops profile -o server.data -p 1234 -- sleep 10\n",
	.groups = groups,
	.takes_words = true,
	.run = run,
};
