#include "power/capture_lines.h"

#include <errno.h>
#include <limits.h>

#include "base/out.h"

// Far beyond any unit or clock, and small enough that no product of them is infinite.
#define LARGEST_REAL 1e12

void cy_capture_fail(struct cy_capture_lines *lines, struct cy_error *problem)
{
	lines->problem = cy_error_first(lines->problem, problem);
	if (lines->problem)
		lines->rest.length = 0;
}

void cy_capture_expected(struct cy_capture_lines *lines, const char *what)
{
	if (!lines->problem)
		cy_capture_fail(lines, cy_error_new("expected %s", what));
}

static struct cy_text read_line(struct cy_capture_lines *lines)
{
	size_t length = 0;
	int c;
	lines->number++;
	while ((c = getc_unlocked(lines->file)) != EOF && c != '\n') {
		if (length == sizeof(lines->buffer)) {
			cy_capture_fail(lines, cy_error_new("the line is longer than %d bytes",
							    CY_CAPTURE_MAX_LINE));
			break;
		}
		lines->buffer[length++] = (char)c;
	}
	if (ferror(lines->file))
		cy_capture_fail(lines, cy_error_system(errno, "cannot read"));
	lines->ended = feof(lines->file);
	return (struct cy_text){ lines->buffer, lines->problem ? 0 : length };
}

bool cy_capture_has_more(struct cy_capture_lines *lines)
{
	lines->rest = cy_text_trim(lines->rest);
	while (!lines->rest.length && !lines->problem && !lines->ended) {
		struct cy_text line = read_line(lines), trimmed;
		if (cy_text_take_line(&line, &trimmed))
			lines->rest = trimmed;
	}
	return lines->rest.length;
}

void cy_capture_next_line(struct cy_capture_lines *lines)
{
	if (cy_text_trim(lines->rest).length) {
		cy_capture_expected(lines, "the end of the line");
		lines->ended = false; // no cut leaves a field too many
	}
	if (!cy_capture_has_more(lines))
		cy_capture_expected(lines, "another line");
}

bool cy_capture_take(struct cy_capture_lines *lines, const char *word)
{
	struct cy_text rest = lines->rest, found;
	if (!cy_text_take_word(&rest, &found) || !cy_text_is_nocase(found, word))
		return false;
	lines->rest = rest;
	return true;
}

uint64_t cy_capture_number(struct cy_capture_lines *lines, uint64_t most, const char *what)
{
	struct cy_text word;
	uint64_t number;
	if (cy_text_take_word(&lines->rest, &word) && cy_text_to_number(word, &number) &&
	    number <= most)
		return number;
	cy_capture_expected(lines, what);
	return 0;
}

int cy_capture_id(struct cy_capture_lines *lines, const char *what)
{
	return cy_capture_take(lines, "-1") ? -1 : (int)cy_capture_number(lines, INT_MAX, what);
}

double cy_capture_real(struct cy_capture_lines *lines, const char *what)
{
	struct cy_text word;
	char digits[40] = { 0 }, *end;
	if (cy_text_take_word(&lines->rest, &word) && word.length < sizeof(digits)) {
		double real = cy_parse_real(memcpy(digits, word.start, word.length), &end);
		if (end == digits + word.length && real >= -LARGEST_REAL && real <= LARGEST_REAL)
			return real;
	}
	cy_capture_expected(lines, what);
	return 0;
}

unsigned cy_capture_choice(struct cy_capture_lines *lines, const char *const *words,
			   const char *what)
{
	for (unsigned i = 0; words[i]; i++)
		if (cy_capture_take(lines, words[i]))
			return i;
	cy_capture_expected(lines, what);
	return 0;
}

static bool take_byte(struct cy_text *rest, char *ret)
{
	bool escaped = cy_text_take_prefix(rest, "\\x");
	size_t width = escaped ? 2 : 1;
	if (rest->length < width)
		return false;
	struct cy_text digits = { rest->start, width };
	uint64_t byte = (unsigned char)*rest->start;
	if (escaped && (!cy_text_take_hex(&digits, &byte) || digits.length))
		return false;
	*rest = (struct cy_text){ rest->start + width, rest->length - width };
	*ret = (char)byte;
	return true;
}

const char *cy_capture_string(struct cy_capture_lines *lines, struct cy_arena *arena,
			      const char *what)
{
	char bytes[CY_CAPTURE_MAX_STRING];
	size_t length = 0;
	lines->rest = cy_text_trim(lines->rest);
	bool good = cy_text_take_prefix(&lines->rest, "\"");
	for (; good && !cy_text_take_prefix(&lines->rest, "\""); length++)
		good = length < sizeof(bytes) && take_byte(&lines->rest, &bytes[length]);
	if (!good) {
		cy_capture_fail(lines,
				cy_error_new("expected %s, in quotes and of at most %d bytes", what,
					     CY_CAPTURE_MAX_STRING));
		return "";
	}
	CY_SCOPED(cy_out) printable;
	cy_out_init_memory(&printable);
	cy_out_printable(&printable, (struct cy_text){ bytes, length });
	const char *string = cy_arena_strdup(arena, cy_out_contents(&printable).start);
	if (!string)
		cy_capture_fail(lines, &cy_error_no_memory);
	return string ? string : "";
}
