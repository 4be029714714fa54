#include "events/offcore.h"

#include <inttypes.h>

enum {
	LEGACY_ENABLE_BITS = 0x430000
};

const struct cy_core *cy_offcore_core(struct cy_event_context *context,
				      const struct cy_event_spec *spec)
{
	if (spec->attr.type == PERF_TYPE_HARDWARE || spec->attr.type == PERF_TYPE_HW_CACHE)
		return NULL;
	const struct cy_core *core = cy_event_context_core(context, spec->pmu);
	return core && cy_core_offcore_index(core, spec->attr.config) >= 0 ? core : NULL;
}

void cy_offcore_translate_legacy(struct cy_event_context *context, struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	if (!(attr->config >> 32) || attr->config1 || !cy_offcore_core(context, spec))
		return;
	attr->config1 = attr->config >> 32;
	attr->config &= UINT32_MAX & ~CY_SELECTOR_KERNEL_BITS;
}

bool cy_offcore_to_legacy(struct cy_event_context *context, const struct cy_event_spec *spec,
			  uint64_t *ret)
{
	const struct cy_attr *attr = &spec->attr;
	*ret = attr->config1 << 32 | attr->config | LEGACY_ENABLE_BITS;
	return attr->config1 && !((attr->config | attr->config1) >> 32) &&
	       cy_offcore_core(context, spec);
}

uint64_t cy_offcore_request_bits(const struct cy_core *core)
{
	return core->uarch == CY_UARCH_NEHALEM || core->uarch == CY_UARCH_WESTMERE ? 0xff : 0xffff;
}

void cy_offcore_check(struct cy_event_context *context, const struct cy_event_spec *spec)
{
	const struct cy_core *core = context->warnings ? cy_offcore_core(context, spec) : NULL;
	if (!core)
		return;
	int index = cy_core_offcore_index(core, spec->attr.config);
	struct cy_offcore_register other = core->offcore[!index];
	uint64_t mask = spec->attr.config1, requests = cy_offcore_request_bits(core);
	uint64_t reserved = mask & ~core->offcore[index].valid;
	if (reserved && other.code && !(mask & ~other.valid))
		cy_warn(context->warnings,
			"%s: the kernel takes the offcore mask %#" PRIx64
			" only in the other register: add the terms event=%#x,umask=%#x",
			spec->written, mask, other.code & 0xffU, other.code >> 8U);
	else if (reserved)
		cy_warn(context->warnings,
			"%s: the kernel will refuse the offcore mask %#" PRIx64
			", whose bits %#" PRIx64 " are reserved on %s",
			spec->written, mask, reserved, core->name);
	else if (!(mask & requests) || !(mask & ~requests))
		cy_warn(context->warnings,
			"%s will count nothing: its offcore mask, 0x%" PRIx64 ", selects no %s",
			spec->written, mask, mask & requests ? "response" : "request");
}
