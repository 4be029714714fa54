// What each key does. Where perf's browser has a key for the same thing, it is that one.
#include <stdarg.h>
#include <stdio.h>

#include "render/browser_state.h"
#include "render/report_notes.h"

enum {
	SHIFT_STEP = 16,
	HELP_KEY_WIDTH = 14
};

static const char moving_help[] =
	"Up Down\tmove by a line; PgUp, PgDn and Space by a page; Home and End\n"
	"Left Right\tscroll sideways\n";

static const char table_help[] =
	"+\texpand or collapse one level of the call graph\n"
	"e c\texpand, or collapse, everything beneath the cursor\n"
	"E C\texpand, or collapse, all rows\n"
	"o\tshow callers in place of callees, or back\n"
	"a\tannotate the function\n"
	"/\tsearch: keep the symbols that contain a text\n"
	"t d k\tzoom into the row's thread, its object or the kernel, or out\n"
	"Esc\tzoom out\n"
	"Enter m\tmenu for the row\n"
	"Tab\tnext event; Shift-Tab for the previous one\n"
	"0-9\tsort by that event of a group\n"
	"F\tshares of the zoomed rows, or of all\n"
	"L\thide rows below a percentage\n"
	"H V\tshow or hide the headings, or the objects in call graphs\n"
	"i w\tinformation on the samples, and warnings\n"
	"q Ctrl-C\tquit\n";

static const char code_help[] = "H\tthe hottest line\n"
				"Tab\tthe next hottest; Shift-Tab goes back\n"
				"Enter\tfollow a jump or a call\n"
				"s\tsource and instructions, instructions alone, or source alone\n"
				"/ n\tsearch, and search again\n"
				"q Esc\tgo back\n";

CY_PRINTF(2, 3) static void say(struct cy_browser *browser, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vsnprintf(browser->message, sizeof(browser->message), format, args);
	va_end(args);
}

// How many lines a key moves the cursor, short of Home and End.
static int lines_of_key(const struct cy_browser *browser, int key)
{
	int page = CY_MAX(browser->pen.height - 3, 1);
	if (key == CY_PRESS_UP || key == CY_PRESS_DOWN)
		return key == CY_PRESS_UP ? -1 : 1;
	return key == CY_PRESS_PAGE_UP ? -page : key == CY_PRESS_PAGE_DOWN || key == ' ' ? page : 0;
}

// ---- Popups ----

static struct cy_sheet *open_popup(struct cy_browser *browser, const char *title, const char *hint)
{
	cy_sheet_deinit(&browser->popup);
	browser->popup = (struct cy_sheet){ title, hint };
	return &browser->popup;
}

static void add_help(struct cy_sheet *sheet, const char *help)
{
	struct cy_text rest = cy_text_of(help ?: ""), line, keys;
	while (cy_text_take_line(&rest, &line) && cy_text_take_item(&line, '\t', &keys))
		cy_sheet_add(sheet,
			     (struct cy_sheet_line){ cy_arena_printf(
				     &sheet->arena, "%-*.*s%.*s", HELP_KEY_WIDTH,
				     CY_TEXT_ARGS(keys), CY_TEXT_ARGS(cy_text_trim(line))) });
}

static void show_help(struct cy_browser *browser)
{
	struct cy_sheet *sheet = open_popup(browser, "Help", "q back");
	add_help(sheet, moving_help);
	add_help(sheet, browser->code.title ? code_help : table_help);
	add_help(sheet, browser->code.title ? NULL : browser->options.more_help);
}

static void show_prose(struct cy_browser *browser, const char *title, const char *text)
{
	cy_sheet_add_prose(open_popup(browser, title, "q back"), text, CY_INK_PLAIN,
			   CY_MAX(browser->pen.width - 2, 1));
}

static void show_warnings(struct cy_browser *browser)
{
	pthread_mutex_lock(&browser->lock);
	show_prose(browser, "Warnings",
		   browser->warning_count ? cy_out_contents(&browser->warnings).start
					  : "There are none.");
	browser->warnings_read = browser->warning_count;
	pthread_mutex_unlock(&browser->lock);
}

static void show_information(struct cy_browser *browser)
{
	const struct cy_profile *profile = browser->outline.report.profile;
	CY_SCOPED(cy_out) text;
	cy_out_init_memory(&text);
	CY_FOR_EACH(origin, &profile->origins)
		cy_out_printf(&text, "Input: %s\n", origin->path ?: "");
	CY_FOR_EACH(event, &profile->events)
		cy_out_printf(&text, "Event '%s': %ju samples\n", event->name,
			      (uintmax_t)event->samples);
	cy_out_printf(&text, "Lost samples: %ju\n", (uintmax_t)profile->lost_samples);
	cy_render_stack_account(&text, &profile->stacks, "");
	cy_render_thread_times(&text, &profile->times, "");
	show_prose(browser, "Information", cy_out_contents(&text).start);
}

