// speedscope's own format, as its file-format-schema.json has it: a sampled profile for each event.
#include "base/json.h"
#include "render/export_cells.h"
#include "render/export_folding.h"

static void write_frames(struct cy_json *json, const struct cy_folding *folding)
{
	cy_json_begin_object(json, "shared");
	cy_json_begin_array(json, "frames");
	CY_FOR_EACH(name, &folding->names) {
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", name->text);
		if (name->object)
			cy_json_string(json, "file", name->object);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	cy_json_end_object(json);
}

static void write_event(struct cy_json *json, const struct cy_profile_event *event,
			const struct cy_tally_vec *stacks, const struct cy_export_options *options)
{
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "type", "sampled");
	cy_json_string(json, "name", event->name);
	cy_json_string(json, "unit",
		       !options->by_samples && cy_export_is_time(event) ? "nanoseconds" : "none");
	cy_json_begin_array(json, "samples");
	CY_FOR_EACH(stack, stacks) {
		cy_json_begin_array(json, NULL);
		for (size_t i = CY_FOLDED_NAMES; i < (*stack)->length; i++)
			cy_json_unsigned(json, NULL, (*stack)->words[i]);
		cy_json_end_array(json);
	}
	cy_json_end_array(json);

	uint64_t total = 0;
	cy_json_begin_array(json, "weights");
	CY_FOR_EACH(stack, stacks) {
		cy_json_unsigned(json, NULL, cy_export_figure(options, *stack));
		total += cy_export_figure(options, *stack);
	}
	cy_json_end_array(json);
	cy_json_unsigned(json, "startValue", 0);
	cy_json_unsigned(json, "endValue", total);
	cy_json_end_object(json);
}

static struct cy_error *write_speedscope(struct cy_out *out, const struct cy_profile *profile,
					 const struct cy_export_options *options)
{
	CY_SCOPED(cy_folding) folding = { .with_objects = true };
	CY_TRY(cy_fold(&folding, profile, options));
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_string(&json, "$schema", "https://www.speedscope.app/file-format-schema.json");
	cy_json_string(&json, "exporter", "cyclops@" CY_VERSION);
	write_frames(&json, &folding);
	cy_json_begin_array(&json, "profiles");
	const struct cy_tally_vec *all = &folding.stacks.all;
	for (size_t first = 0, end = 0; first < all->count; first = end) {
		uint32_t event = all->items[first]->words[CY_FOLDED_EVENT];
		while (end < all->count && all->items[end]->words[CY_FOLDED_EVENT] == event)
			end++;
		write_event(&json, &profile->events.items[event],
			    &(struct cy_tally_vec){ all->items + first, end - first }, options);
	}
	cy_json_end_array(&json);
	cy_json_end_object(&json);
	return NULL;
}

const struct cy_export_format cy_speedscope_format = {
	.name = "speedscope",
	.summary = "JSON for speedscope, with a profile for each event",
	.keys = "comm",
	.needs_samples = true,
	.write = write_speedscope,
};
