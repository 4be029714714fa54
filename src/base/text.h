// Pieces of text that need not end in a NUL, and the small parsers that all text input shares.
// Lines come out the same however the file was saved, and numbers know no locale.
#pragma once

#include <string.h>

#include "base/error.h"
#include "base/vec.h"

struct cy_text {
	const char *start;
	size_t length;
};

// The two arguments for "%.*s".
#define CY_TEXT_ARGS(text) (int)(text).length, (text).start

static inline struct cy_text cy_text_of(const char *string)
{
	return (struct cy_text){ string, strlen(string) };
}

static inline bool cy_text_equal(struct cy_text a, struct cy_text b)
{
	return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool cy_text_is(struct cy_text text, const char *string)
{
	return cy_text_equal(text, cy_text_of(string));
}

static inline bool cy_starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool cy_ends_with(const char *string, const char *suffix);
const char *cy_base_name(const char *path);
bool cy_text_is_nocase(struct cy_text text, const char *string);
struct cy_text cy_text_trim(struct cy_text text);

// Each of these takes something off the front of *rest, or returns false and takes nothing.
bool cy_text_take_prefix(struct cy_text *rest, const char *prefix);
bool cy_text_take_decimal(struct cy_text *rest, uint64_t *ret);
bool cy_text_take_hex(struct cy_text *rest, uint64_t *ret);    // with or without 0x
bool cy_text_take_number(struct cy_text *rest, uint64_t *ret); // decimal, or hex after 0x
// The next item between separators, trimmed; empty items are skipped.
bool cy_text_take_item(struct cy_text *rest, char separator, struct cy_text *ret);
// The next run of characters that are not blank.
bool cy_text_take_word(struct cy_text *rest, struct cy_text *ret);
// The next line that is not blank, trimmed, without a byte order mark or a carriage return.
bool cy_text_take_line(struct cy_text *rest, struct cy_text *ret);

// strtod() with a decimal point, whatever locale the library's caller has chosen.
double cy_parse_real(const char *text, char **end);
// Whether the whole text is one number, decimal or hex after 0x.
bool cy_text_to_number(struct cy_text text, uint64_t *ret);

enum {
	CY_MAX_CPUS = 1 << 16
};

// Appends the numbers of a list such as "0-3,8" and leaves the vector sorted, without repeats.
struct cy_error *cy_parse_cpu_list(struct cy_text text, struct cy_int_vec *cpus);

// Finds what a mistyped word was meant to be. Set `word`, offer every candidate, and read `best`,
// which stays null unless one is close.
struct cy_suggestion {
	struct cy_text word;
	const char *best;
	size_t distance;
};

void cy_suggestion_offer(struct cy_suggestion *suggestion, const char *candidate);
// Adds "did you mean 'PREFIXbest'?" as the error's advice, if there is a best.
struct cy_error *cy_suggestion_advise(const struct cy_suggestion *suggestion, const char *prefix,
				      struct cy_error *err);
