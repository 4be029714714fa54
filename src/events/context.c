#include "events/context.h"

#include <linux/perf_event.h>

#include "events/model_pmus.h"
#include "events/vendor.h"

// No kernel gives out this type. perf has the same for its tool events.
#define TOOL_TYPE UINT32_C(0xfffffffe)

void cy_event_context_deinit(struct cy_event_context *context)
{
	cy_vendor_list_destroy(context->vendor_list);
	cy_pmu_vec_deinit(&context->pmus);
	cy_pmu_vec_deinit(&context->made_up);
	cy_arena_deinit(&context->arena);
}

struct cy_error *cy_event_context_cpu_id(struct cy_event_context *context,
					 const struct cy_cpu_id **ret)
{
	if (!context->id) {
		struct cy_cpu_id id;
		CY_TRY(context->cpu ? cy_cpu_id_parse(context->cpu, &id) : cy_cpu_id_of_host(&id));
		CY_TRY_ALLOC(context->id = cy_arena_copy(&context->arena, &id, sizeof(id)));
	}
	*ret = context->id;
	return NULL;
}

const struct cy_model *cy_event_context_model(struct cy_event_context *context)
{
	const struct cy_cpu_id unknown = { 0 }, *id = &unknown;
	cy_error_destroy(cy_event_context_cpu_id(context, &id));
	return cy_model_find(id);
}

const struct cy_core *cy_event_context_core(struct cy_event_context *context,
					    const struct cy_pmu *pmu)
{
	return pmu->is_core ? cy_model_core(cy_event_context_model(context), pmu->name) : NULL;
}

bool cy_event_context_is_foreign(const struct cy_event_context *context)
{
	const char *sysfs = getenv("SYSFS_PATH");
	return context->cpu && !(sysfs && *sysfs);
}

static int compare_pmus(const void *a, const void *b)
{
	const struct cy_pmu *left = a, *right = b;
	return CY_COMPARE(right->is_core, left->is_core)
		       ?: CY_COMPARE(!strcmp(right->name, "cpu_core"), !strcmp(left->name, "cpu_core"))
		       ?: strverscmp(left->name, right->name);
}

static struct cy_error *load_pmus(struct cy_event_context *context)
{
	const struct cy_cpu_id *id;
	CY_TRY(cy_event_context_cpu_id(context, &id));
	context->pmus.count = 0;
	if (cy_event_context_is_foreign(context))
		return cy_make_up_pmus(&context->arena, cy_model_find(id), &context->pmus);
	CY_TRY(cy_list_pmus(&context->arena, &context->pmus));
	cy_pmu_vec_sort(&context->pmus, compare_pmus);
	return NULL;
}

struct cy_error *cy_event_context_pmus(struct cy_event_context *context, struct cy_pmu_vec **ret)
{
	if (!context->has_pmus)
		CY_TRY(load_pmus(context));
	context->has_pmus = true;
	*ret = &context->pmus;
	return NULL;
}

static struct cy_pmu_span cores_of(const struct cy_pmu_vec *pmus)
{
	struct cy_pmu_span cores = { pmus->items };
	while (cores.count < pmus->count && cores.items[cores.count].is_core)
		cores.count++;
	return cores;
}

struct cy_error *cy_event_context_core_pmus(struct cy_event_context *context,
					    struct cy_pmu_span *ret)
{
	struct cy_pmu_vec *pmus;
	CY_TRY(cy_event_context_pmus(context, &pmus));
	*ret = cores_of(pmus);
	if (ret->count)
		return NULL;
	if (!context->made_up.count)
		CY_TRY(cy_make_up_pmus(&context->arena, cy_event_context_model(context),
				       &context->made_up));
	// A second one's made-up type might be that of a real PMU.
	*ret = (struct cy_pmu_span){ context->made_up.items, 1 };
	return NULL;
}

struct cy_pmu *cy_event_context_fixed_pmu(struct cy_event_context *context, enum cy_fixed_pmu which)
{
	static const struct cy_pmu fixed[CY_FIXED_PMUS] = {
		[CY_PMU_SOFTWARE] = { "software", PERF_TYPE_SOFTWARE },
		[CY_PMU_TRACEPOINT] = { "tracepoint", PERF_TYPE_TRACEPOINT },
		[CY_PMU_BREAKPOINT] = { "breakpoint", PERF_TYPE_BREAKPOINT },
		[CY_PMU_TOOL] = { "tool", TOOL_TYPE },
	};
	context->fixed[which] = fixed[which];
	return &context->fixed[which];
}

struct cy_error *cy_event_context_vendor_list(struct cy_event_context *context,
					      struct cy_vendor_list **ret)
{
	if (!context->sought_vendor_list) {
		const struct cy_cpu_id *id;
		CY_TRY(cy_event_context_cpu_id(context, &id));
		CY_TRY(cy_vendor_list_create(NULL, id, &context->vendor_list));
		context->sought_vendor_list = true;
	}
	*ret = context->vendor_list;
	return NULL;
}

bool cy_event_context_uses_libpfm(struct cy_event_context *context, const char **table)
{
	struct cy_vendor_list *list = NULL;
	CY_AUTO(cy_error) *err = cy_event_context_vendor_list(context, &list);
	*table = cy_event_context_model(context)->libpfm;
	bool is_this_machine = !context->cpu && !getenv("PERF_CPUID");
	return !err && !list && (*table || is_this_machine);
}
