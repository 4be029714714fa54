#include "events/fields.h"

#include "events/offcore.h"
#include "events/terms.h"

// The load latency events of Nehalem, of the later big cores and of the small ones.
static bool takes_latency(uint64_t config)
{
	uint16_t code = (uint16_t)config;
	return code == 0x100b || code == 0x01cd || code == 0x05d0;
}

static bool is_used(struct cy_event_context *context, const struct cy_event_spec *spec,
		    const struct cy_pmu_term *term)
{
	bool is_offcore = cy_offcore_core(context, spec);
	bool has_other = spec->attr.config1 && !is_offcore;
	if (!spec->pmu->is_core || term->word != 1)
		return true;
	if (strcmp(term->name, "offcore_rsp") == 0)
		return is_offcore;
	if (strcmp(term->name, "ldlat") == 0)
		return has_other && takes_latency(spec->attr.config);
	if (strcmp(term->name, "frontend") == 0)
		return has_other && !takes_latency(spec->attr.config);
	return strcmp(term->name, "snoop_rsp") != 0;
}

struct cy_error *cy_event_fields(struct cy_event_context *context, const struct cy_event_spec *spec,
				 struct cy_event_field_vec *fields)
{
	struct cy_pmu_terms terms = cy_pmu_terms(spec->pmu);
	if (!terms.count || spec->attr.type == PERF_TYPE_HARDWARE ||
	    spec->attr.type == PERF_TYPE_HW_CACHE)
		return NULL;
	struct cy_configs configs = cy_configs_of(&spec->attr), left = configs;
	CY_FOR_EACH(term, &terms) {
		if (!is_used(context, spec, term))
			continue;
		struct cy_event_field field = { *term, cy_pmu_term_get(term, configs.words) };
		CY_TRY_ALLOC(cy_event_field_vec_push(fields, field));
		left.words[term->word] &= ~term->bits;
	}
	for (unsigned word = 0; word < CY_CONFIG_WORDS; word++) {
		struct cy_event_field field = { { NULL, word, left.words[word] },
						left.words[word] };
		CY_TRY_ALLOC(!field.value || cy_event_field_vec_push(fields, field));
	}
	return NULL;
}
