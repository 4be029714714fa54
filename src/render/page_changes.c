#include "render/page_changes.h"

#include "render/diff.h"
#include "render/page_verdicts.h"

enum {
	DECIMALS = 6,
	SHOWN_DECIMALS = 2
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
	cy_json_string(json, "verdict", cy_change_verdict(change));
	cy_json_end_object(json);
}

// Each is [node, error, verdict].
static struct cy_error *write_frames(struct cy_json *json, const struct cy_page_tables *tables,
				     const struct cy_change_table *comparison)
{
	CY_SCOPED(cy_page_verdicts) verdicts = { 0 };
	CY_TRY(cy_page_judge(&verdicts, tables, comparison));
	cy_json_begin_array(json, "frames");
	for (size_t i = 0; i < verdicts.nodes.count; i++) {
		cy_json_begin_array(json, NULL);
		cy_json_unsigned(json, NULL, verdicts.nodes.items[i]);
		cy_json_double(json, NULL, verdicts.changes.items[i].error, SHOWN_DECIMALS);
		cy_json_string(json, NULL, cy_change_verdict(&verdicts.changes.items[i]));
		cy_json_end_array(json);
	}
	cy_json_end_array(json);
	return NULL;
}

static struct cy_error *write_comparison(struct cy_json *json, const struct cy_page_tables *tables,
					 const struct cy_difference *difference,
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
	CY_TRY(write_frames(json, tables, comparison));
	cy_json_end_object(json);
	return NULL;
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
		CY_TRY(write_comparison(json, tables, difference, comparison));
	cy_json_end_array(json);
	cy_json_end_object(json);
	return NULL;
}

struct cy_changes_panel cy_changes_panel(const struct cy_difference *difference)
{
	return (struct cy_changes_panel){ { add_members }, difference };
}
