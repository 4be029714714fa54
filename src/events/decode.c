#include "events/decode.h"

#include "events/libpfm.h"
#include "events/lookup.h"
#include "events/name.h"
#include "events/terms.h"

struct decoder {
	struct cy_event_context *context;
	const struct cy_core *core; // or null
	struct cy_decoded *decoded;
};

// The same for each way to ask for one event.
static uint64_t essence(const struct cy_core *core, uint64_t config)
{
	if (!core || !core->terms)
		return config;
	config &= ~CY_SELECTOR_KERNEL_BITS;
	bool is_offcore = cy_core_offcore_index(core, config) >= 0;
	return is_offcore ? (config & ~(uint64_t)UINT16_MAX) | core->offcore[0].code : config;
}

static bool has_codes(const struct decoder *decoder, uint64_t config, uint64_t config1)
{
	const struct cy_attr *attr = &decoder->decoded->spec.attr;
	return config1 == attr->config1 &&
	       essence(decoder->core, config) == essence(decoder->core, attr->config);
}

static bool has_terms(const struct decoder *decoder, const char *terms)
{
	struct cy_event_spec spec = cy_plain_meaning(decoder->decoded->spec.pmu).spec;
	spec.written = "";
	CY_AUTO(cy_error) *err = cy_apply_terms(
		&spec, terms, "", &(struct cy_written_term_vec){ 0 }, &decoder->context->arena);
	return !err && has_codes(decoder, spec.attr.config, spec.attr.config1);
}

static struct cy_error *add_name(struct decoder *decoder, struct cy_string_vec *names,
				 const char *name)
{
	CY_FOR_EACH(known, names)
		if (strcasecmp(*known, name) == 0)
			return NULL;
	const char *copy = cy_arena_strdup(&decoder->context->arena, name);
	CY_TRY_ALLOC(copy && cy_string_vec_push(names, copy));
	return NULL;
}

static struct cy_error *match_libpfm(void *context, const struct cy_libpfm_event *event)
{
	struct decoder *decoder = context;
	if (!has_codes(decoder, event->encoding.config, event->encoding.config1))
		return NULL;
	return add_name(decoder, &decoder->decoded->matches, event->name);
}

static struct cy_error *find_matches(struct decoder *decoder)
{
	const struct cy_pmu *pmu = decoder->decoded->spec.pmu;
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(decoder->context, &list));
	const char *table;
	if (pmu->is_core && cy_event_context_uses_libpfm(decoder->context, &table))
		return cy_libpfm_visit(table, match_libpfm, decoder);
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, pmu->is_core ? CY_VENDOR_CORE : CY_VENDOR_UNCORE, &events));
	CY_FOR_EACH(listed, events) {
		const struct cy_vendor_event *event = *listed;
		if (pmu->is_core && !has_codes(decoder, event->config, event->config1))
			continue;
		if (cy_vendor_event_is_on(event, pmu->name, pmu->is_core) &&
		    (pmu->is_core || has_terms(decoder, event->terms)))
			CY_TRY(add_name(decoder, &decoder->decoded->matches, event->name));
	}
	return NULL;
}

static struct cy_error *add_plain_name(struct decoder *decoder, struct cy_attr attr)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	attr.flags = 0;
	cy_event_write_name(&name, &attr);
	return add_name(decoder, &decoder->decoded->aliases, cy_out_contents(&name).start);
}

static struct cy_error *find_aliases(struct decoder *decoder)
{
	CY_SCOPED(cy_pmu_event_vec) events = { 0 };
	CY_TRY(cy_pmu_list_events(decoder->decoded->spec.pmu, &events));
	CY_FOR_EACH(event, &events)
		if (has_terms(decoder, event->terms))
			CY_TRY(add_name(decoder, &decoder->decoded->aliases, event->name));
	for (uint64_t config = 0; decoder->core && config < PERF_COUNT_HW_MAX; config++) {
		struct cy_raw_code raw;
		if (cy_core_generic_code(decoder->core, PERF_TYPE_HARDWARE, config, &raw) &&
		    has_codes(decoder, raw.config, raw.config1))
			CY_TRY(add_plain_name(decoder, (struct cy_attr){ .config = config }));
	}
	return NULL;
}

static struct cy_error *spell_offcore(struct cy_event_context *context,
				      const struct cy_event_spec *spec,
				      struct cy_offcore_spelling ret[CY_OFFCORE_SIDES])
{
	uint64_t requests = cy_offcore_request_bits(cy_offcore_core(context, spec));
	ret[CY_OFFCORE_REQUEST].mask = spec->attr.config1 & requests;
	ret[CY_OFFCORE_RESPONSE].mask = spec->attr.config1 & ~requests;
	CY_SCOPED(cy_offcore_names) names = { 0 };
	CY_TRY(cy_offcore_names_load(&names, context, spec->pmu));
	for (size_t side = 0; side < CY_OFFCORE_SIDES; side++)
		CY_TRY(cy_offcore_spell(&names.sides[side], &ret[side]));
	return NULL;
}

// Returns whether the event now has a code of its PMU's own.
static bool make_raw(const struct cy_core *core, struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	struct cy_raw_code raw;
	if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
		return core || attr->type >= PERF_TYPE_MAX;
	if (!core || !cy_core_generic_code(core, attr->type, attr->config, &raw))
		return false;
	attr->type = spec->pmu->type;
	attr->config = raw.config;
	attr->config1 = raw.config1;
	return true;
}

struct cy_error *cy_decode(struct cy_event_context *context, const struct cy_event_spec *spec,
			   struct cy_decoded *ret)
{
	struct decoder decoder = { context, cy_event_context_core(context, spec->pmu), ret };
	*ret = (struct cy_decoded){ .spec = *spec };
	if (spec->tool || spec->attr.type == PERF_TYPE_TRACEPOINT)
		return add_name(&decoder, &ret->aliases, spec->name);
	if (!make_raw(decoder.core, &ret->spec))
		return add_plain_name(&decoder, spec->attr);
	if (decoder.core && decoder.core->terms)
		ret->spec.attr.config &= ~CY_SELECTOR_KERNEL_BITS;
	CY_TRY(find_matches(&decoder));
	CY_TRY(find_aliases(&decoder));
	ret->is_offcore = cy_offcore_core(context, &ret->spec);
	return ret->is_offcore ? spell_offcore(context, &ret->spec, ret->offcore) : NULL;
}

void cy_decoded_deinit(struct cy_decoded *decoded)
{
	cy_string_vec_deinit(&decoded->matches);
	cy_string_vec_deinit(&decoded->aliases);
	for (size_t side = 0; side < CY_OFFCORE_SIDES; side++)
		cy_vendor_offcore_vec_deinit(&decoded->offcore[side].parts);
}
