// The signals that ask a program to stop can be put off while something is half made.
#pragma once

#include <signal.h>

// Returns the mask to go back to.
sigset_t cy_block_stop_signals(void);
