#include "events/resolve.h"

#include "base/shortage.h"
#include "events/generic.h"
#include "events/offcore.h"
#include "events/terms.h"
#include "events/tracepoints.h"
#include "events/unknown.h"

CY_DEFINE_VEC(pmu_choice, struct cy_pmu *);

struct resolver {
	struct cy_lookup lookup;
	const struct cy_written_event *event;
	const char *written;
	struct cy_written_term_vec terms;
	struct pmu_choice pmus; // where the name is sought
	struct cy_arena *arena;
	struct cy_event_spec_vec *specs;
	size_t found;
};

static void resolver_deinit(struct resolver *resolver)
{
	cy_written_term_vec_deinit(&resolver->terms);
	pmu_choice_deinit(&resolver->pmus);
}

static struct cy_pmu *fixed_pmu(const struct resolver *resolver, enum cy_fixed_pmu which)
{
	return cy_event_context_fixed_pmu(resolver->lookup.context, which);
}

static struct cy_error *add(struct resolver *resolver, struct cy_meaning meaning)
{
	struct cy_event_spec *spec = &meaning.spec;
	spec->written = spec->written ?: resolver->written;
	spec->name = spec->name ?: spec->written;
	CY_TRY(cy_apply_terms(spec, meaning.terms, resolver->lookup.text, &resolver->terms,
			      resolver->arena));
	CY_TRY_ALLOC(cy_event_spec_vec_push(resolver->specs, *spec));
	resolver->found++;
	return NULL;
}

static struct cy_error *add_breakpoint(struct resolver *resolver)
{
	struct cy_meaning meaning = cy_plain_meaning(fixed_pmu(resolver, CY_PMU_BREAKPOINT));
	meaning.spec.attr.bp_type = resolver->event->breakpoint.access;
	meaning.spec.attr.config1 = resolver->event->breakpoint.address;
	meaning.spec.attr.config2 = resolver->event->breakpoint.length;
	return add(resolver, meaning);
}

// The kernel gives type 4 to the first core PMU, or to none, and then tries them in turn.
static struct cy_error *add_raw_code(struct resolver *resolver, uint64_t config)
{
	struct cy_pmu_span cores;
	CY_TRY(cy_event_context_core_pmus(resolver->lookup.context, &cores));
	for (size_t i = 0; i < cores.count && (!i || cores.items->type != PERF_TYPE_RAW); i++) {
		struct cy_meaning meaning = cy_plain_meaning(&cores.items[i]);
		meaning.spec.attr.config = config;
		if (cores.count == 1)
			meaning.spec.attr.type = PERF_TYPE_RAW;
		cy_offcore_translate_legacy(resolver->lookup.context, &meaning.spec);
		CY_TRY(add(resolver, meaning));
	}
	return NULL;
}

// Finds none if tracefs cannot be read, since the name may well be of another kind.
static struct cy_error *add_tracepoints(struct resolver *resolver, const char *colon)
{
	struct cy_text name = resolver->lookup.name;
	char *systems = cy_arena_copy(resolver->arena, name.start, name.length);
	CY_TRY_ALLOC(systems);
	char *events = systems + (colon - name.start);
	*events++ = '\0';
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_TRY(cy_only_shortage(cy_list_tracepoints(resolver->arena, systems, events, &names)));
	CY_FOR_EACH(found, &names) {
		struct cy_meaning meaning =
			cy_plain_meaning(fixed_pmu(resolver, CY_PMU_TRACEPOINT));
		meaning.spec.written = *found;
		CY_TRY(cy_tracepoint_id(*found, &meaning.spec.attr.config));
		CY_TRY(add(resolver, meaning));
	}
	return NULL;
}

// Where a name opens on several kinds of core, each one's says which: cpu_core/cycles/u.
static struct cy_error *name_by_core(struct resolver *resolver, struct cy_event_spec *spec)
{
	struct cy_pmu_span cores;
	CY_TRY(cy_event_context_core_pmus(resolver->lookup.context, &cores));
	const struct cy_written_event *event = resolver->event;
	if (cores.count == 1 || resolver->lookup.name.start != event->name.start)
		return NULL;
	CY_TRY_ALLOC(spec->name = cy_arena_printf(
			     resolver->arena, "%s/%.*s%s%.*s/%.*s", spec->pmu->name,
			     CY_TEXT_ARGS(event->name), event->terms.length ? "," : "",
			     (int)event->terms.length, event->terms.start ?: "",
			     CY_TEXT_ARGS(event->letters)));
	return NULL;
}

