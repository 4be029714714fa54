// The table of `report --total-cycles`, in perf's columns.
#include <inttypes.h>

#include "render/branch_tables.h"

enum {
	RANGE_WIDTH = 70
};

struct view {
	struct cy_branch_tables tables;
	const struct cy_block_vec *all;
	size_t next;
};

struct table {
	const struct cy_block *items;
	size_t count;
	uint64_t sum_of_means; // of the blocks that are too light to show, too
};

static uint64_t mean_cycles(const struct cy_block *block)
{
	return block->cycles / block->runs;
}

static struct table take_shown(struct cy_branch_tables *tables,
			       const struct cy_branch_event *totals)
{
	struct view *view = CY_CONTAINER_OF(tables, struct view, tables);
	struct table table = { view->all->items + view->next };
	for (; view->next < view->all->count; view->next++) {
		const struct cy_block *block = &view->all->items[view->next];
		if (block->event != totals->event->index)
			break;
		table.count += cy_branch_tables_show(tables, block->cycles, totals->cycles);
		table.sum_of_means += mean_cycles(block);
	}
	return table;
}

// Here perf counts from the start of a function in decimal.
static void write_end(struct cy_branch_tables *tables, uint32_t number)
{
	const struct cy_frame *frame = cy_branch_tables_frame(tables, number);
	if (!number)
		cy_out_char(&tables->draft, '?');
	else if (frame->function)
		cy_out_printf(&tables->draft, "%s+%" PRIu64, frame->function, frame->detail);
	else
		cy_write_instruction(&tables->draft, frame);
}

static const char *range_of(struct cy_branch_tables *tables, const struct cy_block *block)
{
	cy_out_clear(&tables->draft);
	cy_out_char(&tables->draft, '[');
	write_end(tables, block->start);
	cy_out_string(&tables->draft, " -> ");
	write_end(tables, block->end);
	cy_out_char(&tables->draft, ']');
	return cy_out_contents(&tables->draft).start;
}

static struct cy_error *write_text(struct cy_branch_tables *tables,
				   const struct cy_branch_event *totals)
{
	struct cy_out *out = tables->out;
	struct table table = take_shown(tables, totals);
	if (!tables->style->quiet)
		cy_out_printf(
			out,
			"# Sampled cycles: %" PRIu64 "\n#\n"
			"# Sampled Cycles%%  Sampled Cycles  Avg Cycles%%  Avg Cycles  %*s  Shared Object\n#\n",
			totals->cycles, RANGE_WIDTH, "[Program Block Range]");
	CY_FOR_EACH(block, &table) {
		cy_render_percentage(out, cy_percentage(block->cycles, totals->cycles), 16);
		cy_out_decimal(out, block->cycles, 16);
		cy_render_percentage(out, cy_percentage(mean_cycles(block), table.sum_of_means),
				     12);
		cy_out_decimal(out, mean_cycles(block), 12);
		cy_out_printf(out, "  %*s  %s\n", RANGE_WIDTH, range_of(tables, block),
			      cy_object_name_of(cy_branch_tables_frame(tables, block->end)));
	}
	return NULL;
}

static struct cy_error *write_json(struct cy_branch_tables *tables,
				   const struct cy_branch_event *totals)
{
	struct cy_json *json = &tables->json;
	struct table table = take_shown(tables, totals);
	cy_json_begin_array(json, "rows");
	CY_FOR_EACH(block, &table) {
		cy_json_begin_object(json, NULL);
		if (block->start)
			cy_json_instruction(json, "start",
					    cy_branch_tables_frame(tables, block->start));
		else
			cy_json_null(json, "start");
		cy_json_instruction(json, "end", cy_branch_tables_frame(tables, block->end));
		cy_json_unsigned(json, "runs", block->runs);
		cy_json_unsigned(json, "cycles", block->cycles);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	return NULL;
}

struct cy_error *cy_render_blocks(struct cy_out *out, const struct cy_blocks *blocks,
				  const struct cy_branch_style *style)
{
	struct view view = { { out, &blocks->walk, style, write_text, write_json }, &blocks->all };
	return cy_branch_tables_write(&view.tables);
}
