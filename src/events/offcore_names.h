// The names of an offcore mask's requests and responses. They come from the vendor's matrix, from
// the names of its listed events, which are PREFIX.REQUEST.RESPONSE, or from libpfm4.
#pragma once

#include "events/offcore.h"

enum cy_offcore_side {
	CY_OFFCORE_REQUEST,
	CY_OFFCORE_RESPONSE,
	CY_OFFCORE_SIDES
};

// Zeroed, it is empty.
struct cy_offcore_names {
	struct cy_vendor_offcore_vec sides[CY_OFFCORE_SIDES];
};

// For a core PMU. The names belong to the context.
struct cy_error *cy_offcore_names_load(struct cy_offcore_names *names,
				       struct cy_event_context *context, const struct cy_pmu *pmu);
void cy_offcore_names_deinit(struct cy_offcore_names *names);

// Whether a name starts with OFFCORE_RESPONSE, OFFCORE_RESPONSE_0, OFFCORE_RESPONSE_1 or OCR.
bool cy_is_offcore_name(struct cy_text name);

// Makes the terms of such a name, in which any requests and responses follow the prefix, each after
// a dot, a colon or a plus, and perhaps after "request=" or "response=". The name is a part of
// `text`, for the error. *ret is null if the PMU has no offcore events that have names.
struct cy_error *cy_offcore_compose(struct cy_event_context *context, const struct cy_pmu *pmu,
				    const char *text, struct cy_text name, const char **ret);

// One side of a mask, in words.
struct cy_offcore_spelling {
	uint64_t mask;
	const char *name;		    // of exactly those bits, or null
	struct cy_vendor_offcore_vec parts; // the finest that make them up
	uint64_t unnamed;		    // the bits that no part has
};

// Fills in a spelling whose mask is set. The caller frees its parts.
struct cy_error *cy_offcore_spell(const struct cy_vendor_offcore_vec *known,
				  struct cy_offcore_spelling *spelling);
