// libpfm4 names events where there is no vendor list. It is loaded on first use, and without it
// no name is known. Its state belongs to the process, so only one thread may call these.
//
// `pmu` is libpfm4's name for a table, such as "skl", which need not be this machine's; null means
// the core PMUs that it detects here.
#pragma once

#include "base/text.h"

#define CY_LIBPFM_NAME "libpfm.so.4"

struct cy_libpfm_encoding {
	uint32_t type;
	uint64_t config, config1;
};

bool cy_libpfm_is_present(void);

// Takes EVENT, EVENT.UMASK or EVENT:UMASK, with any number of umasks, and no modifiers.
bool cy_libpfm_encode(const char *pmu, struct cy_text name, struct cy_libpfm_encoding *ret);

struct cy_libpfm_event {
	const char *name; // EVENT or EVENT.UMASK; lasts only for the call
	const char *description;
	bool precise;
	struct cy_libpfm_encoding encoding;
};

// Calls `visit` for each event, or each of its umasks, that can be encoded, until one call fails.
struct cy_error *cy_libpfm_visit(const char *pmu,
				 struct cy_error *(*visit)(void *context,
							   const struct cy_libpfm_event *event),
				 void *context);
