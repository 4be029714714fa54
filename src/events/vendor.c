#include "events/vendor.h"

#include <errno.h>
#include <fcntl.h>

#include "events/vendor_entries.h"

struct group {
	const char *name, *description;
};

CY_DEFINE_VEC(group_vec, struct group);
CY_DEFINE_VEC(latency_vec, struct cy_vendor_latency);
CY_DEFINE_VEC(json_vec, struct cy_vendor_json);

struct cy_vendor_list {
	struct cy_arena arena;
	struct cy_vendor_source_vec sources;
	unsigned loaded; // of enum cy_vendor_content
	// Once a file has failed, what was read is incomplete, and every later question fails too.
	const char *failure;
	struct json_vec standards;
	struct cy_vendor_event_vec core, uncore;
	struct cy_vendor_matrix matrix;
	struct cy_vendor_metric_vec metrics;
	struct group_vec groups;
	struct latency_vec latencies;
};

typedef void entry_reader(struct cy_vendor_list *list, const struct cy_vendor_source *source,
			  struct cy_vendor_entry *entry);

static struct cy_error *load(struct cy_vendor_list *list, enum cy_vendor_content content);

const char *cy_vendor_data_folder(struct cy_arena *arena)
{
	const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
	if (data && data[0] == '/')
		return cy_arena_printf(arena, "%s/cyclops/events", data);
	return home && *home ? cy_arena_printf(arena, "%s/.local/share/cyclops/events", home)
			     : NULL;
}

struct cy_error *cy_vendor_list_create(const char *folder, const struct cy_cpu_id *cpu,
				       struct cy_vendor_list **ret)
{
	*ret = NULL;
	CY_AUTO(cy_vendor_list) *list = calloc(1, sizeof(*list));
	CY_TRY_ALLOC(list);
	const char *chosen = getenv("CYCLOPS_EVENTS");
	if (!folder && chosen && *chosen) {
		CY_AUTO_CLOSE int fd = open(chosen, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (fd < 0)
			return cy_error_advise(
				cy_error_system(errno, "cannot use CYCLOPS_EVENTS, %s", chosen),
				"set it to a folder of event lists, or unset it");
		folder = chosen;
	}
	if (!folder) {
		// After su or setpriv, the home folder is often another user's and out of reach.
		folder = cy_vendor_data_folder(&list->arena);
		if (!folder || access(folder, F_OK) != 0)
			return NULL;
	}
	CY_TRY(cy_vendor_map_find(&list->arena, folder, cpu, &list->sources));
	if (list->sources.count)
		*ret = CY_STEAL(list);
	return NULL;
}

void cy_vendor_list_destroy(struct cy_vendor_list *list)
{
	if (!list)
		return;
	CY_FOR_EACH(standard, &list->standards)
		cy_vendor_json_deinit(standard);
	json_vec_deinit(&list->standards);
	cy_vendor_source_vec_deinit(&list->sources);
	cy_vendor_event_vec_deinit(&list->core);
	cy_vendor_event_vec_deinit(&list->uncore);
	cy_vendor_offcore_vec_deinit(&list->matrix.requests);
	cy_vendor_offcore_vec_deinit(&list->matrix.responses);
	cy_vendor_metric_vec_deinit(&list->metrics);
	group_vec_deinit(&list->groups);
	latency_vec_deinit(&list->latencies);
	cy_arena_deinit(&list->arena);
	free(list);
}

static const char *name_of(struct json_object *object)
{
	return json_object_get_string(cy_vendor_json_member(object, "EventName")
					      ?: cy_vendor_json_member(object, "MetricName"));
}

// An entry of Arm's takes the fields that it lacks from the architecture's entry of that name.
static void inherit(struct cy_vendor_list *list, struct cy_vendor_entry *entry)
{
	struct cy_text wanted = cy_entry_text(entry, "ArchStdEvent");
	if (!wanted.length)
		return;
	cy_entry_fail(entry, load(list, CY_VENDOR_HOLDS_STANDARD));
	CY_FOR_EACH(standard, &list->standards) {
		if (!json_object_is_type(standard->root, json_type_array))
			continue;
		for (size_t i = 0; i < json_object_array_length(standard->root); i++) {
			struct json_object *object = json_object_array_get_idx(standard->root, i);
			if (cy_text_is_nocase(wanted, name_of(object) ?: "")) {
				cy_entry_add(entry, object);
				return;
			}
		}
	}
	cy_entry_fail(entry, cy_error_new("the architecture has no standard event %.*s",
					  CY_TEXT_ARGS(wanted)));
}

// Linux's files are arrays; Intel's have theirs under a key.
static struct cy_error *read_entries(struct cy_vendor_list *list,
				     const struct cy_vendor_source *source,
				     struct json_object *root, const char *key, entry_reader *read)
{
	struct json_object *array = cy_vendor_json_member(root, key) ?: root;
	if (!json_object_is_type(array, json_type_array))
		return cy_error_new("%s has no array of %s", source->path, key);
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		struct json_object *object = json_object_array_get_idx(array, i);
		struct cy_vendor_entry entry = { .arena = &list->arena };
		cy_entry_add(&entry, object);
		inherit(list, &entry);
		read(list, source, &entry);
		if (!entry.error)
			continue;
		const char *name = name_of(object);
		return name ? cy_error_wrap(entry.error, "%s: entry %zu, %s", source->path, i + 1,
					    name)
			    : cy_error_wrap(entry.error, "%s: entry %zu", source->path, i + 1);
	}
	return NULL;
}

