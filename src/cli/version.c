#include "cli/version.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/originals.h"

#define OWN_VERSION "cyclops " CY_VERSION

#ifdef CY_STATIC
#define CAN_LOAD false
#else
#define CAN_LOAD true
#endif

// By perf's names, which programs such as hotspot look for before they pass a flag.
static const struct {
	const char *name;
	bool on;
	const char *meaning;
} features[] = {
	{ "aio", true, "record takes --aio" },
	{ "bpf", false, "BPF filters and counters" },
	{ "bpf_skeletons", false, "record --off-cpu works without them" },
	{ "debuginfod", CAN_LOAD, "--debuginfod, if libdebuginfod is installed" },
	{ "dwarf", true, "source lines and inlined functions" },
	{ "dwarf-unwind", true, "--call-graph dwarf" },
	{ "libdw-dwarf-unwind", true, "the same" },
	{ "libelf", true, "symbols" },
	{ "libopencsd", false, "CoreSight traces" },
	{ "libperl", false, "script -s" },
	{ "libpfm4", CAN_LOAD, "more event names, if it is installed" },
	{ "libpython", false, "script -s" },
	{ "libtraceevent", CAN_LOAD, "the text of tracepoints, if it is installed" },
	{ "lzma", true, "symbols compressed with xz" },
	{ "zlib", true, "compressed debug sections" },
	{ "zstd", true, "record -z" },
};

bool cy_is_called(const char *name)
{
	return cy_command_line.count && strcmp(cy_base_name(cy_command_line.items[0]), name) == 0;
}

static const char *version_line(void)
{
	if (cy_is_called("perf"))
		return "perf version " CY_PERF_LEVEL " (" OWN_VERSION ")\n";
	if (cy_is_called("turbostat"))
		return "turbostat version " CY_TURBOSTAT_LEVEL " (" OWN_VERSION ")\n";
	return OWN_VERSION "\n";
}

struct cy_error *cy_print_version(bool with_build_options)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, cy_is_called("turbostat") ? STDERR_FILENO : STDOUT_FILENO);
	cy_out_string(&out, version_line());
	for (size_t i = 0; with_build_options && i < CY_COUNT(features); i++)
		cy_out_printf(&out, "%22s: [ %-3s ]  # %s\n", features[i].name,
			      features[i].on ? "on" : "OFF", features[i].meaning);
	return cy_out_flush(&out);
}

struct settings {
	bool build_options;
};

static const struct cy_option options[] = {
	{ 0, "build-options", NULL, "also list what this build can do, by perf's names",
	  CY_SETS(struct settings, build_options) },
	{ 0 },
};

static int run(struct cy_args args)
{
	struct settings settings = { 0 };
	return cy_exit_status(cy_options_parse(&cy_version_command, &args, &settings)
				      ?: cy_print_version(settings.build_options));
}

const struct cy_command cy_version_command = {
	.name = "version",
	.summary = "show the version",
	.usage = "[OPTIONS]",
	.description =
		"Prints the version. Called as perf, it first gives the version of perf that it matches.",
	.examples = "cyclops version --build-options\n",
	.groups = (const struct cy_option_group[]){ { "Options", options }, { 0 } },
	.run = run,
};
