#include "profile/report.h"

#include "profile/report_order.h"

// Where an event's samples go.
struct seat {
	uint32_t table, column;
};

// The row that a frame had last.
struct recent_row {
	uint64_t context; // plus 1
	struct cy_row *row;
};

struct builder {
	struct cy_report *report;
	struct cy_profile *profile;
	struct seat *seats;
	// Cells with the same table and labels differ only in their frames. Such a context and a
	// frame decide the row.
	struct cy_tallies contexts;
	struct cy_number_map row_numbers; // plus 1
	struct recent_row *recent_rows;	  // by frame; null without stacks
	const struct cy_tally *recent_context;
};

// One cell, while its rows are looked up.
struct visit {
	const struct cy_tally *cell;
	struct seat seat;
	uint64_t context;
};

void cy_report_deinit(struct cy_report *report)
{
	CY_FOR_EACH(row, &report->all_rows) {
		cy_row_vec_deinit(&(*row)->rows);
		cy_path_vec_deinit(&(*row)->found_paths);
	}
	cy_row_vec_deinit(&report->all_rows);
	cy_tallies_deinit(&report->row_keys);
	cy_table_vec_deinit(&report->tables);
	cy_arena_deinit(&report->arena);
}

// A row's key is its table's number and its labels. That of a table's top has no labels.
static struct cy_error *find_row(struct cy_report *report, struct cy_words key, uint32_t *ret)
{
	struct cy_tally *known = cy_tallies_at(&report->row_keys, key);
	CY_TRY_ALLOC(known);
	*ret = known->number;
	if (known->number < report->all_rows.count)
		return NULL;
	size_t shares_size =
		report->tables.items[key.items[0]].event_count * sizeof(struct cy_share);
	struct cy_row *row = cy_arena_alloc(&report->arena, 1, sizeof(*row) + shares_size);
	CY_TRY_ALLOC(row && cy_row_vec_push(&report->all_rows, row));
	if (report->profile->options.with_data_sources)
		CY_TRY_ALLOC(row->parts = CY_ARENA_NEW(&report->arena, struct cy_parts, 1));
	row->labels = known->words + 1;
	row->label_count = key.count - 1;
	if (!row->label_count)
		return NULL;
	uint32_t parent;
	key.count = report->options.hierarchy ? key.count - 1 : 1;
	CY_TRY(find_row(report, key, &parent));
	row->parent = report->all_rows.items[parent];
	CY_TRY_ALLOC(cy_row_vec_push(&row->parent->rows, row));
	return NULL;
}

static struct cy_error *add_table(struct builder *builder, size_t first, size_t count, bool forced)
{
	struct cy_report *report = builder->report;
	const struct cy_profile_event *events = builder->profile->events.items;
	struct cy_table table = { .leader = forced ? NULL : &events[first] };
	CY_TRY_ALLOC(table.events =
			     CY_ARENA_NEW(&report->arena, const struct cy_profile_event *, count));
	uint32_t number = (uint32_t)report->tables.count, top;
	for (size_t event = first; event < first + count; event++) {
		if (!events[event].samples)
			continue;
		builder->seats[event] = (struct seat){ number, (uint32_t)table.event_count };
		table.events[table.event_count++] = &events[event];
	}
	if (!table.event_count)
		return NULL;
	CY_TRY_ALLOC(cy_table_vec_push(&report->tables, table));
	CY_TRY(find_row(report, (struct cy_words){ &number, 1 }, &top));
	report->tables.items[number].top = report->all_rows.items[top];
	return NULL;
}

static struct cy_error *add_tables(struct builder *builder)
{
	const struct cy_profile_event_vec *events = &builder->profile->events;
	enum cy_grouping grouping = builder->report->options.grouping;
	CY_TRY_ALLOC(builder->seats =
			     CY_ARENA_NEW(&builder->report->arena, struct seat, events->count));
	bool has_groups = false;
	CY_FOR_EACH(event, events)
		has_groups |= event->group_size > 1;
	if (grouping == CY_GROUPS_FORCED && !has_groups)
		return add_table(builder, 0, events->count, true);
	for (size_t first = 0, count; first < events->count; first += count) {
		count = grouping == CY_GROUPS_NONE ? 1 : events->items[first].group_size;
		CY_TRY(add_table(builder, first, count, false));
	}
	return NULL;
}

