// The signals that ask a program to stop can be put off while something is half made.
#pragma once

#include <signal.h>
#include <stdbool.h>

// Returns the mask to go back to.
sigset_t cy_block_stop_signals(void);
// Whether one has come since, which will end the program once that mask is back.
bool cy_stop_signal_is_due(const sigset_t *mask);
