#include "base/text.h"

#include <locale.h>
#include <strings.h>

#include "base/ints.h"

static bool is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static char lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static struct cy_text take(struct cy_text *rest, size_t length)
{
	struct cy_text front = { rest->start, length };
	rest->start += length;
	rest->length -= length;
	return front;
}

static void skip_blanks(struct cy_text *rest)
{
	while (rest->length && is_blank(*rest->start))
		take(rest, 1);
}

bool cy_ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), tail = strlen(suffix);
	return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

const char *cy_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash && slash[1] ? slash + 1 : path;
}

bool cy_text_is_nocase(struct cy_text text, const char *string)
{
	return text.length == strlen(string) &&
	       (!text.length || strncasecmp(text.start, string, text.length) == 0);
}

struct cy_text cy_text_trim(struct cy_text text)
{
	skip_blanks(&text);
	while (text.length && is_blank(text.start[text.length - 1]))
		text.length--;
	return text;
}

bool cy_text_take_prefix(struct cy_text *rest, const char *prefix)
{
	size_t length = strlen(prefix);
	if (!rest->length || rest->length < length || memcmp(rest->start, prefix, length) != 0)
		return false;
	take(rest, length);
	return true;
}

static unsigned digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return (unsigned)(c - '0');
	c = lower(c);
	return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : 16;
}

CY_INLINE bool take_digits(struct cy_text *rest, unsigned base, uint64_t *ret)
{
	uint64_t value = 0;
	size_t length = 0;
	for (; length < rest->length && digit_value(rest->start[length]) < base; length++)
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit_value(rest->start[length]), &value))
			return false;
	if (!length)
		return false;
	take(rest, length);
	*ret = value;
	return true;
}

static bool has_hex_prefix(struct cy_text text)
{
	return text.length > 2 && text.start[0] == '0' && lower(text.start[1]) == 'x';
}

bool cy_text_take_decimal(struct cy_text *rest, uint64_t *ret)
{
	return take_digits(rest, 10, ret);
}

bool cy_text_take_hex(struct cy_text *rest, uint64_t *ret)
{
	struct cy_text digits = *rest;
	if (has_hex_prefix(digits))
		take(&digits, 2);
	if (!take_digits(&digits, 16, ret))
		return false;
	*rest = digits;
	return true;
}

bool cy_text_take_number(struct cy_text *rest, uint64_t *ret)
{
	return has_hex_prefix(*rest) ? cy_text_take_hex(rest, ret)
				     : cy_text_take_decimal(rest, ret);
}

bool cy_text_to_number(struct cy_text text, uint64_t *ret)
{
	return cy_text_take_number(&text, ret) && !text.length;
}

bool cy_text_take_item(struct cy_text *rest, char separator, struct cy_text *ret)
{
	while (rest->length) {
		const char *end = memchr(rest->start, separator, rest->length);
		*ret = cy_text_trim(take(rest, end ? (size_t)(end - rest->start) : rest->length));
		if (end)
			take(rest, 1);
		if (ret->length)
			return true;
	}
	return false;
}

bool cy_text_take_word(struct cy_text *rest, struct cy_text *ret)
{
	skip_blanks(rest);
	size_t length = 0;
	while (length < rest->length && !is_blank(rest->start[length]))
		length++;
	if (length)
		*ret = take(rest, length);
	return length;
}

bool cy_text_take_line(struct cy_text *rest, struct cy_text *ret)
{
	cy_text_take_prefix(rest, "\xef\xbb\xbf");
	return cy_text_take_item(rest, '\n', ret);
}

static void sort_without_repeats(struct cy_int_vec *numbers)
{
	cy_int_vec_sort(numbers, cy_compare_ints);
	size_t kept = 0;
	CY_FOR_EACH(number, numbers)
		if (!kept || *number != numbers->items[kept - 1])
			numbers->items[kept++] = *number;
	numbers->count = kept;
}

static bool parse_range(struct cy_text text, uint64_t *first, uint64_t *last)
{
	if (!cy_text_take_decimal(&text, first))
		return false;
	*last = *first;
	if (cy_text_take_prefix(&text, "-") || cy_text_take_prefix(&text, ".."))
		if (!cy_text_take_decimal(&text, last))
			return false;
	return !text.length && *first <= *last;
}

struct cy_error *cy_parse_cpu_list(struct cy_text text, struct cy_int_vec *cpus)
{
	for (struct cy_text item; cy_text_take_item(&text, ',', &item);) {
		uint64_t first, last;
		if (!parse_range(item, &first, &last))
			return cy_error_usage("'%.*s' is not a CPU number or a range such as 0-3",
					      CY_TEXT_ARGS(item));
		if (last >= CY_MAX_CPUS)
			return cy_error_usage("'%.*s' is past the highest CPU number, %d",
					      CY_TEXT_ARGS(item), CY_MAX_CPUS - 1);
		for (uint64_t cpu = first; cpu <= last; cpu++)
			CY_TRY_ALLOC(cy_int_vec_push(cpus, (int)cpu));
		if (cpus->count > CY_MAX_CPUS)
			sort_without_repeats(cpus);
	}
	sort_without_repeats(cpus);
	return NULL;
}

enum {
	LONGEST_SUGGESTION = 127
};

// Insertions, deletions, changes and swaps of neighbours count 1 each; letter case counts nothing.
static size_t edit_distance(struct cy_text a, struct cy_text b)
{
	size_t rows[3][LONGEST_SUGGESTION + 1] = { 0 };
	for (size_t i = 0; i <= a.length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];
		for (size_t j = 0; j <= b.length; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			char x = lower(a.start[i - 1]), y = lower(b.start[j - 1]);
			size_t gap = CY_MIN(above[j], row[j - 1]) + 1;
			row[j] = CY_MIN(gap, above[j - 1] + (x != y));
			if (i > 1 && j > 1 && x == lower(b.start[j - 2]) &&
			    y == lower(a.start[i - 2]))
				row[j] = CY_MIN(row[j], older[j - 2] + 1);
		}
	}
	return rows[a.length % 3][b.length];
}

void cy_suggestion_offer(struct cy_suggestion *suggestion, const char *candidate)
{
	struct cy_text word = suggestion->word, other = cy_text_of(candidate);
	if (word.length > LONGEST_SUGGESTION || other.length > LONGEST_SUGGESTION)
		return;
	size_t distance = edit_distance(word, other);
	bool close = distance <= 1 + word.length / 4 && distance < word.length;
	if (close && (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

struct cy_error *cy_suggestion_advise(const struct cy_suggestion *suggestion, const char *prefix,
				      struct cy_error *err)
{
	if (!suggestion->best)
		return err;
	return cy_error_advise(err, "did you mean '%s%s'?", prefix, suggestion->best);
}

double cy_parse_real(const char *text, char **end)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	if (!plain)
		return strtod(text, end);
	double number = strtod_l(text, end, plain);
	freelocale(plain);
	return number;
}