static struct cy_error *start_visit(struct builder *builder, const struct cy_tally *cell,
				    struct visit *ret)
{
	*ret = (struct visit){ cell, builder->seats[cell->words[CY_CELL_EVENT]] };
	if (!builder->profile->options.with_stacks)
		return NULL;
	uint32_t words[1 + CY_MAX_KEYS] = { ret->seat.table };
	size_t count = 1;
	for (size_t at = CY_CELL_VALUES; at < builder->profile->data_source_at; at += 2)
		words[count++] = cell->words[at];
	const struct cy_tally *context = builder->recent_context;
	if (!context || memcmp(context->words, words, count * sizeof(*words)) != 0)
		context = cy_tallies_at(&builder->contexts, (struct cy_words){ words, count });
	builder->recent_context = context;
	CY_TRY_ALLOC(context);
	ret->context = (uint64_t)context->number << 32;
	return NULL;
}

static struct cy_error *work_out_row(struct builder *builder, const struct visit *visit,
				     uint32_t frame, uint32_t *ret)
{
	const struct cy_profile_options *options = &builder->profile->options;
	const uint32_t *label = visit->cell->words + CY_CELL_VALUES;
	uint32_t words[1 + CY_MAX_KEYS] = { visit->seat.table };
	for (size_t key = 0; key < options->key_count; key++) {
		if (options->keys[key]->value) {
			words[1 + key] = *label;
			label += 2;
		} else {
			CY_TRY(cy_profile_label(builder->profile, key, frame, &words[1 + key]));
		}
	}
	return find_row(builder->report, (struct cy_words){ words, 1 + options->key_count }, ret);
}

static struct cy_error *look_up_row(struct builder *builder, const struct visit *visit,
				    uint32_t frame, struct cy_row **ret)
{
	// Without stacks few cells share a row, so remembering rows would cost more than it saves.
	uint32_t none = 0;
	uint32_t *known = builder->recent_rows
				  ? cy_number_map_at(&builder->row_numbers, visit->context | frame)
				  : &none;
	CY_TRY_ALLOC(known);
	if (!*known) {
		uint32_t number;
		CY_TRY(work_out_row(builder, visit, frame, &number));
		*known = number + 1;
		builder->report->all_rows.items[number]->frame = frame;
	}
	*ret = builder->report->all_rows.items[*known - 1];
	if (builder->recent_rows)
		builder->recent_rows[frame] = (struct recent_row){ visit->context + 1, *ret };
	return NULL;
}

CY_INLINE struct cy_error *row_of(struct builder *builder, const struct visit *visit,
				  uint32_t frame, struct cy_row **ret)
{
	const struct recent_row *recent = builder->recent_rows;
	if (CY_UNLIKELY(!recent || recent[frame].context != visit->context + 1))
		return look_up_row(builder, visit, frame, ret);
	*ret = recent[frame].row;
	return NULL;
}

// A cell counts once in a row, however often its stack passes through that.
static bool is_first_visit(struct cy_row *row, const struct cy_tally *cell)
{
	bool first = row->last_cell != cell->number + 1;
	row->last_cell = cell->number + 1;
	return first;
}

CY_INLINE void add_children(struct cy_row *row, const struct visit *visit)
{
	for (; row && is_first_visit(row, visit->cell); row = row->parent) {
		row->shares[visit->seat.column].children += visit->cell->weight;
		row->cell_count++;
	}
}

static void add_self(struct cy_row *row, const struct visit *visit, enum cy_mode mode)
{
	for (; row; row = row->parent) {
		struct cy_share *share = &row->shares[visit->seat.column];
		share->samples += visit->cell->samples;
		share->self += visit->cell->weight;
		share->in_kernel += mode == CY_MODE_KERNEL ? visit->cell->weight : 0;
		share->in_user += mode == CY_MODE_USER ? visit->cell->weight : 0;
	}
}

