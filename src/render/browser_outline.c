#include "render/browser_outline.h"

// A wish is its number in order of making, followed by these bits. Of a node's own wish and the
// deep ones above it, the latest holds.
enum {
	OPEN = 1,
	DEEP = 2,
	WISH_BITS = 2
};

enum {
	LINES_AHEAD = 8
};

static bool succeeds(struct cy_outline *outline, struct cy_error *err)
{
	outline->failure = cy_error_first(outline->failure, err);
	return !err;
}

static bool fits(struct cy_outline *outline, bool allocated)
{
	return succeeds(outline, allocated ? NULL : &cy_error_no_memory);
}

const struct cy_table *cy_outline_table(const struct cy_outline *outline)
{
	const struct cy_table_vec *tables = &outline->report.tables;
	return tables->count ? &tables->items[outline->table % tables->count] : NULL;
}

static uint64_t name_of(const struct cy_outline *outline, const struct cy_row *row)
{
	const struct cy_label *labels = outline->report.profile->labels.items;
	uint64_t name = 1;
	for (size_t key = 0; key < row->label_count; key++)
		name = cy_hash_mix(name, cy_hash_label(labels[row->labels[key]]));
	return name;
}

// ---- What is open ----

static uint64_t wish_for(const struct cy_outline *outline, uint64_t name, uint64_t inherited)
{
	const uint64_t *own = cy_u64_map_find(&outline->wishes, name);
	return own ? CY_MAX(*own, inherited) : inherited;
}

static uint64_t handed_down(uint64_t wish, uint64_t inherited)
{
	return wish & DEEP ? wish : inherited;
}

// Also turns *inherited into what the row's branches inherit.
static bool is_open(const struct cy_outline *outline, const struct cy_row *row, uint64_t *inherited)
{
	*inherited = outline->wish_for_all;
	if (row->parent->parent)
		is_open(outline, row->parent, inherited);
	uint64_t wish = wish_for(outline, name_of(outline, row), *inherited);
	*inherited = handed_down(wish, *inherited);
	return wish & OPEN;
}

char cy_outline_sign(const struct cy_outline *outline, const struct cy_row *row)
{
	if (!row->rows.count &&
	    !(outline->options.with_graphs && cy_row_weight(&outline->report, row, 0)))
		return ' ';
	return is_open(outline, row, &(uint64_t){ 0 }) ? '-' : '+';
}

// ---- Entries ----

// Returns whether any row beneath the parent passes the zooms.
static bool list_rows(struct cy_outline *outline, const struct cy_row *parent, bool in_sight)
{
	uint64_t whole = cy_outline_table(outline)->events[0]->weight;
	bool any = false;
	CY_FOR_EACH(item, &parent->rows) {
		struct cy_row *row = *item;
		if (!row->rows.count &&
		    !cy_zoom_passes(&outline->zoom, outline->report.profile, row))
			continue;
		size_t before = outline->entries.count;
		bool listed = in_sight && cy_percentage(cy_row_weight(&outline->report, row, 0),
							whole) >= outline->zoom.least_percentage;
		if (listed)
			fits(outline, cy_outline_entry_vec_push(&outline->entries,
								(struct cy_outline_entry){ row }));
		if (!row->rows.count) {
			outline->shown.samples += row->shares[0].samples;
			outline->shown.self += row->shares[0].self;
		} else if (!list_rows(outline, row,
				      listed && cy_outline_sign(outline, row) == '-')) {
			outline->entries.count = before;
			continue;
		}
		any = true;
	}
	return any;
}

static void forget_entries(struct cy_outline *outline)
{
	CY_FOR_EACH(entry, &outline->entries)
		cy_outline_line_vec_deinit(&entry->lines);
	outline->entries.count = 0;
	outline->shown = (struct cy_share){ 0 };
}

static void forget_graphs(struct cy_outline *outline)
{
	cy_outline_root_map_deinit(&outline->roots);
	cy_graph_deinit(&outline->graph);
	outline->graph = (struct cy_graph){ outline->report.profile, outline->options.graph };
}

// ---- Lines ----

