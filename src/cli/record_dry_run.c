#include "cli/record_dry_run.h"

#include "events/modifiers.h"
#include "render/attr.h"

static void write_event(struct cy_out *out, const struct cy_sampler *sampler, size_t index,
			const struct cy_target *target)
{
	struct cy_counter counter = sampler->counters.items[index];
	struct cy_event_spec *spec = &counter.spec;
	struct cy_target aim = *target;
	aim.starts_later &= index != sampler->tracker;
	cy_counter_aim(&counter, &aim);
	cy_counter_complete(&counter, spec->leader == index);
	uint64_t precision = cy_pmu_capability(spec->pmu, "max_precise", CY_MOST_PRECISE);
	if (spec->most_precise)
		spec->attr.precise_ip = CY_MIN(precision, CY_MOST_PRECISE) & CY_MOST_PRECISE;
	cy_out_printf(out, "%s%s\n  ", index ? "\n" : "", spec->name);
	if (spec->leader != index)
		cy_out_printf(out, "leader: %s\n  ",
			      sampler->counters.items[spec->leader].spec.name);
	cy_render_attr(out, &spec->attr, cy_text_of(spec->pmu->name), ": ", "\n  ");
	cy_out_char(out, '\n');
}

struct cy_error *cy_record_dry_run(const struct cy_recorder_options *options, bool has_command)
{
	CY_SCOPED(cy_target) target;
	CY_TRY(cy_target_init(&target, &options->target, has_command ? getpid() : 0));
	CY_SCOPED(cy_sampler) sampler;
	CY_TRY(cy_sampler_plan(&sampler, &options->sampling, &target, options->warnings));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	for (size_t i = 0; i < sampler.counters.count; i++)
		write_event(&out, &sampler, i, &target);
	return cy_out_flush(&out);
}
