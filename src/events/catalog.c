#include "events/catalog.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "base/file.h"
#include "base/shortage.h"
#include "events/generic.h"
#include "events/libpfm.h"
#include "events/tracepoints.h"
#include "events/vendor.h"
#include "machine/models.h"

static const char pmu_event[] = "Kernel PMU event";

static const struct {
	const char *name, *brief, *scale_unit;
} descriptions[] = {
	{ "cycles", "Core cycles, at whatever frequency the core runs" },
	{ "instructions", "Instructions retired" },
	{ "cache-references", "Cache accesses, usually of the last level" },
	{ "cache-misses", "Cache misses, usually of the last level" },
	{ "branches", "Branch instructions retired" },
	{ "branch-misses", "Branches that were mispredicted" },
	{ "bus-cycles", "Cycles of the bus clock" },
	{ "stalled-cycles-frontend", "Cycles in which no instruction was issued" },
	{ "stalled-cycles-backend", "Cycles in which no instruction could retire" },
	{ "ref-cycles", "Core cycles at a constant reference frequency" },
	{ "cpu-clock", "Time by each CPU's own timer", "1E-06msec" },
	{ "task-clock", "Time that the task spent on a CPU", "1E-06msec" },
	{ "page-faults", "Page faults, minor and major" },
	{ "context-switches", "Switches from one task to another" },
	{ "cpu-migrations", "Moves of a task to another CPU" },
	{ "minor-faults", "Page faults that needed no I/O" },
	{ "major-faults", "Page faults that waited for I/O" },
	{ "alignment-faults", "Unaligned accesses that the kernel had to complete" },
	{ "emulation-faults", "Instructions that the kernel had to emulate" },
	{ "dummy", "Counts nothing; carries records about tasks and mappings" },
	{ "bpf-output", "Carries what BPF programs write" },
	{ "cgroup-switches", "Switches to a task of another cgroup" },
};

static const struct cy_catalog_event fixed_entries[] = {
#define TOOL(name)                                                                     \
	CY_CATEGORY_SOFTWARE, name, .pmu = "tool", .topic = "tool", .type = pmu_event, \
		.encoding = "tool/" name "/"
	{ TOOL("duration_time"), .brief = "Wall-clock time, in nanoseconds" },
	{ TOOL("user_time"), .brief = "CPU time in user mode, in nanoseconds" },
	{ TOOL("system_time"), .brief = "CPU time in the kernel, in nanoseconds" },
#undef TOOL
	{ CY_CATEGORY_SYNTAX, "rNNN", .type = "Raw event descriptor" },
	{ CY_CATEGORY_SYNTAX, "mem:<addr>[/len][:access]", .type = "Hardware breakpoint" },
};

struct gathering {
	struct cy_catalog *catalog;
	struct cy_arena *arena;
	struct cy_event_context *context;
	const struct cy_catalog_query *query;
	struct cy_pmu_vec *pmus;
	const struct cy_pmu *core; // the first, or null
	struct cy_error *error;	   // of a visit that cannot return one
};

bool cy_catalog_searches(const struct cy_catalog_query *query, enum cy_category category)
{
	return query->categories & category || !query->categories || query->patterns.count;
}