static bool move_in_sheet(const struct cy_browser *browser, struct cy_sheet *sheet, int key)
{
	if (key == CY_PRESS_HOME || key == CY_PRESS_END)
		cy_sheet_move(sheet,
			      (key == CY_PRESS_HOME ? -1 : 1) * (ptrdiff_t)sheet->lines.count);
	else if (key == CY_PRESS_RIGHT || (key == CY_PRESS_LEFT && sheet->shift))
		sheet->shift += key == CY_PRESS_RIGHT ? SHIFT_STEP : -SHIFT_STEP;
	else if (lines_of_key(browser, key))
		cy_sheet_move(sheet, lines_of_key(browser, key));
	else
		return false;
	return true;
}

static void press_in_popup(struct cy_browser *browser, int key)
{
	struct cy_sheet *sheet = &browser->popup;
	int chosen = sheet->lines.count ? sheet->lines.items[sheet->cursor].key : 0;
	bool chooses = chosen && (key == CY_PRESS_ENTER || key == CY_PRESS_RIGHT);
	if (!chooses && move_in_sheet(browser, sheet, key))
		return;
	cy_sheet_deinit(sheet);
	if (chooses)
		cy_browser_press(browser, chosen);
}

// ---- Prompts ----

// Where it starts, in UTF-8.
static size_t last_character(const char *text, size_t length)
{
	while (length > 1 && (text[length - 1] & 0xc0) == 0x80)
		length--;
	return length ? length - 1 : 0;
}

static void press_in_prompt(struct cy_browser *browser, int key)
{
	struct cy_prompt *prompt = &browser->prompt;
	size_t length = strlen(prompt->answer);
	if (key == CY_PRESS_ESCAPE || key == CY_PRESS_CLEAR)
		length = 0;
	else if (key == CY_PRESS_BACKSPACE)
		length = last_character(prompt->answer, length);
	else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof(prompt->answer))
		prompt->answer[length++] = (char)key;
	prompt->answer[length] = '\0';
	if (key == CY_PRESS_ENTER || key == CY_PRESS_ESCAPE)
		prompt->question = NULL;
	if (key == CY_PRESS_ENTER || prompt->is_live)
		prompt->take(browser, prompt->answer);
}

// ---- Code ----

static void lay_out_code(struct cy_browser *browser)
{
	cy_sheet_deinit(&browser->code);
	cy_sheet_of_code(&browser->code, browser->annotation, browser->code_form,
			 browser->pen.width);
}

void cy_browser_open_code(struct cy_browser *browser, struct cy_annotation *annotation)
{
	cy_annotation_destroy(browser->annotation);
	browser->annotation = annotation;
	lay_out_code(browser);
}

static void annotate(struct cy_browser *browser, const struct cy_frame *frame)
{
	const struct cy_outline *outline = &browser->outline;
	const struct cy_table *table = cy_outline_table(outline);
	if (!browser->options.annotate || !table) {
		say(browser, "This view cannot annotate other code.");
	} else if (!frame || !frame->function) {
		say(browser, "There is no function here to annotate.");
	} else {
		struct cy_annotation *annotation = NULL;
		size_t event =
			(size_t)(table->events[outline->options.sorting_event < table->event_count
						       ? outline->options.sorting_event
						       : 0] -
				 outline->report.profile->events.items);
		CY_AUTO(cy_error) *err = browser->options.annotate(browser->options.context, frame,
								   event, &annotation);
		if (err)
			say(browser, "%s", err->message);
		else
			cy_browser_open_code(browser, annotation);
	}
}

static void follow(struct cy_browser *browser)
{
	struct cy_sheet *sheet = &browser->code;
	const struct cy_sheet_line *line =
		sheet->lines.count ? &sheet->lines.items[sheet->cursor] : NULL;
	if (line && line->target)
		sheet->cursor = line->target - 1;
	else if (line && line->callee)
		annotate(browser, &(struct cy_frame){ browser->annotation->object, line->callee });
	else
		say(browser, "Enter follows jumps and calls.");
}

static void find_in_code(struct cy_browser *browser, const char *text)
{
	if (*text)
		snprintf(browser->sought, sizeof(browser->sought), "%s", text);
	if (!cy_sheet_find(&browser->code, browser->sought))
		say(browser, "No line has '%s'.", browser->sought);
}

