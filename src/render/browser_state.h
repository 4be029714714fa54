// What the parts of the browser share: browser.c runs it, and the *_keys.c say what each key does.
#pragma once

#include <pthread.h>

#include "render/browser.h"
#include "render/browser_sheet.h"
#include "render/browser_table.h"
#include "render/terminal.h"

enum {
	CY_SHIFT_STEP = 16 // cells, for each Left or Right
};

// A question on the bottom line.
struct cy_prompt {
	const char *question; // null while there is none
	void (*take)(struct cy_browser *browser, const char *answer);
	bool is_live; // each change is taken at once, and giving up is an empty answer
	char answer[256];
};

// Code that was left by following a call.
struct cy_caller_view {
	struct cy_annotation *annotation;
	enum cy_code_form form;
	size_t cursor;
};

CY_DEFINE_VEC(cy_caller_view_vec, struct cy_caller_view);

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
	struct cy_caller_view_vec callers;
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
void cy_browser_press_in_table(struct cy_browser *browser, int key);
void cy_browser_press_in_code(struct cy_browser *browser, int key);
// False if the key is not one that moves.
bool cy_browser_move_in_sheet(const struct cy_browser *browser, struct cy_sheet *sheet, int key);
// For a key that a view has no use for. Unless the caller gets it and has one, the user is told.
void cy_browser_hand_on(struct cy_browser *browser, int key, bool to_caller);
// How many lines a key moves the cursor, short of Home and End.
int cy_browser_lines_of_key(const struct cy_browser *browser, int key);

CY_PRINTF(2, 3) void cy_browser_say(struct cy_browser *browser, const char *format, ...);
struct cy_sheet *cy_browser_open_popup(struct cy_browser *browser, const char *title,
				       const char *hint);
void cy_browser_show_information(struct cy_browser *browser);
// The frame may be null.
void cy_browser_annotate(struct cy_browser *browser, const struct cy_frame *frame);
// That of its callers too.
void cy_browser_close_code(struct cy_browser *browser);
// Takes the annotation. Code that is open is kept to go back to.
void cy_browser_open_code(struct cy_browser *browser, struct cy_annotation *annotation);