static void add_event(struct cy_vendor_list *list, const struct cy_vendor_source *source,
		      struct cy_vendor_entry *entry)
{
	struct cy_vendor_event event;
	if (!cy_vendor_read_event(entry, source, &event))
		return;
	const struct cy_vendor_event *kept = cy_arena_copy(&list->arena, &event, sizeof(event));
	if (!kept || !cy_vendor_event_vec_push(event.is_core ? &list->core : &list->uncore, kept))
		cy_entry_fail(entry, &cy_error_no_memory);
}

static void add_metric(struct cy_vendor_list *list, const struct cy_vendor_source *source,
		       struct cy_vendor_entry *entry)
{
	struct cy_vendor_metric metric;
	if (cy_vendor_read_metric(entry, source, &metric) &&
	    !cy_vendor_metric_vec_push(&list->metrics, metric))
		cy_entry_fail(entry, &cy_error_no_memory);
}

static void add_offcore_part(struct cy_vendor_list *list, const struct cy_vendor_source *source,
			     struct cy_vendor_entry *entry)
{
	const char *request = cy_entry_string(entry, "MATRIX_REQUEST");
	struct cy_vendor_offcore_part part = {
		.name = request ?: cy_entry_string(entry, "MATRIX_RESPONSE"),
		.description = cy_entry_string(entry, "DESCRIPTION"),
		.mask = cy_entry_number(entry, "MATRIX_VALUE") << (request ? 0 : 16),
	};
	uint64_t registers[2];
	for (unsigned i = cy_entry_numbers(entry, "MATRIX_REGISTER", registers, 2); i--;)
		part.registers |= registers[i] ? 2U : 1U;
	if (!part.name)
		cy_entry_fail(entry, cy_error_new("expected MATRIX_REQUEST or MATRIX_RESPONSE"));
	else if (!cy_vendor_offcore_vec_push(
			 request ? &list->matrix.requests : &list->matrix.responses, part))
		cy_entry_fail(entry, &cy_error_no_memory);
}

static struct cy_error *read_groups(struct cy_vendor_list *list, const char *path,
				    struct json_object *root)
{
	if (!json_object_is_type(root, json_type_object))
		return cy_error_new("%s should hold an object", path);
	struct json_object_iter member;
	json_object_object_foreachC(root, member)
	{
		struct group group = {
			cy_arena_strdup(&list->arena, member.key),
			cy_arena_strdup(&list->arena, json_object_get_string(member.val) ?: ""),
		};
		CY_TRY_ALLOC(group.name && group.description &&
			     group_vec_push(&list->groups, group));
	}
	return NULL;
}