// One kind of core may lack an offcore response that the other has, so a mistake counts only if no
// PMU had the name.
static struct cy_error *add_from(struct resolver *resolver, enum cy_name_source source)
{
	CY_AUTO(cy_error) *mistake = NULL;
	CY_FOR_EACH(pmu, &resolver->pmus) {
		struct cy_meaning meaning;
		mistake = cy_error_first(mistake,
					 cy_look_up(&resolver->lookup, source, *pmu, &meaning));
		if (!meaning.terms)
			continue;
		if ((*pmu)->is_core)
			CY_TRY(name_by_core(resolver, &meaning.spec));
		CY_TRY(add(resolver, meaning));
	}
	return resolver->found ? NULL : CY_STEAL(mistake);
}

static struct cy_error *add_from_any(struct resolver *resolver, enum cy_name_source last)
{
	for (enum cy_name_source source = 0; source <= last && !resolver->found; source++)
		CY_TRY(add_from(resolver, source));
	return NULL;
}

enum pmu_kinds {
	CORES = 1,
	OTHERS = 2,
};

// Chooses the PMUs of those kinds that a pattern means, or all of them if it is null.
static struct cy_error *choose_pmus(struct resolver *resolver, unsigned kinds, const char *pattern)
{
	struct cy_pmu_span cores;
	struct cy_pmu_vec *all;
	CY_TRY(cy_event_context_core_pmus(resolver->lookup.context, &cores));
	CY_TRY(cy_event_context_pmus(resolver->lookup.context, &all));
	resolver->pmus.count = 0;
	CY_FOR_EACH(pmu, &cores)
		if (kinds & CORES && (!pattern || cy_pmu_is_called(pmu, pattern)))
			CY_TRY_ALLOC(pmu_choice_push(&resolver->pmus, pmu));
	CY_FOR_EACH(pmu, all)
		if (kinds & OTHERS && !pmu->is_core && (!pattern || cy_pmu_is_called(pmu, pattern)))
			CY_TRY_ALLOC(pmu_choice_push(&resolver->pmus, pmu));
	return NULL;
}

static struct cy_error *choose_fixed_pmu(struct resolver *resolver, enum cy_fixed_pmu which)
{
	resolver->pmus.count = 0;
	CY_TRY_ALLOC(pmu_choice_push(&resolver->pmus, fixed_pmu(resolver, which)));
	return NULL;
}

static struct cy_error *add_built_in(struct resolver *resolver)
{
	struct cy_event_code code;
	if (!cy_generic_event_find(resolver->lookup.name, &code))
		CY_TRY(choose_fixed_pmu(resolver, CY_PMU_TOOL));
	else if (code.type == PERF_TYPE_SOFTWARE)
		CY_TRY(choose_fixed_pmu(resolver, CY_PMU_SOFTWARE));
	else
		CY_TRY(choose_pmus(resolver, CORES, NULL));
	return add_from(resolver, CY_NAMES_BUILT_IN);
}

// The cores come first, so that their names never cause the uncore's list to be read.
static struct cy_error *add_listed(struct resolver *resolver)
{
	CY_TRY(choose_pmus(resolver, CORES | OTHERS, NULL));
	CY_TRY(add_from(resolver, CY_NAMES_OF_SYSFS));
	CY_TRY(choose_pmus(resolver, CORES, NULL));
	CY_TRY(add_from_any(resolver, CY_NAME_SOURCES - 1));
	CY_TRY(choose_pmus(resolver, OTHERS, NULL));
	return resolver->found ? NULL : add_from(resolver, CY_NAMES_OF_VENDOR);
}

// Finding nothing is no error here.
static struct cy_error *add_named(struct resolver *resolver)
{
	struct cy_text name = resolver->lookup.name;
	uint64_t config;
	if (cy_parse_raw_code(name, &config))
		return add_raw_code(resolver, config);
	const char *colon = memchr(name.start, ':', name.length);
	CY_TRY(colon ? add_tracepoints(resolver, colon) : add_built_in(resolver));
	return resolver->found ? NULL : add_listed(resolver);
}

// A name with a colon is a tracepoint's, unless what is before the colon is an event, or has a dot.
static struct cy_error *explain_colon(struct resolver *resolver, const char *colon)
{
	const struct cy_lookup whole = resolver->lookup;
	struct cy_text *before = &resolver->lookup.name;
	before->length = (size_t)(colon - whole.name.start);
	struct cy_text after = { colon + 1, whole.name.length - before->length - 1 };
	if (before->length)
		cy_error_destroy(add_named(resolver));
	struct cy_modifiers modifiers;
	if (resolver->found)
		CY_TRY(cy_parse_modifiers(whole.text, after, &modifiers));
	if (resolver->found)
		return cy_point_at(whole.text, after,
				   cy_error_usage("modifiers come last, and all after one colon"));
	if (memchr(before->start, '.', before->length))
		return cy_unknown_event(&resolver->lookup, NULL);
	return cy_unknown_tracepoint(&whole);
}

