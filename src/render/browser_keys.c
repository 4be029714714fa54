// What each key does. Where perf's browser has a key for the same thing, it is that one.
#include <stdarg.h>
#include <stdio.h>

#include "render/browser_state.h"
#include "render/report_notes.h"

enum {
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

void cy_browser_say(struct cy_browser *browser, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vsnprintf(browser->message, sizeof(browser->message), format, args);
	va_end(args);
}

int cy_browser_lines_of_key(const struct cy_browser *browser, int key)
{
	int page = CY_MAX(browser->pen.height - 3, 1);
	if (key == CY_PRESS_UP || key == CY_PRESS_DOWN)
		return key == CY_PRESS_UP ? -1 : 1;
	return key == CY_PRESS_PAGE_UP ? -page : key == CY_PRESS_PAGE_DOWN || key == ' ' ? page : 0;
}

// ---- Popups ----

struct cy_sheet *cy_browser_open_popup(struct cy_browser *browser, const char *title,
				       const char *hint)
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
	struct cy_sheet *sheet = cy_browser_open_popup(browser, "Help", "q back");
	add_help(sheet, moving_help);
	add_help(sheet, browser->code.title ? code_help : table_help);
	add_help(sheet, browser->code.title && browser->outline.report.profile
				? NULL
				: browser->options.more_help);
}

static void show_prose(struct cy_browser *browser, const char *title, const char *text)
{
	cy_sheet_add_prose(cy_browser_open_popup(browser, title, "q back"), text, CY_INK_PLAIN,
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

void cy_browser_show_information(struct cy_browser *browser)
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
		sheet->shift += key == CY_PRESS_RIGHT ? CY_SHIFT_STEP : -CY_SHIFT_STEP;
	else if (cy_browser_lines_of_key(browser, key))
		cy_sheet_move(sheet, cy_browser_lines_of_key(browser, key));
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
	struct cy_caller_view caller = { browser->annotation, browser->code_form,
					 browser->code.cursor };
	if (caller.annotation && !cy_caller_view_vec_push(&browser->callers, caller))
		cy_annotation_destroy(caller.annotation);
	browser->annotation = annotation;
	lay_out_code(browser);
}

void cy_browser_close_code(struct cy_browser *browser)
{
	CY_FOR_EACH(caller, &browser->callers)
		cy_annotation_destroy(caller->annotation);
	browser->callers.count = 0;
	cy_annotation_destroy(CY_STEAL(browser->annotation));
	cy_sheet_deinit(&browser->code);
}

static void go_back(struct cy_browser *browser)
{
	if (!browser->callers.count) {
		cy_browser_close_code(browser);
		browser->left = !browser->outline.report.profile;
		return;
	}
	struct cy_caller_view caller = browser->callers.items[--browser->callers.count];
	cy_annotation_destroy(browser->annotation);
	browser->annotation = caller.annotation;
	browser->code_form = caller.form;
	lay_out_code(browser);
	cy_sheet_move(&browser->code, (ptrdiff_t)caller.cursor - (ptrdiff_t)browser->code.cursor);
}

// The one that the rows are sorted by, as an index in the profile.
static size_t event_in_view(const struct cy_outline *outline)
{
	const struct cy_table *table = cy_outline_table(outline);
	if (!table)
		return 0;
	size_t member = outline->options.sorting_event;
	return (size_t)(table->events[member < table->event_count ? member : 0] -
			outline->report.profile->events.items);
}

void cy_browser_annotate(struct cy_browser *browser, const struct cy_frame *frame)
{
	const struct cy_browser_options *options = &browser->options;
	if (!options->annotate)
		return cy_browser_say(browser, "This view cannot annotate other code.");
	if (!frame || !frame->function)
		return cy_browser_say(browser, "There is no function here to annotate.");
	struct cy_annotation *annotation = NULL;
	CY_AUTO(cy_error) *err = options->annotate(options->context, frame,
						   event_in_view(&browser->outline), &annotation);
	if (err)
		return cy_browser_say(browser, "%s", err->message);
	cy_browser_open_code(browser, annotation);
}

static void follow(struct cy_browser *browser)
{
	struct cy_sheet *sheet = &browser->code;
	const struct cy_sheet_line *line =
		sheet->lines.count ? &sheet->lines.items[sheet->cursor] : NULL;
	if (line && line->target)
		sheet->cursor = line->target - 1;
	else if (line && line->callee)
		cy_browser_annotate(
			browser, &(struct cy_frame){ browser->annotation->object, line->callee });
	else
		cy_browser_say(browser, "Enter follows jumps and calls.");
}

static void find_in_code(struct cy_browser *browser, const char *text)
{
	if (*text)
		snprintf(browser->sought, sizeof(browser->sought), "%s", text);
	if (!cy_sheet_find(&browser->code, browser->sought))
		cy_browser_say(browser, "No line has '%s'.", browser->sought);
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
		return go_back(browser);
	default:
		if (browser->outline.report.profile || key > UINT8_MAX ||
		    !browser->options.on_key ||
		    !browser->options.on_key(browser->options.context, key))
			cy_browser_say(browser,
				       "That key does nothing here; ? lists those that do.");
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
	else
		cy_browser_press_in_table(browser, key);
}