static struct cy_error *read_latencies(struct cy_vendor_list *list, const char *path,
				       struct json_object *root)
{
	struct json_object *data = cy_vendor_json_member(root, "Data");
	if (!json_object_is_type(data, json_type_object))
		return cy_error_new("%s has no object of Data", path);
	struct json_object_iter member;
	json_object_object_foreachC(data, member)
	{
		struct cy_vendor_entry entry = { .arena = &list->arena };
		cy_entry_add(&entry, member.val);
		struct cy_vendor_latency latency = {
			.event = cy_arena_strdup(&list->arena, member.key),
			.min = cy_entry_real(&entry, "MIN", 0, NULL),
			.mean = cy_entry_real(&entry, "MEAN", 0, NULL),
			.max = cy_entry_real(&entry, "MAX", 0, NULL),
		};
		if (entry.error)
			return cy_error_wrap(entry.error, "%s: %s", path, member.key);
		CY_TRY_ALLOC(latency.event && latency_vec_push(&list->latencies, latency));
	}
	return NULL;
}

static struct cy_error *read_source(struct cy_vendor_list *list,
				    const struct cy_vendor_source *source,
				    enum cy_vendor_content content)
{
	// Few files of events have metrics too, and a search is far quicker than parsing.
	bool unlikely = content == CY_VENDOR_HOLDS_METRICS && source->holds != content;
	CY_SCOPED(cy_vendor_json) json;
	CY_TRY(cy_vendor_json_init(&json, source->path, unlikely ? "\"Metric" : NULL));
	if (!json.root)
		return NULL;
	switch (content) {
	case CY_VENDOR_HOLDS_CORE:
	case CY_VENDOR_HOLDS_UNCORE:
		return read_entries(list, source, json.root, "Events", add_event);
	case CY_VENDOR_HOLDS_MATRIX:
		return read_entries(list, source, json.root, "Events", add_offcore_part);
	case CY_VENDOR_HOLDS_METRICS:
		return read_entries(list, source, json.root, "Metrics", add_metric);
	case CY_VENDOR_HOLDS_GROUPS:
		return read_groups(list, source->path, json.root);
	case CY_VENDOR_HOLDS_LATENCIES:
		return read_latencies(list, source->path, json.root);
	case CY_VENDOR_HOLDS_STANDARD:
		CY_TRY_ALLOC(json_vec_push(&list->standards, json));
		json.root = NULL;
	}
	return NULL;
}

// Instructions are counted by the first fixed counter, which some old lists call 1.
static void renumber_fixed_counters(struct cy_vendor_event_vec *events)
{
	bool from_one = false;
	CY_FOR_EACH(event, events)
		from_one |= (*event)->counters.fixed == CY_BIT(1) &&
			    strcasecmp((*event)->name, "INST_RETIRED.ANY") == 0;
	for (size_t i = 0; from_one && i < events->count; i++) {
		struct cy_vendor_event *event = (struct cy_vendor_event *)events->items[i];
		event->counters.fixed >>= 1;
		event->counters_smt_off.fixed >>= 1;
	}
}

static struct cy_error *load(struct cy_vendor_list *list, enum cy_vendor_content content)
{
	if (list->failure)
		return cy_error_new("%s", list->failure);
	if (list->loaded & content)
		return NULL;
	list->loaded |= content;
	CY_FOR_EACH(source, &list->sources) {
		struct cy_error *err =
			source->holds & content ? read_source(list, source, content) : NULL;
		if (err) {
			list->failure =
				cy_arena_strdup(&list->arena, err->message) ?: "out of memory";
			return err;
		}
	}
	if (content == CY_VENDOR_HOLDS_CORE)
		renumber_fixed_counters(&list->core);
	return NULL;
}

struct cy_error *cy_vendor_events(struct cy_vendor_list *list, enum cy_vendor_scope scope,
				  const struct cy_vendor_event_vec **ret)
{
	static const struct cy_vendor_event_vec none;
	*ret = &none;
	if (!list)
		return NULL;
	// AMD's uncore events lie among its core events.
	CY_TRY(load(list, CY_VENDOR_HOLDS_CORE));
	if (scope == CY_VENDOR_UNCORE)
		CY_TRY(load(list, CY_VENDOR_HOLDS_UNCORE));
	*ret = scope == CY_VENDOR_CORE ? &list->core : &list->uncore;
	return NULL;
}