static void add_parts(struct cy_row *row, uint64_t data_src, uint64_t weight)
{
	for (; row; row = row->parent)
		for (size_t i = 0; i < CY_BREAKDOWNS; i++)
			row->parts->of[i][cy_breakdown_part(&cy_breakdowns[i], data_src)] += weight;
}

static struct cy_error *add_shares(struct builder *builder, const struct cy_tally *cell)
{
	struct visit visit;
	struct cy_row *row;
	uint32_t leaf = cell->words[CY_CELL_LEAF];
	CY_TRY(start_visit(builder, cell, &visit));
	CY_TRY(row_of(builder, &visit, leaf, &row));
	add_self(row, &visit, builder->profile->frames.all.items[leaf].mode);
	if (row->parts)
		add_parts(row, cy_cell_value(cell, builder->profile->data_source_at), cell->weight);
	if (!builder->report->options.with_children) {
		row->cell_count++;
		return NULL;
	}
	add_children(row, &visit);
	struct cy_words stack = cy_cell_stack(builder->profile, cell);
	CY_FOR_EACH(frame, &stack) {
		CY_TRY(row_of(builder, &visit, *frame, &row));
		add_children(row, &visit);
	}
	return NULL;
}

CY_INLINE void offer_path(struct cy_row *row, struct cy_path path)
{
	if (row->has_graph && is_first_visit(row, path.cell))
		row->paths.items[row->paths.count++] = path;
}

// The leaf's row gets the whole stack. Each other row gets it from where it first shows in it.
static struct cy_error *add_paths(struct builder *builder, const struct cy_tally *cell)
{
	const struct cy_report_options *options = &builder->report->options;
	struct cy_words stack = cy_cell_stack(builder->profile, cell);
	struct visit visit;
	CY_TRY(start_visit(builder, cell, &visit));
	if (visit.seat.column || !stack.count)
		return NULL;
	bool outside_in = options->graph.order == CY_CALLERS_FIRST;
	uint32_t depth = (uint32_t)stack.count;
	uint32_t to_twin = builder->profile->has_twin_stacks ? depth : 0;
	struct cy_path path = { cell, cell->length - (outside_in ? 1 : depth), depth };
	struct cy_row *row;
	CY_TRY(row_of(builder, &visit, cell->words[CY_CELL_LEAF], &row));
	offer_path(row, path);
	for (; options->with_children && path.length; path.length--) {
		CY_TRY(row_of(builder, &visit, cell->words[path.first - to_twin], &row));
		offer_path(row, path);
		path.first = outside_in ? path.first - 1 : path.first + 1;
	}
	return NULL;
}

static struct cy_error *add_all_paths(struct builder *builder)
{
	struct cy_report *report = builder->report;
	CY_FOR_EACH(item, &report->all_rows) {
		struct cy_row *row = *item;
		if (!row->has_graph)
			continue;
		// A cell offers a row one path at most, so offer_path() need not look for room.
		row->paths.items = CY_ARENA_NEW(&report->arena, struct cy_path, row->cell_count);
		CY_TRY_ALLOC(row->paths.items);
		row->last_cell = 0;
	}
	CY_FOR_EACH(cell, &builder->profile->cells.all)
		CY_TRY(add_paths(builder, *cell));
	return NULL;
}

static struct cy_error *build(struct builder *builder)
{
	struct cy_report *report = builder->report;
	if (builder->profile->options.with_stacks)
		CY_TRY_ALLOC(builder->recent_rows = calloc(builder->profile->frames.all.count,
							   sizeof(struct recent_row)));
	CY_TRY(add_tables(builder));
	CY_FOR_EACH(cell, &builder->profile->cells.all)
		CY_TRY(add_shares(builder, *cell));
	CY_TRY(cy_report_arrange(report));
	return report->options.with_graphs ? add_all_paths(builder) : NULL;
}

struct cy_error *cy_report_init(struct cy_report *report, struct cy_profile *profile,
				const struct cy_report_options *options)
{
	*report = (struct cy_report){ .profile = profile, .options = *options };
	struct builder builder = { .report = report, .profile = profile };
	struct cy_error *err = build(&builder);
	cy_tallies_deinit(&builder.contexts);
	cy_number_map_deinit(&builder.row_numbers);
	free(builder.recent_rows);
	return err;
}