bool cy_catalog_wants(const struct cy_catalog_query *query, enum cy_category category,
		      const char *name)
{
	if (query->categories & category || (!query->categories && !query->patterns.count))
		return true;
	CY_FOR_EACH(pattern, &query->patterns) {
		char glob[1024];
		if (name && (size_t)snprintf(glob, sizeof(glob), "*%s*", *pattern) < sizeof(glob) &&
		    fnmatch(glob, name, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

static bool is_wanted(const struct cy_catalog_query *query, const struct cy_catalog_event *event)
{
	if (event->deprecated && !query->deprecated)
		return false;
	if (query->pmu &&
	    !(event->pmu && cy_pmu_is_called(&(struct cy_pmu){ event->pmu }, query->pmu)))
		return false;
	return cy_catalog_wants(query, event->category, event->name) ||
	       cy_catalog_wants(query, event->category, event->alias) ||
	       cy_catalog_wants(query, event->category, event->topic);
}

static struct cy_error *add(struct gathering *gathering, struct cy_catalog_event event)
{
	CY_TRY_ALLOC(event.name);
	CY_TRY_ALLOC(!is_wanted(gathering->query, &event) ||
		     cy_catalog_event_vec_push(&gathering->catalog->events, event));
	return NULL;
}

static struct cy_error *add_generic(struct gathering *gathering, const char *name)
{
	struct cy_event_code code, other;
	if (!cy_generic_event_find(cy_text_of(name), &code))
		return NULL;
	struct cy_catalog_event event = { .name = cy_arena_strdup(gathering->arena, name) };
	for (size_t i = 0; i < CY_COUNT(descriptions); i++)
		if (cy_generic_event_find(cy_text_of(descriptions[i].name), &other) &&
		    other.type == code.type && other.config == code.config) {
			event.brief = descriptions[i].brief;
			event.scale_unit = descriptions[i].scale_unit;
			event.alias = strcmp(name, descriptions[i].name) != 0 ? descriptions[i].name
									      : NULL;
		}
	if (code.type == PERF_TYPE_SOFTWARE) {
		event.category = CY_CATEGORY_SOFTWARE;
		event.pmu = event.topic = "software";
		event.type = pmu_event;
		CY_TRY_ALLOC(event.encoding =
				     cy_arena_printf(gathering->arena,
						     "software/config=%" PRIu64 "/", code.config));
	} else if (gathering->core) {
		bool is_cache = code.type == PERF_TYPE_HW_CACHE;
		event.category = is_cache ? CY_CATEGORY_CACHE : CY_CATEGORY_HARDWARE;
		event.pmu = gathering->core->name;
		event.type = is_cache ? "Hardware cache event" : "Hardware event";
	} else {
		return NULL;
	}
	return add(gathering, event);
}

static void visit_generic(void *context, const char *name)
{
	struct gathering *gathering = context;
	if (!gathering->error)
		gathering->error = add_generic(gathering, name);
}

static struct cy_error *add_with_terms(struct gathering *gathering, struct cy_catalog_event event,
				       const char *terms, double scale, const char *unit)
{
	CY_TRY_ALLOC(event.encoding =
			     cy_arena_printf(gathering->arena, "%s/%s/", event.pmu, terms));
	if (unit)
		CY_TRY_ALLOC(event.scale_unit =
				     cy_arena_printf(gathering->arena, "%G%s", scale, unit));
	event.category = CY_CATEGORY_PMU;
	event.type = pmu_event;
	return add(gathering, event);
}

static struct cy_error *add_sysfs_events(struct gathering *gathering, const struct cy_pmu *pmu)
{
	CY_SCOPED(cy_pmu_event_vec) events = { 0 };
	CY_TRY(cy_pmu_list_events(pmu, &events));
	CY_FOR_EACH(named, &events) {
		struct cy_catalog_event event = {
			.name = cy_arena_printf(gathering->arena, "%s/%s/", pmu->name, named->name),
			.pmu = pmu->name,
		};
		CY_TRY(add_with_terms(gathering, event, named->terms, named->scale, named->unit));
	}
	return NULL;
}

// "cpu/event=0..0xff,edge,../modifier"
static struct cy_error *add_syntax(struct gathering *gathering, struct cy_pmu *pmu)
{
	struct cy_pmu_terms terms = cy_pmu_terms(pmu);
	if (!terms.count)
		return NULL;
	CY_SCOPED(cy_out) text;
	cy_out_init_memory(&text);
	cy_out_string(&text, pmu->name);
	CY_FOR_EACH(term, &terms) {
		cy_out_printf(&text, "%c%s", term == terms.items ? '/' : ',', term->name);
		unsigned width = (unsigned)__builtin_popcountll(term->bits);
		if (width > 1)
			cy_out_printf(&text, "=0..0x%" PRIx64, cy_bits(UINT64_MAX, 0, width));
	}
	cy_out_string(&text, "/modifier");
	CY_TRY(cy_out_flush(&text));
	const char *name = cy_arena_strdup(gathering->arena, cy_out_contents(&text).start);
	return add(gathering,
		   (struct cy_catalog_event){ CY_CATEGORY_SYNTAX, name, .pmu = pmu->name,
					      .type = "Raw event descriptor", .encoding = name });
}

static struct cy_error *add_vendor_events(struct gathering *gathering, struct cy_vendor_list *list,
					  enum cy_vendor_scope scope)
{
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, scope, &events));
	for (size_t i = 0; i < events->count; i++) {
		const struct cy_vendor_event *listed = events->items[i];
		bool on_only_core = gathering->core && strcmp(listed->pmu, "cpu") == 0;
		struct cy_catalog_event event = {
			.name = listed->name,
			.pmu = on_only_core ? gathering->core->name : listed->pmu,
			.topic = listed->topic
					 ?: listed->is_core ? "core"
							    : "uncore",
			.brief = listed->brief,
			.description = listed->description,
			.errata = listed->errata,
			.deprecated = listed->deprecated,
			.precise = listed->precise,
		};
		CY_TRY(add_with_terms(gathering, event, listed->terms, listed->scale,
				      listed->unit));
	}
	return NULL;
}

static struct cy_error *visit_libpfm(void *context, const struct cy_libpfm_event *named)
{
	struct gathering *gathering = context;
	struct cy_catalog_event event = {
		.category = CY_CATEGORY_LIBPFM,
		.name = cy_arena_strdup(gathering->arena, named->name),
		.pmu = gathering->core ? gathering->core->name : "cpu",
		.topic = "libpfm4",
		.type = "PFM event",
		.brief = named->description,
		.precise = named->precise,
	};
	CY_TRY_ALLOC(event.encoding = cy_arena_printf(
			     gathering->arena, "%s/config=0x%" PRIx64 ",config1=0x%" PRIx64 "/",
			     event.pmu, named->encoding.config, named->encoding.config1));
	return add(gathering, event);
}

// libpfm4 stands in for a missing list. Beside one, it is shown only to those who ask.
static struct cy_error *add_listed_events(struct gathering *gathering)
{
	const struct cy_catalog_query *query = gathering->query;
	bool with_libpfm = query->categories & CY_CATEGORY_LIBPFM;
	if (cy_catalog_searches(query, CY_CATEGORY_PMU)) {
		struct cy_vendor_list *list;
		CY_TRY(cy_event_context_vendor_list(gathering->context, &list));
		CY_TRY(add_vendor_events(gathering, list, CY_VENDOR_CORE));
		if (!query->pmu || !cy_starts_with(query->pmu, "cpu"))
			CY_TRY(add_vendor_events(gathering, list, CY_VENDOR_UNCORE));
		with_libpfm |= !list && gathering->core;
	}
	if (!with_libpfm)
		return NULL;
	const struct cy_cpu_id *id;
	CY_TRY(cy_event_context_cpu_id(gathering->context, &id));
	const char *table = cy_model_find(id)->libpfm;
	if (!table && gathering->context->cpu)
		return NULL; // what libpfm4 finds here says nothing about another CPU
	return cy_libpfm_visit(table, visit_libpfm, gathering);
}

static struct cy_error *describe_tracepoint(struct cy_arena *arena, struct cy_catalog_event *event)
{
	const char *tracefs;
	CY_TRY(cy_tracefs(&tracefs));
	int length = (int)strcspn(event->name, ":");
	const char *path = cy_arena_printf(arena, "%s/events/%.*s/%s", tracefs, length, event->name,
					   event->name + length + 1);
	CY_TRY_ALLOC(path);
	event->description = cy_read_setting(arena, "%s/format", path);
	int64_t id;
	if (cy_read_integer(&id, "%s/id", path))
		CY_TRY_ALLOC(event->encoding = cy_arena_printf(
				     arena, "tracepoint/config=0x%" PRIx64 "/", (uint64_t)id));
	return NULL;
}

static struct cy_error *add_tracepoints(struct gathering *gathering)
{
	const struct cy_catalog_query *query = gathering->query;
	bool asked = query->categories & CY_CATEGORY_TRACEPOINT;
	if (!asked && (!cy_catalog_searches(query, CY_CATEGORY_TRACEPOINT) ||
		       cy_event_context_is_foreign(gathering->context)))
		return NULL;
	CY_SCOPED(cy_string_vec) names = { 0 };
	struct cy_error *err = cy_list_tracepoints(gathering->arena, "*", "*", &names);
	if (err && asked)
		return err;
	if (err)
		cy_warn(gathering->context->warnings, "tracepoints are left out: %s", err->message);
	CY_TRY(cy_only_shortage(err));
	CY_FOR_EACH(name, &names) {
		struct cy_catalog_event event = { CY_CATEGORY_TRACEPOINT, *name,
						  .pmu = "tracepoint", .type = "Tracepoint event" };
		if (query->tracepoint_formats && is_wanted(query, &event))
			CY_TRY(describe_tracepoint(gathering->arena, &event));
		CY_TRY(add(gathering, event));
	}
	return NULL;
}

static int compare_events(const void *left, const void *right)
{
	const struct cy_catalog_event *a = left, *b = right;
	return CY_COMPARE(a->category, b->category)	    ?:
		       strcmp(a->topic ?: "", b->topic ?: "") ?:
		       strcasecmp(a->name, b->name)	    ?:
							      strcmp(a->pmu ?: "", b->pmu ?: "");
}

struct cy_error *cy_catalog_add_events(struct cy_catalog *catalog, struct cy_event_context *context,
				       const struct cy_catalog_query *query)
{
	struct gathering gathering = { catalog, &catalog->arena, context, query };
	CY_TRY(cy_event_context_pmus(context, &gathering.pmus));
	if (gathering.pmus->count && gathering.pmus->items[0].is_core)
		gathering.core = &gathering.pmus->items[0];

	cy_generic_events_visit(visit_generic, &gathering);
	CY_TRY(gathering.error);
	for (size_t i = 0; i < CY_COUNT(fixed_entries); i++)
		CY_TRY(add(&gathering, fixed_entries[i]));
	CY_FOR_EACH(pmu, gathering.pmus) {
		if (cy_catalog_searches(query, CY_CATEGORY_PMU))
			CY_TRY(add_sysfs_events(&gathering, pmu));
		if (cy_catalog_searches(query, CY_CATEGORY_SYNTAX))
			CY_TRY(add_syntax(&gathering, pmu));
	}
	CY_TRY(add_listed_events(&gathering));
	CY_TRY(add_tracepoints(&gathering));
	cy_catalog_event_vec_sort(&catalog->events, compare_events);
	return cy_pmus_check_memory(gathering.pmus);
}

void cy_catalog_deinit(struct cy_catalog *catalog)
{
	cy_catalog_event_vec_deinit(&catalog->events);
	cy_catalog_metric_vec_deinit(&catalog->metrics);
	cy_arena_deinit(&catalog->arena);
}
