// A terminal to converse with: keys come in, and pictures go out. Pictures are made on the caller's
// thread alone. When the window changes, the last one is shown again until the caller has a new
// one.
#pragma once

#include "base/out.h"

// Any other key is the byte that it sends.
enum {
	CY_PRESS_NONE = 0,
	CY_PRESS_INTERRUPT = 3,
	CY_PRESS_ENTER = '\n',
	CY_PRESS_CLEAR = 21, // Ctrl-U
	CY_PRESS_ESCAPE = 27,
	CY_PRESS_BACKSPACE = 127,
	CY_PRESS_UP = 256,
	CY_PRESS_DOWN,
	CY_PRESS_LEFT,
	CY_PRESS_RIGHT,
	CY_PRESS_PAGE_UP,
	CY_PRESS_PAGE_DOWN,
	CY_PRESS_HOME,
	CY_PRESS_END,
	CY_PRESS_BACK_TAB,
	CY_PRESS_F1,
	CY_PRESS_UNKNOWN,
	CY_PRESS_HANG_UP, // the terminal has gone
};

struct cy_terminal {
	int ready; // readable when there are keys, or a new picture is wanted
	int keys, alarm;
	bool is_open;
	struct cy_out picture;
	int width, height; // that it was made for
	int held;	   // a byte that came right after Escape
};

bool cy_terminal_is_at_hand(void);

// Deinitialise it after a failure too.
struct cy_error *cy_terminal_init(struct cy_terminal *terminal);
void cy_terminal_deinit(struct cy_terminal *terminal);

struct cy_error *cy_terminal_show(struct cy_terminal *terminal, struct cy_text picture, int width,
				  int height);
// Asks for a new picture. Any thread may.
void cy_terminal_wake(struct cy_terminal *terminal);
// False if the time ran out or a signal came first.
bool cy_terminal_wait(struct cy_terminal *terminal, int timeout_ms);
// The next key that has been pressed, or CY_PRESS_NONE.
int cy_terminal_key(struct cy_terminal *terminal);
