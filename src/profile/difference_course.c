#include "profile/difference_course.h"

#include "base/ints.h"

static uint64_t time_of(const struct cy_slices *slices, const struct cy_tally *cell)
{
	return slices->key < 0 ? 0
			       : cy_cell_label(slices->profile, cell, (size_t)slices->key)->value;
}

struct cy_error *cy_slices_init(struct cy_slices *slices, const struct cy_profile *profile,
				size_t event)
{
	*slices = (struct cy_slices){ profile, cy_profile_key_index(&profile->options, "time") };
	uint64_t total = 0, before = 0;
	CY_FOR_EACH(cell, &profile->cells.all) {
		if ((*cell)->words[CY_CELL_EVENT] != event)
			continue;
		uint64_t *samples = cy_u64_map_at(&slices->of_time, time_of(slices, *cell));
		CY_TRY_ALLOC(samples);
		*samples += (*cell)->samples;
		total += (*cell)->samples;
	}
	CY_SCOPED(cy_u64_vec) times = { 0 };
	CY_MAP_FOR_EACH(slot, &slices->of_time)
		CY_TRY_ALLOC(cy_u64_vec_push(&times, slot->key));
	cy_u64_vec_sort(&times, cy_compare_u64s);
	CY_FOR_EACH(time, &times) {
		uint64_t *value = cy_u64_map_find(&slices->of_time, *time), samples = *value;
		*value = (uint64_t)((__uint128_t)before * CY_SLICES / ((__uint128_t)total + 1)) %
			 CY_SLICES;
		before += samples;
	}
	return NULL;
}

void cy_slices_deinit(struct cy_slices *slices)
{
	cy_u64_map_deinit(&slices->of_time);
}

size_t cy_slice_of(const struct cy_slices *slices, const struct cy_tally *cell)
{
	return *cy_u64_map_find(&slices->of_time, time_of(slices, cell));
}

// A cell does not keep each sample's weight, but those that are close in time are much alike.
void cy_course_add(struct cy_course *course, enum cy_side side, size_t slice,
		   const struct cy_tally *cell)
{
	double weight = (double)cell->weight;
	course->weights[side][slice] += (float)weight;
	course->squares[side] += cell->samples ? weight * weight / (double)cell->samples : 0;
}

void cy_course_merge(struct cy_course *sum, const struct cy_course *part)
{
	for (int side = 0; side < CY_SIDES; side++) {
		for (size_t slice = 0; slice < CY_SLICES; slice++)
			sum->weights[side][slice] += part->weights[side][slice];
		sum->squares[side] += part->squares[side];
	}
}
