#include "profile/filter.h"

#include "base/file.h"
#include "base/ints.h"

static const uint64_t ns_per_second = 1000000000;

static struct cy_error *add_name(struct cy_filter *filter, struct cy_text name,
				 struct cy_text_map *names)
{
	name.start = cy_arena_copy(&filter->arena, name.start, name.length);
	CY_TRY_ALLOC(name.start && cy_text_map_set(names, name, true));
	return NULL;
}

static struct cy_error *add_names_of_file(struct cy_filter *filter, struct cy_text path,
					  struct cy_text_map *names)
{
	const char *copy = cy_arena_copy(&filter->arena, path.start, path.length);
	CY_TRY_ALLOC(copy);
	CY_SCOPED(cy_file) file;
	CY_TRY(cy_file_init(&file, copy));
	struct cy_text rest = cy_file_text(&file), line;
	if (!cy_text_take_line(&rest, &line))
		return cy_error_usage("%s lists no names", copy);
	do
		CY_TRY(add_name(filter, line, names));
	while (cy_text_take_line(&rest, &line));
	return NULL;
}

static struct cy_error *parse_names(struct cy_filter *filter, const char *list,
				    struct cy_text_map *names)
{
	struct cy_text rest = cy_text_of(list ?: "");
	for (struct cy_text item; cy_text_take_item(&rest, ',', &item);) {
		bool is_file = cy_text_take_prefix(&item, "file://");
		CY_TRY(is_file ? add_names_of_file(filter, item, names)
			       : add_name(filter, item, names));
	}
	return NULL;
}

static struct cy_error *parse_ids(const char *option, const char *list, struct cy_u64_map *ids)
{
	struct cy_text rest = cy_text_of(list ?: "");
	for (struct cy_text item; cy_text_take_item(&rest, ',', &item);) {
		uint64_t id;
		if (!cy_text_to_number(item, &id) || id > INT32_MAX)
			return cy_error_usage("%s: '%.*s' is not a task's number", option,
					      CY_TEXT_ARGS(item));
		CY_TRY_ALLOC(cy_u64_map_set(ids, id, true));
	}
	return NULL;
}

// A number with up to nine decimals, times a billion.
static bool take_fixed_point(struct cy_text *rest, uint64_t *ret)
{
	uint64_t whole, fraction = 0;
	if (!cy_text_take_decimal(rest, &whole) || whole >= UINT64_MAX / ns_per_second)
		return false;
	if (cy_text_take_prefix(rest, ".")) {
		size_t before = rest->length;
		if (!cy_text_take_decimal(rest, &fraction) || before - rest->length > 9)
			return false;
		for (size_t digits = before - rest->length; digits < 9; digits++)
			fraction *= 10;
	}
	*ret = whole * ns_per_second + fraction;
	return true;
}

// "START,END" in seconds; either may be left out.
static bool parse_seconds(struct cy_text text, struct cy_time_range *ret)
{
	*ret = (struct cy_time_range){ 0, UINT64_MAX };
	if (text.start[0] != ',' && !take_fixed_point(&text, &ret->first))
		return false;
	if (cy_text_take_prefix(&text, ",") && text.length && !take_fixed_point(&text, &ret->last))
		return false;
	return !text.length && ret->first <= ret->last;
}

static bool take_percentage(struct cy_text *rest, double *ret)
{
	uint64_t scaled;
	if (!take_fixed_point(rest, &scaled) || !cy_text_take_prefix(rest, "%"))
		return false;
	*ret = (double)scaled / (double)ns_per_second / 100;
	return true;
}

// "10%-30%", "10%/2" for the second tenth, or "10%" for the first.
static bool parse_shares(struct cy_text text, struct cy_time_range whole, struct cy_time_range *ret)
{
	double from, to;
	uint64_t slice = 1;
	if (!take_percentage(&text, &from))
		return false;
	if (cy_text_take_prefix(&text, "-")) {
		if (!take_percentage(&text, &to))
			return false;
	} else {
		if (cy_text_take_prefix(&text, "/") &&
		    !(cy_text_take_decimal(&text, &slice) && slice))
			return false;
		to = from * (double)slice;
		from = to - from;
	}
	if (text.length || from >= to || to > 1.000001)
		return false;
	double span = (double)(whole.last - whole.first);
	ret->first = whole.first + (uint64_t)(from * span);
	ret->last = to >= 1 ? whole.last : whole.first + (uint64_t)(to * span) - 1;
	return true;
}

static struct cy_error *parse_times(struct cy_filter *filter, const char *text,
				    const struct cy_header *header)
{
	bool in_shares = strchr(text, '%');
	struct cy_cursor section = header->features[CY_FEATURE_SAMPLE_TIME];
	struct cy_time_range whole, range;
	whole.first = cy_cursor_u64(&section);
	whole.last = cy_cursor_u64(&section);
	if (in_shares && whole.first >= whole.last)
		return cy_error_advise(
			cy_error_new(
				"--time: the recording does not say when its samples start and end"),
			"give the times in seconds, as START,END");
	struct cy_text rest = cy_text_of(text);
	for (struct cy_text item; cy_text_take_item(&rest, in_shares ? ',' : ' ', &item);) {
		if (in_shares ? !parse_shares(item, whole, &range) : !parse_seconds(item, &range))
			return cy_error_advise(
				cy_error_usage("--time: '%.*s' is not a range of time",
					       CY_TEXT_ARGS(item)),
				"write START,END in seconds, or shares such as 10%%-30%% or 10%%/2");
		CY_TRY_ALLOC(cy_time_range_vec_push(&filter->times, range));
	}
	return NULL;
}

