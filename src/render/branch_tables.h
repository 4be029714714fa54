// What the views of branches have in common: the frame round their tables, and the names of places.
#pragma once

#include "base/json.h"
#include "profile/report.h"
#include "render/branch_views.h"

// A view embeds this. Each call writes the table of one event; `write_json` adds to its object.
struct cy_branch_tables {
	struct cy_out *out;
	const struct cy_branch_walk *walk;
	const struct cy_branch_style *style;
	struct cy_error *(*write_text)(struct cy_branch_tables *tables,
				       const struct cy_branch_event *totals);
	struct cy_error *(*write_json)(struct cy_branch_tables *tables,
				       const struct cy_branch_event *totals);
	struct cy_json json;
	struct cy_out draft; // for text whose length must be known
};

struct cy_error *cy_branch_tables_write(struct cy_branch_tables *tables);

static inline const struct cy_frame *cy_branch_tables_frame(const struct cy_branch_tables *tables,
							    uint32_t number)
{
	return &tables->walk->frames.all.items[number];
}

static inline bool cy_branch_tables_show(const struct cy_branch_tables *tables, uint64_t part,
					 uint64_t whole)
{
	return cy_percentage(part, whole) >= tables->style->least_percentage;
}

static inline const char *cy_object_name_of(const struct cy_frame *frame)
{
	return frame->object ?: "[unknown]";
}

// "[k] " and so on.
void cy_write_mode_mark(struct cy_out *out, const struct cy_frame *frame);
// "parse+0x24" or, without a symbol, the offset in the object.
void cy_write_instruction(struct cy_out *out, const struct cy_frame *frame);
void cy_json_instruction(struct cy_json *json, const char *key, const struct cy_frame *frame);
// What the event's hardware does not record is null.
void cy_json_branch_counts(struct cy_json *json, const struct cy_branch_counts *counts,
			   const struct cy_branch_event *totals);