static struct cy_graph_node *root_of(struct cy_outline *outline, struct cy_row *row)
{
	struct cy_graph_node **root = cy_outline_root_map_at(&outline->roots, (uintptr_t)row);
	if (!fits(outline, root) || *root)
		return root ? *root : NULL;
	row->found_paths.count = 0;
	*root = CY_ARENA_NEW(&outline->graph.arena, struct cy_graph_node, 1);
	if (!fits(outline, *root) ||
	    !succeeds(outline,
		      cy_path_finder_find(&outline->finder, cy_outline_table(outline), row,
					  outline->options.graph.order, &row->found_paths)))
		return NULL;
	(*root)->unsorted = (struct cy_paths){ row->found_paths.items, row->found_paths.count };
	(*root)->total.weight = cy_row_weight(&outline->report, row, 0);
	return *root;
}

// Whether a node that has not branched out yet would.
static bool goes_on(const struct cy_graph_node *node)
{
	CY_FOR_EACH(path, &node->unsorted)
		if (path->length > node->end)
			return true;
	return node->children.count;
}

static void list_branches(struct cy_outline *outline, struct cy_outline_entry *entry,
			  struct cy_graph_node *parent, struct cy_outline_line above,
			  uint64_t inherited)
{
	if (entry->lines.count >= entry->most_lines ||
	    !succeeds(outline, cy_graph_branch_out(&outline->graph, parent)))
		return;
	CY_FOR_EACH(node, &parent->children) {
		if (entry->lines.count >= entry->most_lines)
			return;
		const struct cy_frame *first = cy_graph_frame(&outline->graph, node, node->start);
		uint64_t name = cy_hash_mix(
			cy_hash_mix(above.name, cy_function_identity(first)),
			cy_hash_string(first->function ?: "") + first->detail +
				cy_frame_line(&outline->report.profile->frames, first).number);
		uint64_t wish = wish_for(outline, name, inherited);
		// An only branch is no choice, so it opens with its row.
		bool open = wish & OPEN ||
			    (!above.depth && parent->children.count == 1 && wish == inherited);
		struct cy_outline_line line = { first,
						name,
						node->total,
						parent->total.weight,
						above.depth + 1,
						open ? '-' : '+',
						true };
		if (node->end - node->start == 1 && !goes_on(node))
			line.sign = ' ';
		for (size_t i = node->start; i < (open ? node->end : node->start + 1); i++) {
			line.frame = cy_graph_frame(&outline->graph, node, i);
			line.is_first = i == node->start;
			fits(outline, cy_outline_line_vec_push(&entry->lines, line));
		}
		if (open)
			list_branches(outline, entry, node, line, handed_down(wish, inherited));
	}
}

// At least so many, if there are.
static const struct cy_outline_line_vec *lines_of(struct cy_outline *outline, size_t index,
						  size_t wanted)
{
	struct cy_outline_entry *entry = &outline->entries.items[index];
	uint64_t inherited;
	if (wanted <= entry->most_lines || entry->lines.count < entry->most_lines ||
	    entry->row->rows.count || !outline->options.with_graphs)
		return &entry->lines;
	entry->most_lines = CY_MIN(wanted, SIZE_MAX - LINES_AHEAD) + LINES_AHEAD;
	entry->lines.count = 0;
	struct cy_graph_node *root =
		is_open(outline, entry->row, &inherited) ? root_of(outline, entry->row) : NULL;
	if (root) {
		outline->graph.least_weight = cy_weight_at_percentage(
			root->total.weight, outline->options.graph.threshold);
		list_branches(outline, entry, root,
			      (struct cy_outline_line){ .name = name_of(outline, entry->row) },
			      inherited);
	}
	return &entry->lines;
}

const struct cy_outline_line *cy_outline_line(struct cy_outline *outline,
					      struct cy_outline_place place)
{
	return place.line ? &lines_of(outline, place.entry, place.line)->items[place.line - 1]
			  : NULL;
}

// ---- The cursor ----

static bool step_down(struct cy_outline *outline, struct cy_outline_place *place)
{
	if (place->line < lines_of(outline, place->entry, place->line + 1)->count)
		place->line++;
	else if (place->entry + 1 < outline->entries.count)
		*place = (struct cy_outline_place){ place->entry + 1 };
	else
		return false;
	return true;
}

static bool step_up(struct cy_outline *outline, struct cy_outline_place *place)
{
	if (place->line)
		place->line--;
	else if (place->entry)
		place->line = lines_of(outline, --place->entry, SIZE_MAX)->count;
	else
		return false;
	return true;
}

