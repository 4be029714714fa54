// Finds the functions that `annotate` was asked for, writes them, and says what is missing.
#include "cli/annotate.h"
#include "cli/annotate_browser.h"
#include "cli/annotated_input.h"
#include "cli/messages.h"
#include "profile/report.h"
#include "symbols/code.h"

enum {
	JSON_VERSION = 1,
	MOST_WARNINGS = 8, // of a run; a whole machine's functions may lack hundreds of files
};

struct search {
	struct cy_function_choice choice;
	const char *symbol;		  // null for every function
	struct cy_string_vec other_names; // for a suggestion
	bool browses;			  // and so may follow a call to any function
};

static void search_deinit(struct search *search)
{
	cy_string_vec_deinit(&search->other_names);
}

// "memcpy" also names "memcpy@@GLIBC_2.14", but not the stub "memcpy@plt".
static bool is_named(const struct cy_function *function, const char *symbol)
{
	struct cy_text rest = function->name;
	return cy_text_take_prefix(&rest, symbol) &&
	       (!rest.length || (rest.start[0] == '@' && !cy_text_is(rest, "@plt")));
}

static bool is_sought(struct cy_function_choice *choice, const struct cy_function *function)
{
	struct search *search = CY_CONTAINER_OF(choice, struct search, choice);
	if (is_named(function, search->symbol))
		return true;
	const char **name = cy_string_vec_extend(&search->other_names, 1);
	if (name)
		*name = function->name.start;
	return search->browses;
}

struct run {
	const struct cy_annotate_settings *settings;
	struct cy_annotator *annotator;
	struct cy_objects *objects;
	struct cy_out *out;
	struct cy_json json;
	struct cy_strings said;
	size_t explained; // functions that had code or lines
};

static void run_deinit(struct run *run)
{
	cy_strings_deinit(&run->said);
}

static void warn_once(struct run *run, const char *text)
{
	if (!text || run->settings->quiet)
		return;
	text = cy_first_mention(&run->said, text, MOST_WARNINGS,
				"more is missing; annotate one function to hear what it lacks");
	if (text)
		cy_warn(&cy_stderr_warnings, "%s", text);
}

// Without its binary, an object's functions do not even have names. Returns how many lack theirs.
static size_t warn_of_missing_binaries(struct run *run)
{
	size_t count = 0;
	CY_FOR_EACH(nameless, cy_annotator_nameless(run->annotator)) {
		struct cy_object *object = nameless->object;
		if (!object ||
		    (object->is.kind != CY_OBJECT_FILE && object->is.kind != CY_OBJECT_KERNEL))
			continue;
		CY_AUTO(cy_error) *err = cy_objects_require_binary(run->objects, object);
		if (err && err->advice)
			warn_once(run, cy_arena_printf(&run->said.arena, "%s; %s", err->message,
						       err->advice));
		count += err != NULL;
	}
	return count;
}

static struct cy_error *explain_absence(struct run *run, const struct search *search)
{
	bool lacks_binaries = warn_of_missing_binaries(run);
	if (!search->symbol)
		return cy_error_new("no known function has samples");
	struct cy_suggestion suggestion = { .word = cy_text_of(search->symbol) };
	CY_FOR_EACH(name, &search->other_names)
		cy_suggestion_offer(&suggestion, *name);
	struct cy_error *err =
		cy_error_new("no function named '%s' has samples%s", search->symbol,
			     lacks_binaries ? " in the binaries that are at hand" : "");
	return cy_suggestion_advise(&suggestion, "",
				    cy_error_advise(err, "'cyclops report' lists those that do"));
}

static struct cy_error *show(struct run *run, const struct cy_sampled_function *sampled)
{
	const struct cy_annotate_settings *settings = run->settings;
	CY_AUTO(cy_annotation) *annotation = NULL;
	CY_TRY(cy_annotator_annotate(run->annotator, sampled->function, sampled->event,
				     &settings->code, &annotation));
	run->explained += !annotation->problem || annotation->lines.count;
	if (annotation->problem && settings->skip_missing)
		return NULL;
	// So that a warning falls between listings, not into a line of one.
	if (annotation->problem || annotation->warning)
		CY_TRY(cy_out_flush(run->out));
	warn_once(run, annotation->problem);
	warn_once(run, annotation->warning);
	if (!settings->json)
		return cy_annotation_write(run->out, annotation, &settings->style);
	cy_annotation_write_json(&run->json, annotation, &settings->style);
	return NULL;
}

static struct cy_error *write_all(struct run *run, const struct cy_sampled_function_vec *functions)
{
	const struct cy_annotate_settings *settings = run->settings;
	if (settings->json) {
		cy_json_begin_object(&run->json, NULL);
		cy_json_unsigned(&run->json, "version", JSON_VERSION);
		cy_json_begin_array(&run->json, "functions");
	}
	CY_FOR_EACH(sampled, functions)
		if (!run->out->errnum)
			CY_TRY(show(run, sampled));
	if (settings->json) {
		cy_json_end_array(&run->json);
		cy_json_end_object(&run->json);
	}
	CY_TRY(cy_out_flush(run->out));
	if (functions->count && !run->explained && !settings->skip_missing)
		return cy_error_new("neither code nor source lines could be shown");
	return NULL;
}

// Keeps those that have the name and reach the limit. False if none has the name.
static bool choose(const struct run *run, struct cy_sampled_function_vec *functions)
{
	const struct cy_annotate_settings *settings = run->settings;
	size_t kept = 0;
	bool any = false;
	CY_FOR_EACH(sampled, functions) {
		if (settings->symbol && !is_named(sampled->function, settings->symbol))
			continue;
		any = true;
		uint64_t whole = cy_annotator_total(run->annotator, sampled->event).weight;
		if (cy_percentage(sampled->cost.weight, whole) >= settings->least_percentage)
			functions->items[kept++] = *sampled;
	}
	functions->count = kept;
	return any;
}

static struct cy_error *show_all(const struct cy_annotate_settings *settings,
				 struct cy_annotated_input *annotated, const struct search *search)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	CY_SCOPED(run) run = { settings,
			       annotated->annotator,
			       cy_replay_objects(annotated->input.replay),
			       &out,
			       { &out } };
	CY_SCOPED(cy_sampled_function_vec) functions = { 0 };
	CY_TRY(cy_annotator_list(run.annotator, &functions));
	if (!choose(&run, &functions))
		return explain_absence(&run, search);
	if (!search->symbol)
		warn_of_missing_binaries(&run);
	if (!search->browses)
		return write_all(&run, &functions);
	return cy_code_tour_browse(&(struct cy_code_tour){ run.annotator, &functions,
							   &settings->code, settings->skip_missing,
							   settings->style.colour });
}

struct cy_error *cy_annotate_functions(const struct cy_annotate_settings *settings, bool browses)
{
	CY_SCOPED(search) search = { { is_sought }, settings->symbol, .browses = browses };
	CY_SCOPED(cy_annotated_input) annotated = { 0 };
	struct cy_error *err =
		cy_annotated_input_init(&annotated, &settings->input, !settings->quiet,
					search.symbol ? &search.choice : NULL);
	if (!annotated.annotator || (err && err->kind != CY_ERROR_DAMAGED))
		return err;
	return cy_error_first(err, show_all(settings, &annotated, &search));
}
