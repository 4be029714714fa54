#include "render/browser_zoom.h"

static const struct cy_label *label_at(const struct cy_profile *profile, const struct cy_row *row,
				       size_t key)
{
	return &profile->labels.items[row->labels[key]];
}

static const char *text_of(const struct cy_profile *profile, const struct cy_row *row,
			   const char *key_name)
{
	int key = cy_profile_key_index(&profile->options, key_name);
	if (key < 0 || (size_t)key >= row->label_count)
		return NULL;
	return cy_text_trim(label_at(profile, row, (size_t)key)->text).start;
}

static const struct cy_frame *any_frame(const struct cy_profile *profile, const struct cy_row *row)
{
	return row->rows.count ? any_frame(profile, row->rows.items[0])
			       : &profile->frames.all.items[row->frame];
}

const struct cy_frame *cy_row_function(const struct cy_profile *profile, const struct cy_row *row)
{
	return text_of(profile, row, "symbol") ? any_frame(profile, row) : NULL;
}

const char *cy_row_task(const struct cy_profile *profile, const struct cy_row *row)
{
	return text_of(profile, row, "pid") ?: text_of(profile, row, "tgid") ?: text_of(profile, row, "comm");
}

const char *cy_row_object(const struct cy_profile *profile, const struct cy_row *row)
{
	const char *name = text_of(profile, row, "dso") ?: text_of(profile, row, "dso_from");
	const struct cy_frame *frame = name ? NULL : cy_row_function(profile, row);
	return frame ? frame->object ?: "[unknown]" : name;
}

static bool contains(const struct cy_profile *profile, const struct cy_row *row, const char *part)
{
	const char *symbol = text_of(profile, row, "symbol");
	if (symbol)
		return strcasestr(symbol + CY_KEY_MARK_LENGTH, part);
	for (size_t key = 0; key < row->label_count; key++)
		if (strcasestr(label_at(profile, row, key)->text.start, part))
			return true;
	return false;
}

bool cy_zoom_passes(const struct cy_zoom *zoom, const struct cy_profile *profile,
		    const struct cy_row *row)
{
	return (!zoom->task || strcmp(cy_row_task(profile, row) ?: "", zoom->task) == 0) &&
	       (!zoom->object || strcmp(cy_row_object(profile, row) ?: "", zoom->object) == 0) &&
	       (!zoom->kernel || any_frame(profile, row)->mode == CY_MODE_KERNEL) &&
	       (!zoom->search || contains(profile, row, zoom->search));
}

void cy_zoom_deinit(struct cy_zoom *zoom)
{
	free(zoom->task);
	free(zoom->object);
	free(zoom->search);
}
