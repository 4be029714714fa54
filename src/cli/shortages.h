// Two shortages would end the program by a signal, without a word: of room in a file, and of memory
// in a library that does not check its allocations, as libdw does not.
#pragma once

// From this call on, both end in a message and CY_EXIT_FAILED. Programs that are started later are
// not affected.
void cy_explain_shortages(void);
