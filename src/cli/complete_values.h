// The ways to finish a word of a command line, and where an option's values come from.
#pragma once

#include "cli/options.h"

struct cy_offers {
	struct cy_out *out;
	const char *word; // as far as it has been typed
	size_t kept;	  // how much of it is finished: "--event=cycles,"
	size_t count;
};

// Writes PREFIXNAME if the unfinished part of the word starts it. The meaning may be null.
void cy_offer(struct cy_offers *offers, const char *prefix, const char *name, const char *meaning);
// Leaves the choice to the shell: "files", "folders" or "programs".
void cy_offer_kind(struct cy_offers *offers, const char *kind);

// `cpu` is the value of --cpu, or null for this machine's events.
void cy_offer_events(struct cy_offers *offers, const char *cpu);
// Chooses by what the option's row calls its value.
void cy_offer_values(struct cy_offers *offers, const struct cy_command *command,
		     const struct cy_option *option, const char *cpu);
