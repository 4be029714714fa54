// cyclops doctor: what can be measured here, and how to get the rest.
#include "base/json.h"
#include "cli/commands.h"
#include "cli/doctor_checks.h"
#include "cli/messages.h"

enum {
	NAME_WIDTH = 16,
	VERDICT_WIDTH = 5
};

struct settings {
	bool json;
};

static const struct cy_option options[] = {
	{ 0, "json", NULL, "write JSON", CY_SETS(struct settings, json) },
	{ 0 },
};

struct finding {
	const struct cy_check *check;
	bool available;
	const char *detail, *remedy; // or null
};

static void write_note(struct cy_out *out, const char *label, const char *text)
{
	struct cy_text rest = cy_text_of(text ?: "");
	for (struct cy_text line; cy_text_take_line(&rest, &line); label = "") {
		cy_out_printf(out, "%*s%s", NAME_WIDTH + VERDICT_WIDTH, "", label);
		cy_out_printable(out, line);
		cy_out_char(out, '\n');
	}
}

static void write_text(struct cy_out *out, const struct finding *finding)
{
	cy_out_printf(out, "%-*s%-*s%s\n", NAME_WIDTH, finding->check->name, VERDICT_WIDTH,
		      finding->available ? "yes" : "NO", finding->check->purpose);
	write_note(out, finding->available ? "" : "why: ", finding->detail);
	write_note(out, "fix: ", finding->remedy);
}

static void write_json(struct cy_json *json, const struct finding *finding)
{
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "name", finding->check->name);
	cy_json_bool(json, "available", finding->available);
	cy_json_string(json, "detail", finding->detail);
	cy_json_string(json, "remedy", finding->remedy);
	cy_json_end_object(json);
}

// Without `json`, as text.
static void examine(struct cy_out *out, struct cy_json *json)
{
	struct cy_examination examination = { .context.warnings = &cy_stderr_warnings };
	for (const struct cy_check *check = cy_checks; check->name; check++) {
		examination.detail = NULL;
		CY_AUTO(cy_error) *obstacle = check->probe(&examination);
		struct finding finding = { check, true, examination.detail };
		if (obstacle)
			finding = (struct finding){ check, false, obstacle->message,
						    obstacle->advice };
		if (json)
			write_json(json, &finding);
		else
			write_text(out, &finding);
	}
	cy_event_context_deinit(&examination.context);
	cy_arena_deinit(&examination.arena);
}

static void examine_as_json(struct cy_out *out)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", 1);
	cy_json_begin_array(&json, "checks");
	examine(out, &json);
	cy_json_end_array(&json);
	cy_json_end_object(&json);
}

static struct cy_error *doctor(struct cy_args args)
{
	struct settings settings = { 0 };
	CY_TRY(cy_options_parse(&cy_doctor_command, &args, &settings));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	if (settings.json)
		examine_as_json(&out);
	else
		examine(&out, NULL);
	return cy_out_flush(&out);
}

static int run(struct cy_args args)
{
	return cy_exit_status(doctor(args));
}

const struct cy_command cy_doctor_command = {
	.name = "doctor",
	.summary = "say what can be measured here, and how to get the rest",
	.usage = "[OPTIONS]",
	.description =
		"Tries each kind of measurement as this user on this machine. For one that is missing it\n"
		"gives the cause, and the command that unlocks it if there is one. It changes nothing.",
	.examples = "cyclops doctor\n"
		    "cyclops doctor --json\n",
	.groups = (const struct cy_option_group[]){ { "Output", options }, { 0 } },
	.run = run,
};
