// What each key does in the table.
#include "render/browser_state.h"

// ---- Zooms ----

static void set_zoom(struct cy_browser *browser, char **zoom, const char *name)
{
	free(*zoom);
	*zoom = name && *name ? strdup(name) : NULL;
	cy_outline_refilter(&browser->outline);
}

static void toggle_zoom(struct cy_browser *browser, char **zoom, const char *name, const char *keys)
{
	if (*zoom || name)
		set_zoom(browser, zoom, *zoom ? NULL : name);
	else
		cy_browser_say(browser, "That zoom needs a row with the sort key %s.", keys);
}

static void toggle_kernel(struct cy_browser *browser)
{
	struct cy_outline *outline = &browser->outline;
	const struct cy_profile_options *options = &outline->report.profile->options;
	if (cy_profile_key_index(options, "dso") < 0 && cy_profile_key_index(options, "symbol") < 0)
		return cy_browser_say(browser, "That zoom needs the sort key dso or symbol.");
	outline->zoom.kernel = !outline->zoom.kernel;
	set_zoom(browser, &outline->zoom.object, NULL);
}

static void search(struct cy_browser *browser, const char *text)
{
	browser->outline.cursor_name = 0;
	set_zoom(browser, &browser->outline.zoom.search, text);
}

static void set_limit(struct cy_browser *browser, const char *text)
{
	char *end;
	double limit = strtod(text, &end);
	if (end[strspn(end, "% ")] || !(limit >= 0 && limit <= 100))
		return cy_browser_say(browser, "'%s' is not a percentage.", text);
	browser->outline.zoom.least_percentage = limit;
	cy_outline_refilter(&browser->outline);
}

// From the narrowest zoom to the widest. False if there was none.
static bool zoom_out(struct cy_browser *browser)
{
	struct cy_zoom *zoom = &browser->outline.zoom;
	if (!zoom->search && !zoom->object && zoom->kernel) {
		zoom->kernel = false;
		cy_outline_refilter(&browser->outline);
		return true;
	}
	char **narrowest = zoom->search	  ? &zoom->search
			   : zoom->object ? &zoom->object
					  : &zoom->task;
	if (!*narrowest)
		return false;
	set_zoom(browser, narrowest, NULL);
	return true;
}

// ---- The table ----

// What the cursor is on. Any of it may be null.
struct subject {
	const struct cy_frame *frame;
	const char *task, *object;
	char sign;
};

static struct subject subject_of(struct cy_outline *outline)
{
	if (!outline->entries.count)
		return (struct subject){ .sign = ' ' };
	const struct cy_row *row = outline->entries.items[outline->cursor.entry].row;
	const struct cy_outline_line *line = cy_outline_line(outline, outline->cursor);
	const struct cy_profile *profile = outline->report.profile;
	struct subject subject = { cy_row_function(profile, row), cy_row_task(profile, row),
				   cy_row_object(profile, row), cy_outline_sign(outline, row) };
	if (line) {
		subject.frame = line->frame;
		subject.sign = line->sign;
	}
	return subject;
}

static void offer(struct cy_sheet *menu, int key, const char *action, const char *name)
{
	if (name)
		cy_sheet_add(menu, (struct cy_sheet_line){ cy_arena_printf(&menu->arena, "%c  %s%s",
									   key, action, name),
							   .key = key });
}

static void show_menu(struct cy_browser *browser, struct subject subject)
{
	const struct cy_outline *outline = &browser->outline;
	const struct cy_zoom *zoom = &outline->zoom;
	struct cy_sheet *menu = cy_browser_open_popup(browser, "Menu", "Enter choose  Esc back");
	if (subject.frame && browser->options.annotate)
		offer(menu, 'a', "Annotate ", subject.frame->function);
	offer(menu, 't', zoom->task ? "Zoom out of thread " : "Zoom into thread ",
	      zoom->task ?: subject.task);
	offer(menu, 'd', zoom->object ? "Zoom out of DSO " : "Zoom into DSO ",
	      zoom->object ?: subject.object);
	if (subject.sign != ' ')
		offer(menu, '+', subject.sign == '+' ? "Expand" : "Collapse", " one level");
	if (outline->options.with_graphs)
		offer(menu, 'o', "Show ",
		      outline->options.graph.order == CY_CALLERS_FIRST ? "callers" : "callees");
	offer(menu, 'q', "Exit", "");
}

