// Folders together with what is above or below them.
#pragma once

#include <sys/types.h>

#include "base/error.h"

// Makes a folder and those that lead to it, as far as they are missing.
struct cy_error *cy_make_folders(const char *path, mode_t mode);
// Removes a file, or a folder with all that is in it. No link is followed. Sets errno on failure.
bool cy_remove_tree(const char *path);
