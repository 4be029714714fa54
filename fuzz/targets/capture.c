// turbostat's captures, as far as the cells of each interval.
#include "power/capture.h"

#include "fuzz.h"
#include "power/interval.h"
#include "power/selection.h"
#include "power/subset.h"

// Replays the snapshots of one description.
static struct cy_error *play(struct cy_power_replay *replay, enum cy_power_replay_step *step,
			     size_t *found)
{
	const struct cy_power_description *whole = cy_power_replay_description(replay);
	CY_SCOPED(cy_power_subset) subset = { 0 };
	CY_TRY(cy_power_subset_init(&subset, whole, &(struct cy_int_vec){ 0 }));
	CY_SCOPED(cy_power_snapshot) read = { 0 }, before = { 0 }, after = { 0 };
	CY_TRY(cy_power_snapshot_init(&read, whole));
	CY_TRY(cy_power_snapshot_init(&before, &subset.description));
	CY_TRY(cy_power_snapshot_init(&after, &subset.description));
	CY_SCOPED(cy_power_columns) columns = { 0 };
	CY_TRY(cy_power_columns_init(&columns, &subset.description, false));
	struct cy_power_selection all = { .estimates = CY_ESTIMATES_ALWAYS, .from_all = true };
	CY_SCOPED(cy_power_column_vec) chosen = { 0 };
	CY_TRY(cy_power_select(&all, &columns, &chosen));
	CY_SCOPED(cy_power_interval) interval = { 0 };
	CY_TRY(cy_power_interval_init(&interval, &subset.description, &chosen, CY_ROWS_CPUS));
	for (bool first = true;; first = false) {
		CY_TRY(cy_power_replay_read(replay, &read, step));
		if (*step != CY_REPLAY_SNAPSHOT)
			return NULL;
		cy_power_subset_copy(&subset, &read, &after);
		*found += !first && cy_power_interval_compute(&interval, &before, &after);
		cy_power_subset_copy(&subset, &read, &before);
	}
}

struct cy_error *fuzz_capture(struct cy_text input, size_t *found)
{
	fuzz_write("capture", input);
	CY_AUTO(cy_power_replay) *replay = NULL;
	CY_TRY(cy_power_replay_create("capture", &fuzz_warnings, &replay));
	for (enum cy_power_replay_step step = CY_REPLAY_CHANGE; step == CY_REPLAY_CHANGE;)
		CY_TRY(play(replay, &step, found));
	return NULL;
}
