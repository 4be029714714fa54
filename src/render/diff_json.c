#include "base/json.h"
#include "render/diff.h"

static const char *const side_names[CY_SIDES] = { "old", "new" };

static void write_change(struct cy_json *json, const struct cy_difference *difference,
			 const struct cy_change *change)
{
	cy_json_begin_object(json, NULL);
	for (size_t i = 0; i < difference->key_count; i++) {
		const struct cy_key *key = difference->keys[i];
		const char *label = change->labels[i];
		bool is_marked = key->traits & CY_KEY_MARKED && strlen(label) >= CY_KEY_MARK_LENGTH;
		cy_json_string(json, key->name, is_marked ? label + CY_KEY_MARK_LENGTH : label);
	}
	for (int side = 0; side < CY_SIDES; side++) {
		cy_json_begin_object(json, side_names[side]);
		cy_json_double(json, "share", change->share[side], 4);
		cy_json_unsigned(json, "samples", change->samples[side]);
		cy_json_unsigned(json, "period", change->weight[side]);
		cy_json_end_object(json);
	}
	cy_json_double(json, "delta", change->delta, 4);
	cy_json_double(json, "ratio", cy_change_ratio(change), 6);
	cy_json_double(json, "error", change->error, 4);
	cy_json_double(json, "p_value", change->p_value, 6);
	cy_json_bool(json, "significant", change->is_significant);
	cy_json_string(json, "verdict", cy_change_verdict(change));
	cy_json_end_object(json);
}

static void write_comparison(struct cy_json *json, const struct cy_difference *difference,
			     const struct cy_change_table *comparison)
{
	cy_json_begin_object(json, NULL);
	for (int side = 0; side < CY_SIDES; side++) {
		const struct cy_profile_event *event = comparison->events[side];
		cy_json_begin_object(json, side_names[side]);
		cy_json_string(json, "event", event->name);
		cy_json_unsigned(json, "samples", event->samples);
		cy_json_unsigned(json, "period", event->weight);
		cy_json_unsigned(json, "slices", comparison->slices[side]);
		cy_json_end_object(json);
	}
	cy_json_begin_array(json, "rows");
	CY_FOR_EACH(change, &comparison->changes)
		write_change(json, difference, change);
	cy_json_end_array(json);
	cy_json_end_object(json);
}

void cy_render_diff_json(struct cy_out *out, const struct cy_difference *difference)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", 1);
	for (int side = 0; side < CY_SIDES; side++)
		cy_json_string(&json, side_names[side], cy_difference_path(difference, side));
	cy_json_begin_array(&json, "renamed");
	CY_FOR_EACH(renaming, &difference->renamings) {
		cy_json_begin_object(&json, NULL);
		for (int side = 0; side < CY_SIDES; side++)
			cy_json_string(&json, side_names[side], renaming->names[side]);
		cy_json_end_object(&json);
	}
	cy_json_end_array(&json);
	cy_json_begin_array(&json, "tables");
	CY_FOR_EACH(comparison, &difference->comparisons)
		write_comparison(&json, difference, comparison);
	cy_json_end_array(&json);
	cy_json_end_object(&json);
}