int cy_outline_step(struct cy_outline *outline, struct cy_outline_place *place, int lines)
{
	int done = 0;
	while (outline->entries.count && done < abs(lines) &&
	       (lines < 0 ? step_up : step_down)(outline, place))
		done++;
	return lines < 0 ? -done : done;
}

void cy_outline_move_to(struct cy_outline *outline, struct cy_outline_place place)
{
	outline->cursor = (struct cy_outline_place){ 0 };
	if (!outline->entries.count)
		return;
	place.entry = CY_MIN(place.entry, outline->entries.count - 1);
	if (place.line)
		place.line = CY_MIN(place.line, lines_of(outline, place.entry, place.line)->count);
	outline->cursor = place;
	outline->cursor_name = place.entry || place.line
				       ? name_of(outline, outline->entries.items[place.entry].row)
				       : 0;
}

// ---- Changes ----

void cy_outline_refilter(struct cy_outline *outline)
{
	forget_entries(outline);
	if (cy_outline_table(outline))
		list_rows(outline, cy_outline_table(outline)->top, true);
	size_t line = outline->cursor.line;
	outline->cursor = (struct cy_outline_place){ 0 };
	for (size_t i = 0; outline->cursor_name && i < outline->entries.count; i++) {
		if (name_of(outline, outline->entries.items[i].row) == outline->cursor_name) {
			outline->cursor = (struct cy_outline_place){
				i, CY_MIN(line, lines_of(outline, i, line)->count)
			};
			return;
		}
	}
}

void cy_outline_rebuild(struct cy_outline *outline, struct cy_profile *profile)
{
	struct cy_report_options options = outline->options;
	options.with_graphs = false;
	options.least_percentage = 0;
	cy_report_deinit(&outline->report);
	cy_path_finder_deinit(&outline->finder);
	if (!succeeds(outline, cy_report_init(&outline->report, profile, &options)) ||
	    (outline->options.with_graphs &&
	     !succeeds(outline, cy_path_finder_init(&outline->finder, &outline->report))))
		outline->report.tables.count = 0;
	forget_graphs(outline);
	cy_outline_refilter(outline);
}

void cy_outline_turn_graphs(struct cy_outline *outline)
{
	enum cy_graph_order *order = &outline->options.graph.order;
	*order = *order == CY_CALLERS_FIRST ? CY_CALLEES_FIRST : CY_CALLERS_FIRST;
	outline->cursor.line = 0;
	forget_graphs(outline);
	cy_outline_refilter(outline);
}

static void make_wish(struct cy_outline *outline, uint64_t name, unsigned bits)
{
	fits(outline,
	     cy_u64_map_set(&outline->wishes, name, ++outline->wish_count << WISH_BITS | bits));
	outline->cursor_name = name_of(outline, outline->entries.items[outline->cursor.entry].row);
	cy_outline_refilter(outline);
}

void cy_outline_toggle(struct cy_outline *outline, bool deep)
{
	if (!outline->entries.count)
		return;
	const struct cy_row *row = outline->entries.items[outline->cursor.entry].row;
	const struct cy_outline_line *line = cy_outline_line(outline, outline->cursor);
	for (; line && !line->is_first; line--)
		outline->cursor.line--;
	bool was_open = (line ? line->sign : cy_outline_sign(outline, row)) == '-';
	make_wish(outline, line ? line->name : name_of(outline, row),
		  (was_open ? 0 : OPEN) | (deep ? DEEP : 0));
}

void cy_outline_close_row(struct cy_outline *outline)
{
	outline->cursor.line = 0;
	if (outline->entries.count)
		make_wish(outline,
			  name_of(outline, outline->entries.items[outline->cursor.entry].row),
			  DEEP);
}

void cy_outline_open_all(struct cy_outline *outline, bool open)
{
	cy_u64_map_deinit(&outline->wishes);
	outline->wish_for_all = ++outline->wish_count << WISH_BITS | DEEP | (open ? OPEN : 0);
	outline->cursor.line = 0;
	cy_outline_refilter(outline);
}

void cy_outline_deinit(struct cy_outline *outline)
{
	forget_entries(outline);
	forget_graphs(outline);
	cy_outline_entry_vec_deinit(&outline->entries);
	cy_path_finder_deinit(&outline->finder);
	cy_u64_map_deinit(&outline->wishes);
	cy_report_deinit(&outline->report);
	cy_error_destroy(outline->failure);
	cy_zoom_deinit(&outline->zoom);
}
