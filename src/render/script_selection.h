// Which fields `script` prints. Each kind of event has a default set, which -F replaces or edits;
// an event then gets those of its kind's fields that its samples have.
#pragma once

#include "perfdata/header.h"

// In the order in which they are printed. A set of fields has CY_BIT() of each.
enum cy_script_field {
	CY_SCRIPT_COMM,
	CY_SCRIPT_PID,
	CY_SCRIPT_TID,
	CY_SCRIPT_CPU,
	CY_SCRIPT_MISC,
	CY_SCRIPT_TOD,
	CY_SCRIPT_TIME,
	CY_SCRIPT_PERIOD, // this and what follows is for samples only
	CY_SCRIPT_EVENT,
	CY_SCRIPT_FLAGS,
	CY_SCRIPT_TRACE,
	CY_SCRIPT_ADDR,
	CY_SCRIPT_DATA_SRC,
	CY_SCRIPT_REGION,
	CY_SCRIPT_WEIGHT,
	CY_SCRIPT_INS_LAT,
	CY_SCRIPT_RETIRE_LAT,
	CY_SCRIPT_CGROUP,
	CY_SCRIPT_IP,
	CY_SCRIPT_SYM,
	CY_SCRIPT_SYMOFF,
	CY_SCRIPT_DSO,
	CY_SCRIPT_DSOFF,
	CY_SCRIPT_SRCLINE,
	CY_SCRIPT_IREGS,
	CY_SCRIPT_UREGS,
	CY_SCRIPT_BRSTACK,
	CY_SCRIPT_BRSTACKSYM,
	CY_SCRIPT_BRSTACKOFF,
	CY_SCRIPT_BRCNTR,
	CY_SCRIPT_PHYS_ADDR,
	CY_SCRIPT_DATA_PAGE_SIZE,
	CY_SCRIPT_CODE_PAGE_SIZE,
	CY_SCRIPT_FIELDS,
};

#define CY_FIELD(name) CY_BIT(CY_SCRIPT_##name)

enum cy_script_kind {
	CY_SCRIPT_HARDWARE,
	CY_SCRIPT_SOFTWARE,
	CY_SCRIPT_TRACEPOINT,
	CY_SCRIPT_RAW,
	CY_SCRIPT_BREAKPOINT,
	CY_SCRIPT_OTHER,
	CY_SCRIPT_KINDS,
};

// Zeroed, it selects the defaults.
struct cy_script_selection {
	struct cy_script_choice {
		bool made;
		uint64_t fields;
		uint64_t named; // asked for by name, so that their absence is an error
	} by_kind[CY_SCRIPT_KINDS];
};

// Applies one -F: "[KIND:]FIELD,..." or "[KIND:]+FIELD,-FIELD,...".
struct cy_error *cy_script_select(struct cy_script_selection *selection, const char *request);

// The set to print for one event.
struct cy_error *cy_script_fields_of(const struct cy_script_selection *selection,
				     const struct cy_header *header, const struct cy_event *event,
				     bool with_chains, uint64_t *ret);
