// A binary that ran in a container is not at its recorded path here. But it can be reached through
// the root folder of any process that still runs there.
#pragma once

#include "symbols/elf_file.h"

// The file at that path as some running process sees it, if it has the build id; else null.
struct cy_elf *cy_find_in_containers(const char *path, const struct cy_build_id *id);
