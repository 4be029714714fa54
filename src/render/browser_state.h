// What the parts of the browser share: browser.c runs it, browser_keys.c says what each key does.
#pragma once

#include <pthread.h>

#include "render/browser.h"
#include "render/browser_sheet.h"
#include "render/browser_table.h"
#include "render/terminal.h"

// A question on the bottom line.
struct cy_prompt {
	const char *question; // null while there is none
	void (*take)(struct cy_browser *browser, const char *answer);
	bool is_live; // each change is taken at once, and giving up is an empty answer
	char answer[256];
};

struct cy_browser {
	struct cy_browser_options options;
	struct cy_terminal terminal;
	struct cy_pen pen;

	// Each of these covers those before it. A sheet is shown if it has a title.
	struct cy_outline outline;
	struct cy_table_view view;
	struct cy_sheet code, popup;

	struct cy_annotation *annotation; // of `code`
	enum cy_code_form code_form;
	char sought[256]; // in the code

	struct cy_prompt prompt;
	char status[256];
	char message[256]; // until the next key
	bool left;

	pthread_mutex_t lock;	// of the warnings
	struct cy_out warnings; // a line each
	size_t warning_count, warnings_read;
};

void cy_browser_press(struct cy_browser *browser, int key);
// Takes the annotation.
void cy_browser_open_code(struct cy_browser *browser, struct cy_annotation *annotation);
