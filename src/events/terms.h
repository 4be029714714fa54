// Gives terms their effect on an event: a PMU's own, which fill bits of the configs, and those that
// every PMU takes, such as name= and period=. A later term replaces an earlier one's bits.
#pragma once

#include "events/parse.h"
#include "events/syntax.h"

// The attr's config, config1 and so on, as the terms of a PMU index them.
struct cy_configs {
	uint64_t words[CY_CONFIG_WORDS];
};

static inline struct cy_configs cy_configs_of(const struct cy_attr *attr)
{
	return (struct cy_configs){ { attr->config, attr->config1, attr->config2, attr->config3,
				      attr->config4 } };
}

// "rNNN" or "r0xNNN".
bool cy_parse_raw_code(struct cy_text text, uint64_t *ret);

// Whether it is one that every PMU takes, other than those that set a config.
bool cy_is_common_term(struct cy_text name);
// Whether the word is a term of this PMU's, or of all.
bool cy_is_term(struct cy_pmu *pmu, struct cy_text name);

// Applies `definition`, the terms that a name stands for, or "", and then the user's, which are
// parts of `text`. The spec's PMU must be set. A new name goes in the arena.
struct cy_error *cy_apply_terms(struct cy_event_spec *spec, const char *definition,
				const char *text, const struct cy_written_term_vec *terms,
				struct cy_arena *arena);
