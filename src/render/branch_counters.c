#include "render/branch_counters.h"

#include "perfdata/features.h"

static struct cy_counter_layout layout_in(const struct cy_text_pairs *capabilities)
{
	uint64_t count = 0, width = 0;
	CY_FOR_EACH(pair, capabilities) {
		uint64_t value;
		if (!cy_text_to_number(pair->value, &value) || value > 64)
			continue;
		if (cy_text_is(pair->name, "branch_counter_nr"))
			count = value;
		else if (cy_text_is(pair->name, "branch_counter_width"))
			width = value;
	}
	if (!count || !width || count * width > 64)
		return (struct cy_counter_layout){ 0 };
	return (struct cy_counter_layout){ (unsigned)count, (unsigned)width };
}

// On a processor with several kinds of core, a generic event names its PMU in its config.
static uint32_t pmu_type_of(const struct cy_attr *attr)
{
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	return is_generic ? (uint32_t)(attr->config >> 32) ?: PERF_TYPE_RAW : attr->type;
}

struct cy_error *cy_counter_layout_of(const struct cy_header *header, const struct cy_event *event,
				      struct cy_counter_layout *ret)
{
	CY_SCOPED(cy_features) features;
	*ret = (struct cy_counter_layout){ 0 };
	CY_TRY(cy_features_init(&features, header));
	if (cy_features_have(&features, CY_FEATURE_CPU_PMU_CAPS))
		*ret = layout_in(&features.cpu_capabilities);
	if (ret->count || !cy_features_have(&features, CY_FEATURE_PMU_CAPS))
		return NULL;
	struct cy_text name = cy_header_pmu_name(header, pmu_type_of(&event->attr));
	CY_FOR_EACH(pmu, &features.pmu_capabilities)
		if (cy_text_equal(pmu->pmu, name))
			*ret = layout_in(&pmu->values);
	return NULL;
}

void cy_write_branch_counters(struct cy_out *out, struct cy_counter_layout layout, uint64_t word)
{
	if (!layout.count) {
		cy_out_string(out, "0x");
		cy_out_hex(out, word, 0);
	}
	for (unsigned i = 0; i < layout.count; i++) {
		uint64_t value = cy_bits(word, i * layout.width, layout.width);
		if (i)
			cy_out_char(out, ',');
		cy_out_decimal(out, value, 0);
		if (value == cy_bits(UINT64_MAX, 0, layout.width))
			cy_out_char(out, '+');
	}
}