static bool move_in_table(struct cy_browser *browser, int key)
{
	struct cy_outline *outline = &browser->outline;
	struct cy_outline_place place = outline->cursor;
	int lines = cy_browser_lines_of_key(browser, key),
	    *cursor_line = &browser->view.cursor_line;
	if (key == CY_PRESS_HOME) {
		place = (struct cy_outline_place){ 0 };
	} else if (key == CY_PRESS_END) {
		place = (struct cy_outline_place){ SIZE_MAX, SIZE_MAX };
	} else if (lines) {
		// A page turns under the cursor, which stays where it is in the window.
		int moved = cy_outline_step(outline, &place, lines);
		*cursor_line += abs(lines) == 1 ? moved : 0;
	} else {
		return false;
	}
	cy_outline_move_to(outline, place);
	return true;
}

static void switch_table(struct cy_browser *browser, bool forward)
{
	struct cy_outline *outline = &browser->outline;
	size_t count = outline->report.tables.count;
	if (count < 2)
		return cy_browser_say(browser, "No other event has samples.");
	outline->table = (outline->table + (forward ? 1 : count - 1)) % count;
	outline->cursor_name = 0;
	cy_outline_refilter(outline);
}

static void sort_by_event(struct cy_browser *browser, size_t event)
{
	struct cy_outline *outline = &browser->outline;
	const struct cy_table *table = cy_outline_table(outline);
	if (!table || event >= table->event_count)
		return cy_browser_say(browser, "This table has no event %zu.", event);
	if (event == outline->options.sorting_event)
		return;
	outline->options.sorting_event = event;
	outline->cursor_name = 0;
	cy_outline_rebuild(outline, outline->report.profile);
}

static void turn_graphs(struct cy_browser *browser)
{
	if (!browser->outline.options.with_graphs)
		return cy_browser_say(browser, "There are no call graphs.");
	cy_outline_turn_graphs(&browser->outline);
	cy_browser_say(browser, "Call graphs now lead to the %s.",
		       browser->outline.options.graph.order == CY_CALLERS_FIRST ? "callees"
										: "callers");
}

void cy_browser_press_in_table(struct cy_browser *browser, int key)
{
	struct cy_outline *outline = &browser->outline;
	struct cy_table_view *view = &browser->view;
	if (move_in_table(browser, key))
		return;
	struct subject subject = subject_of(outline);
	switch (key) {
	case '+':
	case 'e':
		return cy_outline_toggle(outline, key == 'e');
	case 'c':
		return cy_outline_close_row(outline);
	case 'E':
	case 'C':
		return cy_outline_open_all(outline, key == 'E');
	case 'o':
		return turn_graphs(browser);
	case 'a':
		return cy_browser_annotate(browser, subject.frame);
	case 't':
		return toggle_zoom(browser, &outline->zoom.task, subject.task, "comm or pid");
	case 'd':
		return toggle_zoom(browser, &outline->zoom.object, subject.object, "dso or symbol");
	case 'k':
		return toggle_kernel(browser);
	case '/':
		browser->prompt = (struct cy_prompt){ "Search", search, true };
		return search(browser, "");
	case 'L':
		browser->prompt =
			(struct cy_prompt){ "Hide rows below this percentage", set_limit };
		return;
	case '\t':
	case CY_PRESS_BACK_TAB:
		return switch_table(browser, key == '\t');
	case 'm':
	case CY_PRESS_ENTER:
		return show_menu(browser, subject);
	case 'i':
		return cy_browser_show_information(browser);
	case 'F':
		view->relative = !view->relative;
		return cy_browser_say(browser, "Shares are now of %s.",
				      view->relative ? "the zoomed rows" : "all samples");
	case 'H':
		view->without_headings = !view->without_headings;
		return;
	case 'V':
		view->with_objects = !view->with_objects;
		return;
	case CY_PRESS_RIGHT:
		view->shift += CY_SHIFT_STEP;
		return;
	case CY_PRESS_LEFT:
		if (view->shift)
			view->shift -= CY_SHIFT_STEP;
		else
			zoom_out(browser);
		return;
	case CY_PRESS_ESCAPE:
		if (!zoom_out(browser))
			offer(cy_browser_open_popup(browser, "Leave the browser?",
						    "Enter leave  Esc stay"),
			      'q', "Exit", "");
		return;
	case 'q':
		browser->left = true;
		return;
	default:
		if (key >= '0' && key <= '9')
			return sort_by_event(browser, (size_t)(key - '0'));
		return cy_browser_hand_on(browser, key, true);
	}
}
