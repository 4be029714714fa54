// Whether any process has a file open for writing, as a recorder has until it ends.
#pragma once

#include <stdbool.h>

// False where the kernel does not say: of another user's file, unless we are root, and of one on a
// network file system.
bool cy_file_has_writers(const char *path);
