// Open files and locked memory have soft limits, which a process may raise as far as the hard ones.
// That is done only when they run short.
#pragma once

#include <stdbool.h>

// Each returns whether there is more than before.
bool cy_allow_more_files(void);
bool cy_allow_more_locked_memory(void);

// Whether a few more files can be opened if this, the newest, is kept. Whatever cannot be opened in
// /proc looks like a task that has ended, so the last descriptors must never be taken for good.
bool cy_leaves_spare_files(int fd);

// For a child about to exec: a program that uses select() relies on the limit that the user set.
void cy_restore_file_limit(void);
