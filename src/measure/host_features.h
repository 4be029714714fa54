// What a recording says about the machine that made it, and the command that did.
#pragma once

#include "perfdata/header.h"

// The command line ends with a null. What the machine does not tell is left out.
struct cy_error *cy_add_host_features(struct cy_header *header, char *const *command_line);
// Ties the clock of the samples, a clockid_t, to the time of day as it is now.
struct cy_error *cy_add_clock_features(struct cy_header *header, int clock);
