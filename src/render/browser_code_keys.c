// What each key does in a function's code, and the way there and back.
#include <stdio.h>

#include "render/browser_state.h"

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

void cy_browser_press_in_code(struct cy_browser *browser, int key)
{
	if (cy_browser_move_in_sheet(browser, &browser->code, key))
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
		return cy_browser_hand_on(browser, key, !browser->outline.report.profile);
	}
}