static bool is_named(const struct cy_vendor_event *event, struct cy_text name)
{
	static const char numbered[] = "OFFCORE_RESPONSE_0";
	const size_t stem = strlen("OFFCORE_RESPONSE");
	if (cy_text_is_nocase(name, event->name))
		return true;
	return event->is_offcore && name.length > stem &&
	       strncasecmp(name.start, numbered, stem) == 0 &&
	       strncasecmp(event->name, numbered, strlen(numbered)) == 0 &&
	       cy_text_is_nocase((struct cy_text){ name.start + stem, name.length - stem },
				 event->name + strlen(numbered));
}

static struct cy_error *append_named(const struct cy_vendor_event_vec *events, struct cy_text name,
				     struct cy_vendor_event_vec *found)
{
	size_t first = found->count;
	CY_FOR_EACH(event, events) {
		bool is_new = is_named(*event, name);
		for (size_t i = first; is_new && i < found->count; i++)
			is_new = strcmp(found->items[i]->pmu, (*event)->pmu) != 0;
		CY_TRY_ALLOC(!is_new || cy_vendor_event_vec_push(found, *event));
	}
	return NULL;
}

struct cy_error *cy_vendor_find_all(struct cy_vendor_list *list, struct cy_text name,
				    struct cy_vendor_event_vec *found)
{
	size_t before = found->count;
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, CY_VENDOR_CORE, &events));
	CY_TRY(append_named(events, name, found));
	if (found->count > before)
		return NULL;
	CY_TRY(cy_vendor_events(list, CY_VENDOR_UNCORE, &events));
	return append_named(events, name, found);
}

bool cy_vendor_event_is_on(const struct cy_vendor_event *event, const char *pmu, bool is_core)
{
	if (event->is_core || is_core)
		return event->is_core && is_core &&
		       (strcmp(event->pmu, "cpu") == 0 || strcmp(event->pmu, pmu) == 0);
	// Only Intel's drivers put "uncore_" in front, and each box has a number after the name.
	const char *unit = event->pmu;
	if (cy_starts_with(unit, "uncore_") && !cy_starts_with(pmu, "uncore_"))
		unit += strlen("uncore_");
	if (!cy_starts_with(pmu, unit))
		return false;
	const char *number = pmu + strlen(unit);
	return !number[strspn(number, "_0123456789")];
}

struct cy_error *cy_vendor_find(struct cy_vendor_list *list, const char *pmu, bool is_core,
				struct cy_text name, const struct cy_vendor_event **ret)
{
	*ret = NULL;
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, is_core ? CY_VENDOR_CORE : CY_VENDOR_UNCORE, &events));
	for (size_t i = 0; i < events->count && !*ret; i++)
		if (is_named(events->items[i], name) &&
		    cy_vendor_event_is_on(events->items[i], pmu, is_core))
			*ret = events->items[i];
	return NULL;
}

struct cy_error *cy_vendor_matrix(struct cy_vendor_list *list, const struct cy_vendor_matrix **ret)
{
	static const struct cy_vendor_matrix none;
	*ret = list ? &list->matrix : &none;
	return list ? load(list, CY_VENDOR_HOLDS_MATRIX) : NULL;
}

struct cy_error *cy_vendor_metrics(struct cy_vendor_list *list,
				   const struct cy_vendor_metric_vec **ret)
{
	static const struct cy_vendor_metric_vec none;
	*ret = list ? &list->metrics : &none;
	return list ? load(list, CY_VENDOR_HOLDS_METRICS) : NULL;
}

struct cy_error *cy_vendor_describe_group(struct cy_vendor_list *list, struct cy_text group,
					  const char **ret)
{
	*ret = NULL;
	if (!list)
		return NULL;
	CY_TRY(load(list, CY_VENDOR_HOLDS_GROUPS));
	CY_FOR_EACH(known, &list->groups)
		if (cy_text_is_nocase(group, known->name))
			*ret = known->description;
	return NULL;
}

struct cy_error *cy_vendor_retire_latency(struct cy_vendor_list *list, struct cy_text event,
					  const struct cy_vendor_latency **ret)
{
	*ret = NULL;
	if (!list)
		return NULL;
	CY_TRY(load(list, CY_VENDOR_HOLDS_LATENCIES));
	CY_FOR_EACH(latency, &list->latencies)
		if (cy_text_is_nocase(event, latency->event))
			*ret = latency;
	return NULL;
}