static struct cy_error *resolve_name(struct resolver *resolver)
{
	CY_TRY(add_named(resolver));
	if (resolver->found)
		return NULL;
	const char *colon = memchr(resolver->lookup.name.start, ':', resolver->lookup.name.length);
	if (colon)
		return explain_colon(resolver, colon);
	return resolver->event->has_slashes ? cy_unknown_pmu(&resolver->lookup)
					    : cy_unknown_event(&resolver->lookup, NULL);
}

// The event that a term names, as in cpu/cycles/ or cpu/event=cycles/, or no text at all.
static struct cy_text event_named_by(struct cy_pmu *pmu, const struct cy_written_term *term)
{
	uint64_t number;
	struct cy_pmu_event event;
	if (term->value.length && cy_text_is_nocase(term->name, "event") &&
	    !strchr("0123456789-", *term->value.start))
		return term->value;
	if (term->value.start || cy_is_term(pmu, term->name) ||
	    (cy_parse_raw_code(term->name, &number) && !cy_pmu_find_event(pmu, term->name, &event)))
		return (struct cy_text){ 0 };
	return term->name;
}

// Takes that term out of the list.
static struct cy_text take_event_name(struct resolver *resolver)
{
	struct cy_written_term_vec *terms = &resolver->terms;
	for (size_t i = 0; i < terms->count; i++) {
		struct cy_text name = event_named_by(resolver->pmus.items[0], &terms->items[i]);
		if (!name.start)
			continue;
		terms->count--;
		memmove(&terms->items[i], &terms->items[i + 1],
			(terms->count - i) * sizeof(*terms->items));
		return name;
	}
	return (struct cy_text){ 0 };
}

static bool changes_fields(const struct cy_written_term_vec *terms)
{
	CY_FOR_EACH(term, terms)
		if (!cy_is_common_term(term->name))
			return true;
	return false;
}

static struct cy_error *resolve_on_pmus(struct resolver *resolver)
{
	struct cy_lookup *lookup = &resolver->lookup;
	struct cy_pmu *first = resolver->pmus.items[0];
	lookup->name = take_event_name(resolver);
	lookup->needs_raw_code = changes_fields(&resolver->terms);
	if (lookup->name.start) {
		CY_TRY(add_from_any(resolver, CY_NAME_SOURCES - 1));
		return resolver->found ? NULL : cy_unknown_event(lookup, first);
	}
	if (first == fixed_pmu(resolver, CY_PMU_TOOL))
		return cy_point_at(lookup->text, resolver->event->text,
				   cy_error_usage("a tool event's name is missing"));
	CY_FOR_EACH(pmu, &resolver->pmus)
		CY_TRY(add(resolver, cy_plain_meaning(*pmu)));
	return NULL;
}

static struct cy_error *choose_written_pmus(struct resolver *resolver)
{
	struct cy_text name = resolver->event->name;
	for (enum cy_fixed_pmu which = 0; which < CY_FIXED_PMUS; which++)
		if (cy_text_is_nocase(name, fixed_pmu(resolver, which)->name))
			return choose_fixed_pmu(resolver, which);
	struct cy_event_code code;
	if (cy_generic_event_find(name, &code))
		return NULL;
	const char *pattern = cy_arena_copy(resolver->arena, name.start, name.length);
	CY_TRY_ALLOC(pattern);
	return choose_pmus(resolver, CORES | OTHERS, pattern);
}

struct cy_error *cy_resolve_event(struct cy_event_context *context, const char *text,
				  const struct cy_written_event *event, struct cy_arena *arena,
				  struct cy_event_spec_vec *specs)
{
	CY_SCOPED(resolver) resolver = {
		{ context, text, event->name }, event, .arena = arena, .specs = specs
	};
	CY_TRY_ALLOC(resolver.written =
			     cy_arena_copy(arena, event->text.start, event->text.length));
	if (event->has_slashes)
		CY_TRY(cy_split_terms(text, event->terms, &resolver.terms));
	if (event->breakpoint.access)
		return add_breakpoint(&resolver);
	if (event->has_slashes)
		CY_TRY(choose_written_pmus(&resolver));
	if (resolver.pmus.count)
		return resolve_on_pmus(&resolver);
	resolver.lookup.needs_raw_code = changes_fields(&resolver.terms);
	return resolve_name(&resolver);
}
