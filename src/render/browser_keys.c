// What each key does in popups and prompts, and which view gets it otherwise. Where perf's browser
// has a key for the same thing, it is that one.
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

bool cy_browser_move_in_sheet(const struct cy_browser *browser, struct cy_sheet *sheet, int key)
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
	if (!chooses && cy_browser_move_in_sheet(browser, sheet, key))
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

// ---- Any key ----

void cy_browser_hand_on(struct cy_browser *browser, int key, bool to_caller)
{
	const struct cy_browser_options *options = &browser->options;
	if (!to_caller || key > UINT8_MAX || !options->on_key ||
	    !options->on_key(options->context, key))
		cy_browser_say(browser, "That key does nothing here; ? lists those that do.");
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
		cy_browser_press_in_code(browser, key);
	else if (!browser->outline.report.profile)
		browser->left = key == 'q';
	else
		cy_browser_press_in_table(browser, key);
}
