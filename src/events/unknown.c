#include "events/unknown.h"

#include "events/generic.h"
#include "events/libpfm.h"
#include "events/syntax.h"
#include "events/tracepoints.h"
#include "events/vendor.h"

struct search {
	struct cy_event_context *context;
	struct cy_suggestion near;
	const char *longer; // the first name that starts with the word and a dot
	struct cy_arena arena;
};

static void search_deinit(struct search *search)
{
	cy_arena_deinit(&search->arena);
}

// The name need not last.
static void offer(void *context, const char *name)
{
	struct search *search = context;
	struct cy_text word = search->near.word;
	cy_suggestion_offer(&search->near, name);
	if (search->near.best == name)
		search->near.best = cy_arena_strdup(&search->arena, name);
	if (!search->longer && strncasecmp(name, word.start, word.length) == 0 &&
	    name[word.length] == '.')
		search->longer = cy_arena_strdup(&search->arena, name);
}

static struct cy_error *offer_from_libpfm(void *search, const struct cy_libpfm_event *event)
{
	offer(search, event->name);
	return NULL;
}

static struct cy_error *offer_from_sysfs(struct search *search, const struct cy_pmu *pmu)
{
	CY_SCOPED(cy_pmu_event_vec) events = { 0 };
	CY_TRY(cy_pmu_list_events(pmu, &events));
	CY_FOR_EACH(event, &events)
		offer(search, event->name);
	return NULL;
}

static struct cy_error *offer_from_list(struct search *search, enum cy_vendor_scope scope,
					const struct cy_pmu *pmu)
{
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(search->context, &list));
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, scope, &events));
	CY_FOR_EACH(event, events)
		if (!pmu || cy_vendor_event_is_on(*event, pmu->name, pmu->is_core))
			offer(search, (*event)->name);
	return NULL;
}

static struct cy_error *offer_events(struct search *search, const struct cy_pmu *only)
{
	cy_generic_events_visit(offer, search);
	for (const char *const *name = &cy_tool_event_names[CY_TOOL_DURATION_TIME]; *name; name++)
		offer(search, *name);
	struct cy_pmu_vec *pmus;
	CY_TRY(cy_event_context_pmus(search->context, &pmus));
	CY_FOR_EACH(pmu, pmus)
		if (!only || pmu == only)
			CY_TRY(offer_from_sysfs(search, pmu));
	CY_TRY(offer_from_list(search, CY_VENDOR_CORE, only));
	CY_TRY(offer_from_list(search, CY_VENDOR_UNCORE, only));
	const char *table;
	if ((only && !only->is_core) || !cy_event_context_uses_libpfm(search->context, &table))
		return NULL;
	return cy_libpfm_visit(table, offer_from_libpfm, search);
}

static struct cy_error *advise(const struct search *search, struct cy_error *err)
{
	if (search->longer)
		return cy_error_advise(err, "it needs a unit mask, as in '%s'", search->longer);
	if (search->near.best)
		return cy_suggestion_advise(&search->near, "", err);
	if (search->context->vendor_list || !search->context->id)
		return cy_error_advise(err, "'cyclops list' shows the names");
	return cy_error_advise(err,
			       "'cyclops list' shows the names; no vendor's list is installed for "
			       "%s, and 'cyclops events' gets one",
			       search->context->id->text);
}

// For a name that the list has, though for no PMU that was asked. Null if it has none.
static struct cy_error *on_another_pmu(const struct cy_lookup *lookup, const struct cy_pmu *pmu)
{
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(lookup->context, &list));
	CY_SCOPED(cy_vendor_event_vec) found = { 0 };
	CY_TRY(cy_vendor_find_all(list, lookup->name, &found));
	if (!found.count)
		return NULL;
	const struct cy_vendor_event *event = found.items[0];
	if (pmu)
		return cy_error_usage("%s is an event of %s, not of %s", event->name, event->pmu,
				      pmu->name);
	if (cy_event_context_is_foreign(lookup->context))
		return cy_error_advise(
			cy_error_usage("%s is an event of %s, whose fields --cpu does not know",
				       event->name, event->pmu),
			"set SYSFS_PATH to a copy of that machine's /sys");
	return cy_error_advise(cy_error_usage("%s is an event of %s, which this machine lacks",
					      event->name, event->pmu),
			       "virtual machines have no uncore PMUs; elsewhere, load the driver");
}

