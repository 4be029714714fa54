// A terminal borrowed for a picture that is drawn again and again. The picture follows the window's
// size, and the terminal is given back however the process stops or ends, but for SIGKILL. Signals
// belong to the process, so there is one screen at a time; each still reaches its earlier handler.
#pragma once

#include "base/out.h"

// Writes at most `height` lines of at most `width` cells, each with its newline. It may be called
// on another thread, but never between cy_screen_lock() and cy_screen_unlock().
typedef void cy_screen_painter(void *context, struct cy_out *out, int width, int height);

struct cy_error *cy_screen_open(int fd, cy_screen_painter *paint, void *context);
// The same, and `keys`, a terminal too, hands over each key as it is pressed, Ctrl-C included.
struct cy_error *cy_screen_open_with_keys(int fd, int keys, cy_screen_painter *paint,
					  void *context);
void cy_screen_close(void);

void cy_screen_size(int *width, int *height);
bool cy_is_in_background(int terminal);

// Change what the painter reads between these two. Unlocking draws the picture.
void cy_screen_lock(void);
CY_MUST_USE struct cy_error *cy_screen_unlock(void);