static struct cy_error *parse_cpus(struct cy_filter *filter, const char *text,
				   const struct cy_header *header)
{
	CY_TRY(cy_parse_cpu_list(cy_text_of(text), &filter->cpus));
	CY_FOR_EACH(event, &header->events)
		if ((*event)->attr.sample_type & PERF_SAMPLE_CPU)
			return NULL;
	return cy_error_advise(
		cy_error_new(
			"--cpu: the recording's samples do not say on which CPU they were taken"),
		"record with -a or -C");
}

static bool restricts(const struct cy_filter_options *options)
{
	return options->only_resolved || options->comms || options->objects || options->symbols ||
	       options->pids || options->tids || options->cpus || options->times;
}

// An empty list is more likely an unset variable than a wish to see everything.
static struct cy_error *refuse_empty_lists(const struct cy_filter_options *options)
{
	const char *const lists[][2] = {
		{ "comms", options->comms },	 { "dsos", options->objects },
		{ "symbols", options->symbols }, { "pid", options->pids },
		{ "tid", options->tids },	 { "cpu", options->cpus },
		{ "time", options->times },
	};
	for (size_t i = 0; i < CY_COUNT(lists); i++)
		if (lists[i][1] && !lists[i][1][strspn(lists[i][1], ", \t")])
			return cy_error_usage("--%s: the list is empty", lists[i][0]);
	return NULL;
}

struct cy_error *cy_filter_init(struct cy_filter *filter, const struct cy_filter_options *options,
				const struct cy_header *header)
{
	*filter = (struct cy_filter){ .only_resolved = options->only_resolved,
				      .in_use = restricts(options) };
	CY_TRY(refuse_empty_lists(options));
	CY_TRY(parse_names(filter, options->comms, &filter->comms));
	CY_TRY(parse_names(filter, options->objects, &filter->objects));
	CY_TRY(parse_names(filter, options->symbols, &filter->symbols));
	CY_TRY(parse_ids("--pid", options->pids, &filter->pids));
	CY_TRY(parse_ids("--tid", options->tids, &filter->tids));
	if (options->cpus)
		CY_TRY(parse_cpus(filter, options->cpus, header));
	return options->times ? parse_times(filter, options->times, header) : NULL;
}

void cy_filter_deinit(struct cy_filter *filter)
{
	cy_time_range_vec_deinit(&filter->times);
	cy_int_vec_deinit(&filter->cpus);
	cy_text_map_deinit(&filter->comms);
	cy_text_map_deinit(&filter->objects);
	cy_text_map_deinit(&filter->symbols);
	cy_u64_map_deinit(&filter->pids);
	cy_u64_map_deinit(&filter->tids);
	cy_arena_deinit(&filter->arena);
}

static bool covers_time(const struct cy_filter *filter, uint64_t time)
{
	CY_FOR_EACH(range, &filter->times)
		if (time >= range->first && time <= range->last)
			return true;
	return !filter->times.count || !time;
}

bool cy_filter_covers(const struct cy_filter *filter, const struct cy_sample *sample)
{
	return covers_time(filter, sample->time) &&
	       (!filter->cpus.count || cy_ints_contain(&filter->cpus, sample->cpu));
}

static bool allows_id(const struct cy_u64_map *ids, int32_t id)
{
	return !ids->count || cy_u64_map_find(ids, (uint64_t)id);
}

static bool allows_name(const struct cy_text_map *names, struct cy_text name)
{
	return !names->count || cy_text_map_find(names, name);
}

static bool allows_place(const struct cy_filter *filter, const struct cy_place *place)
{
	const struct cy_object *object = place->map ? place->map->object : NULL;
	struct cy_text unknown = cy_text_of("[unknown]");
	return (allows_name(&filter->objects, object ? object->name : unknown) ||
		(object && allows_name(&filter->objects, object->path))) &&
	       allows_name(&filter->symbols, place->function ? place->function->name : unknown);
}

enum cy_verdict cy_filter_judge_fully(const struct cy_filter *filter, const struct cy_hit *hit,
				      const struct cy_place *leaf)
{
	if (!cy_filter_covers(filter, &hit->sample) || (filter->only_resolved && !leaf->function))
		return CY_DROP;
	bool shown = allows_id(&filter->pids, hit->thread->pid) &&
		     allows_id(&filter->tids, hit->thread->tid) &&
		     allows_name(&filter->comms, hit->thread->name) && allows_place(filter, leaf);
	return shown ? CY_KEEP : CY_HIDE;
}
