#include "measure/sampling.h"

#include <inttypes.h>

#include "base/file.h"
#include "machine/access.h"

enum {
	DEFAULT_FREQUENCY = 4000
};

struct cy_error *cy_add_default_sampled_event(struct cy_event_list *list,
					      struct cy_event_context *context)
{
	size_t first = list->specs.count;
	CY_TRY(cy_event_list_parse(list, context, "cycles"));
	for (size_t i = first; i < list->specs.count; i++) {
		list->specs.items[i].most_precise = true;
		list->specs.items[i].attr.exclude_guest = true;
	}
	return NULL;
}

// An event's own term decides, then the option. With neither, tracepoints and breakpoints are
// sampled every time, and a listed event at the period that its vendor suggests.
static void set_rate(const struct cy_sampling *sampling, struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	if (attr->sample_period)
		return;
	bool every_time = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
	uint64_t period = sampling->period;
	if (!period && !sampling->frequency)
		period = every_time ? 1 : spec->default_period;
	attr->freq = !period;
	attr->sample_period = period ?: sampling->frequency ?: DEFAULT_FREQUENCY;
}

// Returns whether it warned.
static bool limit_frequency(struct cy_attr *attr, struct cy_warnings *warnings)
{
	int64_t limit;
	uint64_t wanted = attr->sample_freq;
	if (!attr->freq ||
	    !cy_read_integer(&limit, CY_KERNEL_SETTINGS "perf_event_max_sample_rate") ||
	    wanted <= (uint64_t)limit)
		return false;
	attr->sample_freq = (uint64_t)limit;
	if (wanted == CY_HIGHEST_FREQUENCY)
		return false;
	cy_warn(warnings,
		"taking %" PRId64 " samples a second, not %" PRIu64
		": kernel.perf_event_max_sample_rate allows no more",
		limit, wanted);
	return true;
}

static uint64_t own_fields(const struct cy_event_spec *spec)
{
	const struct cy_attr *attr = &spec->attr;
	bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
	// Asked for the period as well as given one, a software event samples every occurrence.
	bool has_period = attr->freq || (is_tracepoint && attr->sample_period == 1);
	return (has_period ? PERF_SAMPLE_PERIOD : 0) | (is_tracepoint ? PERF_SAMPLE_RAW : 0) |
	       (spec->read_group ? PERF_SAMPLE_READ : 0);
}

// Under a leader with the modifier S, a member only counts, and is read in the leader's samples.
// Readers show it as if it had taken those samples, so it claims the same fields.
static void leave_sampling_to(struct cy_attr *leader, struct cy_attr *member)
{
	leader->read_format |= PERF_FORMAT_GROUP;
	member->read_format = leader->read_format;
	member->sample_type = leader->sample_type;
	member->sample_period = member->freq = 0;
}

void cy_sampling_set_attrs(const struct cy_sampling *sampling, struct cy_counter *counters,
			   size_t count, bool with_cpu, struct cy_warnings *warnings)
{
	for (size_t i = 0; i < count; i++)
		with_cpu |= counters[i].spec.attr.type == PERF_TYPE_TRACEPOINT;
	uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			  (with_cpu ? PERF_SAMPLE_CPU : 0) |
			  (count > 1 ? PERF_SAMPLE_IDENTIFIER : 0) |
			  (sampling->call_chains ? PERF_SAMPLE_CALLCHAIN : 0);
	for (size_t i = 0; i < count; i++) {
		struct cy_event_spec *spec = &counters[i].spec,
				     *leader = &counters[spec->leader].spec;
		set_rate(sampling, spec);
		spec->attr.sample_type = fields | own_fields(spec);
		spec->attr.sample_id_all = true;
		spec->attr.read_format = PERF_FORMAT_ID | CY_FORMAT_LOST;
		if (spec != leader && leader->read_group)
			leave_sampling_to(&leader->attr, &spec->attr);
		if (limit_frequency(&spec->attr, warnings))
			warnings = NULL;
	}
}
