#include "render/page_changes.h"

enum {
	DECIMALS = 6
};

static void write_change(struct cy_json *json, const struct cy_change *change, size_t key_count)
{
	cy_json_begin_object(json, NULL);
	cy_json_begin_array(json, "labels");
	for (size_t key = 0; key < key_count; key++)
		cy_json_string(json, NULL, change->labels[key]);
	cy_json_end_array(json);
	cy_json_double(json, "before", change->share[CY_OLD], DECIMALS);
	cy_json_double(json, "after", change->share[CY_NEW], DECIMALS);
	cy_json_double(json, "error", change->error, DECIMALS);
	cy_json_bool(json, "is_significant", change->is_significant);
	cy_json_bool(json, "is_displaced", change->is_displaced);
	cy_json_end_object(json);
}

static void write_comparison(struct cy_json *json, const struct cy_difference *difference,
			     const struct cy_change_table *comparison)
{
	cy_json_begin_object(json, NULL);
	cy_json_begin_array(json, "events");
	for (size_t side = 0, earlier = 0; side < CY_SIDES; side++) {
		const struct cy_profile_event_vec *events = &difference->profiles[side]->events;
		cy_json_unsigned(json, NULL,
				 earlier + (size_t)(comparison->events[side] - events->items));
		earlier += events->count;
	}
	cy_json_end_array(json);
	cy_json_begin_array(json, "changes");
	CY_FOR_EACH(change, &comparison->changes)
		write_change(json, change, difference->key_count);
	cy_json_end_array(json);
	cy_json_end_object(json);
}

static struct cy_error *add_members(struct cy_page_panel *panel,
				    const struct cy_page_tables *tables, struct cy_json *json)
{
	const struct cy_difference *difference =
		CY_CONTAINER_OF(panel, struct cy_changes_panel, panel)->difference;
	cy_json_begin_object(json, "difference");
	cy_json_unsigned(json, "old_inputs", difference->profiles[CY_OLD]->origins.count);
	cy_json_begin_array(json, "headings");
	for (size_t key = 0; key < difference->key_count; key++)
		cy_json_text(json, NULL, cy_text_trim(cy_text_of(difference->keys[key]->heading)));
	cy_json_end_array(json);
	cy_json_begin_array(json, "comparisons");
	CY_FOR_EACH(comparison, &difference->comparisons)
		write_comparison(json, difference, comparison);
	cy_json_end_array(json);
	cy_json_end_object(json);
	return NULL;
}

struct cy_changes_panel cy_changes_panel(const struct cy_difference *difference)
{
	return (struct cy_changes_panel){ { add_members }, difference };
}
