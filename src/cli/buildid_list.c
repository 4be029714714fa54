// cyclops buildid-list: the binaries that a recording needs, with their build ids.
#include "base/json.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/needs.h"
#include "symbols/elf_file.h"
#include "symbols/host.h"

struct settings {
	struct cy_input_settings input;
	bool with_hits, kernel, json;
};

static const struct cy_option options[] = {
	{ 'i', "input", "FILE",
	  "a recording or an ELF file; - is standard input (default: perf.data)",
	  CY_SETS(struct settings, input.path) },
	{ 'H', "with-hits", NULL, "list only the binaries that samples fell in",
	  CY_SETS(struct settings, with_hits) },
	{ 'k', "kernel", NULL, "show the running kernel's build id",
	  CY_SETS(struct settings, kernel) },
	{ 0, "json", NULL, "write JSON", CY_SETS(struct settings, json) },
	{ 'f', "force", NULL, "a recording is read whoever owns it", CY_ACCEPTED },
	{ 'v', "verbose", NULL, "there is no more to say", CY_ACCEPTED },
	CY_REFUSE('m', "kernel-maps", "-k shows the kernel's build id"),
	{ 0 },
};

static void write_json(struct cy_out *out, const struct cy_dependency_vec *binaries)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", 1);
	cy_json_begin_array(&json, "binaries");
	CY_FOR_EACH(binary, binaries) {
		struct cy_build_id_text id = cy_build_id_text(&binary->id);
		cy_json_begin_object(&json, NULL);
		cy_json_string(&json, "build_id", binary->id.size ? id.hex : NULL);
		cy_json_string(&json, "path", binary->path);
		cy_json_end_object(&json);
	}
	cy_json_end_array(&json);
	cy_json_end_object(&json);
}

static void write_text(struct cy_out *out, const struct cy_dependency_vec *binaries)
{
	CY_FOR_EACH(binary, binaries) {
		cy_out_printf(out, "%-*s ", 2 * CY_BUILD_ID_MAX, cy_build_id_text(&binary->id).hex);
		cy_out_printable(out, cy_text_of(binary->path));
		cy_out_char(out, '\n');
	}
}

static void write_one(struct cy_out *out, struct cy_dependency binary, bool json)
{
	if (json)
		write_json(out, &(struct cy_dependency_vec){ &binary, 1 });
	else
		cy_out_printf(out, "%s\n", cy_build_id_text(&binary.id).hex);
}

static struct cy_error *write_running_kernel(struct cy_out *out, bool json)
{
	struct cy_dependency kernel = { cy_kernel_build_id(), "[kernel.kallsyms]" };
	if (!kernel.id.size)
		return cy_error_new("cannot read the kernel's build id from /sys/kernel/notes");
	write_one(out, kernel, json);
	return NULL;
}

static struct cy_error *write_recording(struct cy_out *out, struct settings *settings)
{
	settings->input.symbols.nameless = true;
	CY_SCOPED(cy_needs) needs = { 0 };
	CY_TRY(cy_input_init(&needs.input, &settings->input, true));
	struct cy_error *err = cy_needs_find(&needs, settings->with_hits);
	cy_progress_end();
	if (!err || err->kind == CY_ERROR_DAMAGED)
		(settings->json ? write_json : write_text)(out, &needs.binaries);
	return err;
}

static struct cy_error *write_input(struct cy_out *out, struct settings *settings)
{
	if (settings->kernel)
		return write_running_kernel(out, settings->json);
	const char *path = settings->input.path;
	CY_AUTO(cy_elf) *elf = path && strcmp(path, "-") != 0 ? cy_elf_open(path) : NULL;
	if (!elf)
		return write_recording(out, settings);
	if (!elf->build_id.size)
		return cy_error_advise(cy_error_new("%s has no build id", path),
				       "link it with -Wl,--build-id");
	write_one(out, (struct cy_dependency){ elf->build_id, path }, settings->json);
	return NULL;
}

static struct cy_error *list_build_ids(struct cy_args args)
{
	struct settings settings = { 0 };
	CY_TRY(cy_options_parse(&cy_buildid_list_command, &args, &settings));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	struct cy_error *err = write_input(&out, &settings);
	return cy_error_first(cy_out_flush(&out), err);
}

static int run(struct cy_args args)
{
	return cy_exit_status(list_build_ids(args));
}

const struct cy_command cy_buildid_list_command = {
	.name = "buildid-list",
	.summary = "list the build ids of a recording's binaries",
	.usage = "[OPTIONS]",
	.description =
		"Lists the binaries that a recording needs for its symbols, each with its build id.\n"
		"Given an ELF file, it shows that file's build id.",
	.examples = "cyclops buildid-list -H\n"
		    "cyclops buildid-list -i /bin/sh\n",
	.groups = (const struct cy_option_group[]){ { "Options", options }, { 0 } },
	.run = run,
};
