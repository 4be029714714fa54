#include "render/export_folding.h"

#include "profile/import_line.h"
#include "render/export_cells.h"

void cy_folding_deinit(struct cy_folding *folding)
{
	cy_folded_name_vec_deinit(&folding->names);
	cy_tallies_deinit(&folding->stacks);
	cy_strings_deinit(&folding->texts);
	cy_folded_name_map_deinit(&folding->numbers);
	cy_u32_vec_deinit(&folding->names_of_frames);
	cy_u32_vec_deinit(&folding->frames);
	cy_u32_vec_deinit(&folding->words);
}

// The name's number plus 1, or 0 if memory has run out, as it has if there is no text.
static uint32_t number_of(struct cy_folding *folding, const char *text, const char *object)
{
	struct cy_folded_name name = { text, folding->with_objects ? object : NULL };
	uint32_t *number = text ? cy_folded_name_map_at(&folding->numbers, name) : NULL;
	if (number && !*number && cy_folded_name_vec_push(&folding->names, name))
		*number = (uint32_t)folding->names.count;
	return number ? *number : 0;
}

static struct cy_error *fold_cell(struct cy_folding *folding, const struct cy_profile *profile,
				  const struct cy_tally *cell)
{
	struct cy_u32_vec *words = &folding->words;
	CY_TRY(cy_export_stack(profile, cell, &folding->frames));
	CY_TRY_ALLOC(cy_u32_vec_reserve(words, CY_FOLDED_NAMES + 1 + folding->frames.count));
	words->count = 0;
	words->items[words->count++] = cell->words[CY_CELL_EVENT];

	struct cy_text comm = cy_export_label(profile, cell, folding->comm_key)->text;
	if (comm.length && !cy_text_is(comm, CY_UNKNOWN_NAME)) {
		uint32_t root = number_of(folding, cy_strings_intern(&folding->texts, comm), NULL);
		CY_TRY_ALLOC(root);
		words->items[words->count++] = root - 1;
	}
	for (size_t i = folding->frames.count; i--;) {
		const struct cy_frame *frame = &profile->frames.all.items[folding->frames.items[i]];
		uint32_t *name = &folding->names_of_frames.items[folding->frames.items[i]];
		if (!*name)
			CY_TRY_ALLOC(*name = number_of(folding,
						       cy_export_frame_name(&folding->texts, frame),
						       frame->object));
		words->items[words->count++] = *name - 1;
	}
	struct cy_tally *stack =
		cy_tallies_at(&folding->stacks, (struct cy_words){ words->items, words->count });
	CY_TRY_ALLOC(stack);
	stack->samples += cell->samples;
	stack->weight += cell->weight;
	return NULL;
}

static int by_words(const void *left, const void *right)
{
	const struct cy_tally *a = *(struct cy_tally *const *)left,
			      *b = *(struct cy_tally *const *)right;
	for (size_t i = 0; i < CY_MIN(a->length, b->length); i++)
		if (a->words[i] != b->words[i])
			return CY_COMPARE(a->words[i], b->words[i]);
	return CY_COMPARE(a->length, b->length);
}

struct cy_error *cy_fold(struct cy_folding *folding, const struct cy_profile *profile,
			 const struct cy_export_options *options)
{
	folding->comm_key = cy_export_keys_of(profile).comm;
	CY_TRY_ALLOC(cy_u32_vec_extend(&folding->names_of_frames, profile->frames.all.count));
	CY_FOR_EACH(cell, &profile->cells.all)
		if (cy_export_wants(options, cy_export_event(profile, *cell)))
			CY_TRY(fold_cell(folding, profile, *cell));
	cy_tally_vec_sort(&folding->stacks.all, by_words);
	return NULL;
}