static void press_in_code(struct cy_browser *browser, int key)
{
	if (move_in_sheet(browser, &browser->code, key))
		return;
	switch (key) {
	case 'H':
		return cy_sheet_move_to_hottest(&browser->code);
	case '\t':
	case CY_PRESS_BACK_TAB:
		return cy_sheet_move_by_heat(&browser->code, key == '\t' ? 1 : -1);
	case CY_PRESS_ENTER:
		return follow(browser);
	case 's':
		browser->code_form = (browser->code_form + 1) % CY_CODE_FORMS;
		return lay_out_code(browser);
	case '/':
		browser->prompt = (struct cy_prompt){ "Search", find_in_code };
		return;
	case 'n':
		return find_in_code(browser, "");
	case 'q':
	case CY_PRESS_ESCAPE:
	case CY_PRESS_LEFT:
		cy_sheet_deinit(&browser->code);
		browser->left = !browser->outline.report.profile;
		return;
	default:
		say(browser, "That key does nothing here; ? lists those that do.");
	}
}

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
		say(browser, "That zoom needs a row with the sort key %s.", keys);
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
		return say(browser, "'%s' is not a percentage.", text);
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
	struct subject subject = { cy_outline_frame(outline, row), cy_outline_task(outline, row),
				   cy_outline_object(outline, row), cy_outline_sign(outline, row) };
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
	struct cy_sheet *menu = open_popup(browser, "Menu", "Enter choose  Esc back");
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
	int lines = lines_of_key(browser, key), *cursor_line = &browser->view.cursor_line;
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
		return say(browser, "No other event has samples.");
	outline->table = (outline->table + (forward ? 1 : count - 1)) % count;
	outline->cursor_name = 0;
	cy_outline_refilter(outline);
}

static void sort_by_event(struct cy_browser *browser, size_t event)
{
	struct cy_outline *outline = &browser->outline;
	const struct cy_table *table = cy_outline_table(outline);
	if (!table || event >= table->event_count)
		return say(browser, "This table has no event %zu.", event);
	if (event == outline->options.sorting_event)
		return;
	outline->options.sorting_event = event;
	outline->cursor_name = 0;
	cy_outline_rebuild(outline, outline->report.profile);
}

static void turn_graphs(struct cy_browser *browser)
{
	if (!browser->outline.options.with_graphs)
		return say(browser, "There are no call graphs.");
	cy_outline_turn_graphs(&browser->outline);
	say(browser, "Call graphs now lead to the %s.",
	    browser->outline.options.graph.order == CY_CALLERS_FIRST ? "callees" : "callers");
}

static void press_other(struct cy_browser *browser, int key)
{
	const struct cy_browser_options *options = &browser->options;
	if (key >= '0' && key <= '9')
		sort_by_event(browser, (size_t)(key - '0'));
	else if (key > UINT8_MAX || !options->on_key || !options->on_key(options->context, key))
		say(browser, "That key does nothing here; ? lists those that do.");
}

static void press_in_table(struct cy_browser *browser, int key)
{
	struct cy_outline *outline = &browser->outline;
	struct cy_table_view *view = &browser->view;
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
		return annotate(browser, subject.frame);
	case 't':
		return toggle_zoom(browser, &outline->zoom.task, subject.task, "comm or pid");
	case 'd':
		return toggle_zoom(browser, &outline->zoom.object, subject.object, "dso or symbol");
	case 'k':
		outline->zoom.kernel = !outline->zoom.kernel;
		return set_zoom(browser, &outline->zoom.object, NULL);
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
		return show_information(browser);
	case 'F':
		view->relative = !view->relative;
		return say(browser, "Shares are now of %s.",
			   view->relative ? "the zoomed rows" : "all samples");
	case 'H':
		view->without_headings = !view->without_headings;
		return;
	case 'V':
		view->with_objects = !view->with_objects;
		return;
	case CY_PRESS_RIGHT:
		view->shift += SHIFT_STEP;
		return;
	case CY_PRESS_LEFT:
		if (view->shift)
			view->shift -= SHIFT_STEP;
		else
			zoom_out(browser);
		return;
	case CY_PRESS_ESCAPE:
		if (!zoom_out(browser))
			offer(open_popup(browser, "Leave the browser?", "Enter leave  Esc stay"),
			      'q', "Exit", "");
		return;
	case 'q':
		browser->left = true;
		return;
	default:
		press_other(browser, key);
	}
}

void cy_browser_press(struct cy_browser *browser, int key)
{
	*browser->message = '\0';
	if (key == CY_PRESS_INTERRUPT || key == CY_PRESS_HANG_UP)
		browser->left = true;
	else if (browser->prompt.question)
		press_in_prompt(browser, key);
	else if (browser->popup.title)
		press_in_popup(browser, key);
	else if (key == '?' || key == 'h' || key == CY_PRESS_F1)
		show_help(browser);
	else if (key == 'w')
		show_warnings(browser);
	else if (browser->code.title)
		press_in_code(browser, key);
	else if (!browser->outline.report.profile)
		browser->left = key == 'q';
	else if (!move_in_table(browser, key))
		press_in_table(browser, key);
}
