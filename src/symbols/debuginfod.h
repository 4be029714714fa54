// Fetches files by build id from the servers of $DEBUGINFOD_URLS. libdebuginfod, which keeps what
// it fetched, brings some thirty libraries with it, so it is loaded only when it is asked for.
#pragma once

#include "base/warnings.h"
#include "symbols/elf_file.h"

struct cy_debuginfod;

// Fails if no server is named or the library is missing. It sends nothing yet.
struct cy_error *cy_debuginfod_create(struct cy_warnings *warnings, struct cy_debuginfod **ret);
void cy_debuginfod_destroy(struct cy_debuginfod *servers);
CY_DEFINE_AUTO(cy_debuginfod);

// Both answer null if `servers` is null or has no file with that id. After any other failure,
// which is warned of, the servers are asked no more: each attempt could wait for its timeout.
struct cy_elf *cy_debuginfod_binary(struct cy_debuginfod *servers, const struct cy_build_id *id);
struct cy_elf *cy_debuginfod_debug_file(struct cy_debuginfod *servers,
					const struct cy_build_id *id);
