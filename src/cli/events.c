// cyclops events: installs the vendors' lists.
#include "cli/commands.h"
#include "cli/event_options.h"
#include "events/install.h"
#include "events/vendor.h"
#include "machine/cpu_id.h"

struct settings {
	struct cy_event_context context;
	const char *base;
};

static void settings_deinit(struct settings *settings)
{
	cy_event_context_deinit(&settings->context);
}

static const struct cy_option fetch_options[] = {
	{ 0, "base", "URL",
	  "where Intel's repository is; the default is CYCLOPS_EVENTS_URL, or GitHub",
	  CY_SETS(struct settings, base) },
	{ 0 },
};

static const struct cy_option_group option_groups[] = {
	{ "Whose lists to fetch", cy_cpu_options, offsetof(struct settings, context) },
	{ "Where to fetch them", fetch_options },
	{ 0 },
};

static struct cy_error *import(struct settings *settings, struct cy_args args, const char *folder,
			       size_t *files)
{
	if (args.count != 1)
		return cy_error_usage("'events import' takes one folder or tarball");
	if (settings->base || settings->context.cpu)
		return cy_error_usage("--base and --cpu go with 'events fetch' only");
	return cy_install_import(args.items[0], folder, &cy_stderr_warnings, files);
}

static struct cy_error *fetch(struct settings *settings, struct cy_args args, const char *folder,
			      size_t *files)
{
	if (args.count)
		return cy_error_usage("'events fetch' takes only options, not '%s'", args.items[0]);
	const struct cy_cpu_id *id;
	CY_TRY(cy_event_context_cpu_id(&settings->context, &id));
	const char *variable = getenv("CYCLOPS_EVENTS_URL");
	const char *base = settings->base ?: variable && *variable ? variable : NULL;
	if (!base && id->vendor != CY_VENDOR_INTEL)
		return cy_error_advise(
			cy_error_new("only Intel's lists can be fetched, and the CPU is %s",
				     id->text),
			"Linux's source has lists for AMD and Arm; see 'cyclops events import'");
	return cy_install_fetch(base ?: CY_INSTALL_DEFAULT_BASE, id, folder, files);
}

static struct cy_error *install(struct cy_args args)
{
	CY_SCOPED(settings) settings = { .context = CY_EVENT_CONTEXT };
	CY_TRY(cy_options_parse(&cy_events_command, &args, &settings));
	const char *action = args.count ? cy_args_take(&args) : "";
	bool imports = strcmp(action, "import") == 0;
	if (!imports && strcmp(action, "fetch") != 0)
		return cy_error_advise(
			cy_error_usage("'events' is followed by 'import' or 'fetch'"),
			"'cyclops list' shows the events");
	CY_TRY(cy_options_parse(&cy_events_command, &args, &settings));

	CY_SCOPED(cy_arena) arena = { 0 };
	const char *folder = cy_vendor_data_folder(&arena);
	if (!folder)
		return cy_error_advise(cy_error_new("there is no folder to install lists in"),
				       "set HOME or XDG_DATA_HOME");
	size_t files = 0;
	CY_TRY((imports ? import : fetch)(&settings, args, folder, &files));
	cy_say("installed %zu files in %s", files, folder);
	const char *chosen = getenv("CYCLOPS_EVENTS");
	if (chosen && *chosen)
		cy_say("they are not used while CYCLOPS_EVENTS is set");
	return NULL;
}

static int run(struct cy_args args)
{
	return cy_exit_status(install(args));
}

const struct cy_command cy_events_command = {
	.name = "events",
	.summary = "install the vendors' lists of events and metrics",
	.usage = "import FOLDER|TARBALL | fetch [OPTIONS]",
	.description =
		"Installs lists in cyclops/events of your data folder. 'import' takes them from a copy\n"
		"of Intel's perfmon repository or of Linux's source, which also covers AMD and Arm.\n"
		"'fetch' downloads one Intel CPU's with curl. If either fails, nothing changes.",
	.examples = "cyclops events fetch\n"
		    "cyclops events fetch --cpu skylake\n"
		    "cyclops events import /usr/src/linux-source-6.1.tar.xz\n",
	.groups = option_groups,
	.takes_words = true,
	.verbs = (const char *const[]){ "import", "fetch", NULL },
	.run = run,
};
