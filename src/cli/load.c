#include "cli/load.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/workers.h"
#include "cli/messages.h"
#include "profile/counting.h"
#include "profile/import.h"
#include "profile/merge.h"

// One input, from when it is opened until its profile is handed on.
struct part {
	struct cy_input_settings settings;
	struct cy_input input;
	int fd;
	bool is_open, is_text;
	struct cy_profile *profile;
	struct cy_error *problem;
	// Those of many inputs wait for their turn.
	struct cy_warnings warnings;
	struct cy_arena arena;
	struct cy_string_vec held_warnings;
};

struct loader {
	struct cy_work work;
	struct cy_load *load;
	struct part *parts;
	struct cy_merger merger;
	size_t unread, damaged;
	uint64_t bytes_done, bytes_total;
};

static const char *path_of(const struct part *part)
{
	return cy_input_path(&part->settings);
}

// 0 for a pipe, and for what is not there.
static uint64_t size_of(const struct part *part)
{
	struct stat status;
	return strcmp(path_of(part), "-") != 0 && stat(path_of(part), &status) == 0 &&
			       !S_ISFIFO(status.st_mode)
		       ? (uint64_t)status.st_size
		       : 0;
}

// A named pipe gets no look: by the time it was opened again, its writer could be gone.
static int open_for_a_look(const char *path)
{
	struct stat status;
	if (strcmp(path, "-") == 0)
		return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (lstat(path, &status) != 0 || S_ISFIFO(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

static void open_part(struct part *part, bool with_progress)
{
	if (part->is_open || part->problem)
		return;
	part->is_open = true;
	part->fd = open_for_a_look(path_of(part));
	part->is_text = part->fd >= 0 && cy_import_recognizes(part->fd);
	if (!part->is_text)
		part->problem = cy_input_init(&part->input, &part->settings, with_progress);
}

static void close_part(struct part *part)
{
	if (!part->is_open)
		return;
	cy_input_deinit(&part->input);
	part->input = (struct cy_input){ 0 };
	cy_close_at(&part->fd);
	part->is_open = false;
}

static void release_part(struct part *part)
{
	close_part(part);
	cy_string_vec_deinit(&part->held_warnings);
	cy_arena_deinit(&part->arena);
	part->arena = (struct cy_arena){ 0 };
	cy_profile_destroy(CY_STEAL(part->profile));
	cy_error_destroy(CY_STEAL(part->problem));
}

static bool part_has(const struct part *part, uint64_t field)
{
	if (part->is_text)
		return field == PERF_SAMPLE_CALLCHAIN;
	return cy_recorded_fields(part->input.header) & field;
}

static struct cy_error *plan(struct cy_load *load, const struct part *model)
{
	if (!load->plan)
		return NULL;
	if (!model->is_text)
		return load->plan(load, &model->input);
	struct cy_event event = { .attr.sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_TIME,
				  .name = "" };
	struct cy_header header = { .events = { &(struct cy_event *){ &event }, 1 } };
	return load->plan(load, &(struct cy_input){ .header = &header });
}

static struct cy_error *make_profile(struct part *part, const struct cy_profile_options *options)
{
	if (part->is_text)
		return cy_import(part->fd, path_of(part), options, &part->settings.filter,
				 &part->profile);
	CY_TRY(cy_profile_create_empty(options, path_of(part), &part->profile));
	return cy_profile_count(part->profile, part->input.replay, &part->input.filter);
}

static struct cy_error *count(struct part *part, const struct cy_profile_options *options)
{
	if (options->kind == CY_PROFILE_MEMORY && !part_has(part, PERF_SAMPLE_DATA_SRC))
		return cy_error_new("the recording has no memory accesses");
	if (options->kind == CY_PROFILE_BRANCHES && !part_has(part, PERF_SAMPLE_BRANCH_STACK))
		return cy_error_new("the recording has no branch stacks");
	struct cy_error *err = make_profile(part, options);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	struct cy_origin *origin = part->profile->origins.items;
	origin->damage = err ? err->message : NULL;
	return cy_error_first(cy_origin_adopt(origin, &part->profile->frames.strings), err);
}

static struct cy_error *load_one(struct cy_load *load, struct part *part, struct cy_profile **ret)
{
	open_part(part, load->with_progress);
	CY_TRY(CY_STEAL(part->problem));
	CY_TRY(plan(load, part));
	struct cy_error *err = count(part, &load->options);
	*ret = CY_STEAL(part->profile);
	if (part->is_text || !load->finish || (err && err->kind != CY_ERROR_DAMAGED))
		return err;
	// What is shown gets the memory that the symbols had.
	cy_replay_destroy(CY_STEAL(part->input.replay));
	return cy_error_first(load->finish(load, part->input.header), err);
}

static void hold_warning(struct cy_warnings *warnings, const char *text)
{
	struct part *part = CY_CONTAINER_OF(warnings, struct part, warnings);
	const char *copy = cy_arena_strdup(&part->arena, text);
	if (!copy || !cy_string_vec_push(&part->held_warnings, copy))
		cy_warn(&cy_stderr_warnings, "%s", text);
}

// Leaves it open. Null if no input can be opened. Past the first, pipes are not tried, since they
// cannot be opened twice.
static struct part *find_model(const struct loader *loader)
{
	struct part *first = NULL;
	for (struct part *part = loader->parts; part < loader->parts + loader->work.jobs; part++) {
		if (first && !size_of(part))
			continue;
		open_part(part, false);
		if (!part->problem && part_has(part, PERF_SAMPLE_CALLCHAIN))
			return part;
		if (!part->problem && !first) {
			first = part;
			continue;
		}
		close_part(part);
		cy_string_vec_deinit(&part->held_warnings);
	}
	return first;
}

static struct cy_error *read_part(struct cy_work *work, size_t job, size_t worker)
{
	struct loader *loader = CY_CONTAINER_OF(work, struct loader, work);
	struct part *part = &loader->parts[job];
	open_part(part, false);
	if (!part->problem)
		part->problem = count(part, &loader->load->options);
	close_part(part);
	// A wrong request is no fault of one input.
	bool is_fatal = part->problem && (part->problem->kind == CY_ERROR_USAGE ||
					  part->problem == &cy_error_no_memory);
	return is_fatal ? CY_STEAL(part->problem) : NULL;
}

static void warn_of(struct cy_warnings *warnings, const struct part *part, const char *text,
		    const char *ending)
{
	bool is_named = strstr(text, path_of(part)) && *ending;
	cy_warn(warnings, "%s%s%s%s", is_named ? "" : path_of(part), is_named ? "" : ": ", text,
		ending);
}

static struct cy_error *merge_part(struct cy_work *work, size_t job, size_t worker)
{
	struct loader *loader = CY_CONTAINER_OF(work, struct loader, work);
	struct part *part = &loader->parts[job];
	const struct cy_error *problem = part->problem;
	bool is_unread = problem && (problem->kind != CY_ERROR_DAMAGED || !part->profile);
	CY_FOR_EACH(text, &part->held_warnings)
		warn_of(loader->load->settings->warnings ?: &cy_stderr_warnings, part, *text, "");
	if (problem)
		warn_of(&cy_stderr_warnings, part, problem->message,
			is_unread ? "; it is left out" : "");
	loader->unread += is_unread;
	loader->damaged += problem && !is_unread;
	struct cy_error *err =
		is_unread ? cy_profile_add_origin(
				    loader->merger.whole,
				    (struct cy_origin){ path_of(part), .damage = problem->message })
			  : cy_merger_add(&loader->merger, part->profile);
	release_part(part);
	loader->bytes_done += size_of(part);
	if (loader->load->with_progress)
		cy_progress_show(loader->bytes_done, loader->bytes_total);
	return err;
}

static struct cy_error *load_many(struct loader *loader, struct cy_profile **ret)
{
	struct cy_load *load = loader->load;
	size_t count = loader->work.jobs;
	for (size_t i = 0; i < count; i++) {
		struct part *part = &loader->parts[i];
		*part = (struct part){ *load->settings, .warnings = { hold_warning } };
		part->settings.path = load->settings->paths.items[i];
		part->settings.paths = (struct cy_string_vec){ 0 };
		part->settings.warnings = &part->warnings;
		loader->bytes_total += size_of(part);
	}
	const struct part *model = find_model(loader);
	if (model)
		CY_TRY(plan(load, model));
	CY_TRY(cy_profile_create_empty(&load->options, NULL, ret));
	loader->merger.whole = *ret;
	CY_TRY(cy_work_run(&loader->work));
	if (loader->unread == count)
		return cy_error_new("none of the %zu inputs could be read", count);
	if (loader->unread + loader->damaged)
		return cy_error_damaged("only %zu of the %zu inputs could be read whole",
					count - loader->unread - loader->damaged, count);
	return NULL;
}

struct cy_error *cy_load_profile(struct cy_load *load, struct cy_profile **ret)
{
	*ret = NULL;
	size_t count = CY_MAX(load->settings->paths.count, (size_t)1);
	CY_AUTO_FREE struct part *parts = calloc(count, sizeof(*parts));
	CY_TRY_ALLOC(parts);
	struct loader loader = { { count, read_part, merge_part }, load, parts };
	parts->settings = *load->settings;
	struct cy_error *err = count > 1 ? load_many(&loader, ret) : load_one(load, parts, ret);
	for (size_t i = 0; i < count; i++)
		release_part(&parts[i]);
	cy_merger_deinit(&loader.merger);
	cy_progress_end();
	if (err && err->kind == CY_ERROR_DAMAGED && !*ret)
		err->kind = CY_ERROR_FAILED;
	return err;
}
