#include "events/lookup.h"

#include <inttypes.h>

#include "events/generic.h"
#include "events/libpfm.h"
#include "events/offcore_names.h"
#include "events/syntax.h"

const char *const cy_tool_event_names[] = {
	[CY_TOOL_DURATION_TIME] = "duration_time",
	[CY_TOOL_USER_TIME] = "user_time",
	[CY_TOOL_SYSTEM_TIME] = "system_time",
	NULL,
};

struct cy_meaning cy_plain_meaning(struct cy_pmu *pmu)
{
	return (struct cy_meaning){ { .attr.type = pmu->type, .pmu = pmu, .unit = "", .scale = 1 },
				    "" };
}

static struct cy_error *in_sysfs(const struct cy_lookup *lookup, struct cy_meaning *ret)
{
	struct cy_pmu_event event;
	if (!cy_pmu_find_event(ret->spec.pmu, lookup->name, &event))
		return NULL;
	ret->terms = event.terms;
	ret->spec.unit = event.unit ?: "";
	ret->spec.scale = event.scale;
	ret->spec.per_package = event.per_package;
	ret->spec.snapshot = event.snapshot;
	return NULL;
}

static void among_tools(struct cy_text name, struct cy_meaning *ret)
{
	for (unsigned tool = CY_TOOL_DURATION_TIME; cy_tool_event_names[tool]; tool++) {
		if (cy_text_is_nocase(name, cy_tool_event_names[tool])) {
			ret->terms = "";
			ret->spec.attr.config = ret->spec.tool = tool;
			ret->spec.unit = "ns";
		}
	}
}

static void as_software(uint64_t config, struct cy_meaning *ret)
{
	ret->terms = "";
	ret->spec.attr.config = config;
	if (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK) {
		ret->spec.unit = "msec";
		ret->spec.scale = 1e-6;
	}
}

// What the kernel would turn a generic event into: sysfs says, under the event's other name, or the
// table of models does.
static struct cy_error *as_raw_code(const struct cy_lookup *lookup, struct cy_event_code code,
				    struct cy_meaning *ret)
{
	struct cy_lookup other = *lookup;
	other.name = cy_text_of(cy_generic_event_sysfs_name(code));
	CY_TRY(in_sysfs(&other, ret));
	if (ret->terms)
		return NULL;
	struct cy_raw_code raw;
	if (!cy_core_generic_code(cy_event_context_core(lookup->context, ret->spec.pmu), code.type,
				  code.config, &raw))
		return cy_point_at(lookup->text, lookup->name,
				   cy_error_usage("only the kernel knows the code of '%.*s', so "
						  "its fields cannot be changed",
						  CY_TEXT_ARGS(lookup->name)));
	ret->terms = "";
	ret->spec.attr.config = raw.config;
	ret->spec.attr.config1 = raw.config1;
	return NULL;
}

static struct cy_error *as_hardware(const struct cy_lookup *lookup, struct cy_event_code code,
				    struct cy_meaning *ret)
{
	if (lookup->needs_raw_code)
		return as_raw_code(lookup, code, ret);
	struct cy_pmu_span cores;
	CY_TRY(cy_event_context_core_pmus(lookup->context, &cores));
	uint64_t which_core = cores.count > 1 ? ret->spec.pmu->type : 0;
	ret->terms = "";
	ret->spec.attr.type = code.type;
	ret->spec.attr.config = code.config | which_core << 32;
	return NULL;
}

static struct cy_error *built_in(const struct cy_lookup *lookup, struct cy_meaning *ret)
{
	const struct cy_pmu *pmu = ret->spec.pmu;
	struct cy_event_code code;
	if (pmu == cy_event_context_fixed_pmu(lookup->context, CY_PMU_TOOL))
		among_tools(lookup->name, ret);
	else if (!cy_generic_event_find(lookup->name, &code))
		return NULL;
	else if (code.type != PERF_TYPE_SOFTWARE && pmu->is_core)
		return as_hardware(lookup, code, ret);
	else if (code.type == pmu->type)
		as_software(code.config, ret);
	return NULL;
}

static struct cy_error *in_vendor_list(const struct cy_lookup *lookup, struct cy_meaning *ret)
{
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(lookup->context, &list));
	// libpfm4's users write EVENT:UMASK.
	CY_AUTO_FREE char *dotted = strndup(lookup->name.start, lookup->name.length);
	CY_TRY_ALLOC(dotted);
	for (char *colon = dotted; !strchr(dotted, '=') && (colon = strchr(colon, ':'));)
		*colon = '.';
	const struct cy_pmu *pmu = ret->spec.pmu;
	const struct cy_vendor_event *event;
	CY_TRY(cy_vendor_find(list, pmu->name, pmu->is_core, cy_text_of(dotted), &event));
	if (!event)
		return NULL;
	ret->terms = event->terms;
	ret->spec.vendor_event = event;
	ret->spec.default_period = event->period;
	ret->spec.unit = event->unit ?: "";
	ret->spec.scale = event->scale;
	ret->spec.per_package = event->per_package;
	return NULL;
}

static struct cy_error *in_libpfm(const struct cy_lookup *lookup, struct cy_meaning *ret)
{
	const char *table;
	struct cy_libpfm_encoding encoding;
	if (!ret->spec.pmu->is_core || !cy_event_context_uses_libpfm(lookup->context, &table) ||
	    !cy_libpfm_encode(table, lookup->name, &encoding))
		return NULL;
	ret->terms = "";
	ret->spec.attr.config = encoding.config;
	ret->spec.attr.config1 = encoding.config1;
	return NULL;
}

static struct cy_error *as_offcore(const struct cy_lookup *lookup, struct cy_meaning *ret)
{
	if (!cy_is_offcore_name(lookup->name))
		return NULL;
	return cy_offcore_compose(lookup->context, ret->spec.pmu, lookup->text, lookup->name,
				  &ret->terms);
}

struct cy_error *cy_look_up(const struct cy_lookup *lookup, enum cy_name_source source,
			    struct cy_pmu *pmu, struct cy_meaning *ret)
{
	static struct cy_error *(*const sources[])(const struct cy_lookup *,
						   struct cy_meaning *) = {
		[CY_NAMES_OF_SYSFS] = in_sysfs,	       [CY_NAMES_BUILT_IN] = built_in,
		[CY_NAMES_OF_VENDOR] = in_vendor_list, [CY_NAMES_OF_LIBPFM] = in_libpfm,
		[CY_NAMES_OF_OFFCORE] = as_offcore,
	};
	*ret = cy_plain_meaning(pmu);
	ret->terms = NULL;
	return sources[source](lookup, ret);
}