static bool is_overlong_code(struct cy_text name)
{
	return name.length > strlen("r0123456789abcdef") && *name.start == 'r' &&
	       strspn(name.start + 1, "0123456789abcdefABCDEF") >= name.length - 1;
}

static struct cy_error *explain_event(const struct cy_lookup *lookup, struct cy_pmu *pmu)
{
	struct cy_text name = lookup->name;
	if (is_overlong_code(name))
		return cy_error_usage("the raw code %.*s is too large for 64 bits",
				      CY_TEXT_ARGS(name));
	CY_TRY(on_another_pmu(lookup, pmu));
	CY_SCOPED(search) search = { lookup->context, { .word = name } };
	CY_TRY(offer_events(&search, pmu));
	if (!pmu)
		return advise(&search, cy_error_usage("unknown event '%.*s'", CY_TEXT_ARGS(name)));
	struct cy_pmu_terms terms = cy_pmu_terms(pmu);
	CY_FOR_EACH(term, &terms)
		offer(&search, term->name);
	return advise(&search, cy_error_usage("the PMU %s has no event or term '%.*s'", pmu->name,
					      CY_TEXT_ARGS(name)));
}

struct cy_error *cy_unknown_event(const struct cy_lookup *lookup, struct cy_pmu *pmu)
{
	return cy_point_at(lookup->text, lookup->name, explain_event(lookup, pmu));
}

static struct cy_error *explain_pmu(const struct cy_lookup *lookup)
{
	CY_TRY(on_another_pmu(lookup, NULL));
	CY_SCOPED(search) search = { lookup->context, { .word = lookup->name } };
	CY_SCOPED(cy_out) all;
	cy_out_init_memory(&all);
	struct cy_pmu_vec *pmus;
	CY_TRY(cy_event_context_pmus(lookup->context, &pmus));
	CY_FOR_EACH(pmu, pmus) {
		offer(&search, pmu->name);
		cy_out_printf(&all, " %s", pmu->name);
	}
	CY_TRY(offer_events(&search, NULL));
	struct cy_error *err =
		cy_error_usage("unknown PMU or event '%.*s'", CY_TEXT_ARGS(lookup->name));
	if (search.near.best || search.longer)
		return advise(&search, err);
	return cy_error_advise(err, "the PMUs are%s", cy_out_contents(&all).start);
}

struct cy_error *cy_unknown_pmu(const struct cy_lookup *lookup)
{
	return cy_point_at(lookup->text, lookup->name, explain_pmu(lookup));
}

struct cy_error *cy_unknown_tracepoint(const struct cy_lookup *lookup)
{
	CY_SCOPED(search) search = { lookup->context, { .word = lookup->name } };
	CY_SCOPED(cy_string_vec) names = { 0 };
	struct cy_error *err = cy_list_tracepoints(&search.arena, "*", "*", &names);
	if (err)
		return cy_point_at(
			lookup->text, lookup->name,
			cy_error_wrap(err, "cannot find '%.*s'", CY_TEXT_ARGS(lookup->name)));
	CY_FOR_EACH(name, &names)
		offer(&search, *name);
	err = cy_error_advise(
		cy_error_usage("no tracepoint is called '%.*s'", CY_TEXT_ARGS(lookup->name)),
		"'cyclops list tracepoint' shows the names");
	return cy_point_at(lookup->text, lookup->name, cy_suggestion_advise(&search.near, "", err));
}
