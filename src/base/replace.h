// Replaces a file that others may be reading: they see the old contents or the new, never a part.
// The new file is written beside the old under a hidden name with a random ending, and renamed.
#pragma once

#include <sys/types.h>

#include "base/text.h"

// Says, without changing the file, why it could not be replaced. A link is followed, and anything
// but a regular file is refused.
struct cy_error *cy_check_replaceable(const char *path);
// The umask does not apply to `mode`. After a failure the old file is as it was.
struct cy_error *cy_replace_file(const char *path, struct cy_text contents, mode_t mode);
// The same, with the old file's mode or that of any new one. No other thread may be making files
// meanwhile.
struct cy_error *cy_save_file(const char *path, struct cy_text contents);
