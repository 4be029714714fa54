// Records and features pass through `pack` in their own byte order, but the writer knows only this
// machine's. For a recording of the other order, what the writer made is turned round afterwards.
#pragma once

#include "base/error.h"

// The file is a finished recording, open for reading and writing.
struct cy_error *cy_swap_file_header(int fd);
