// Folded stacks, as flamegraph.pl reads them: "root;caller;leaf 12".
#include "profile/import_line.h"

// Takes the last word off a line, if it is made like a number and something comes before it.
static bool take_count(struct cy_text *line, struct cy_text *ret)
{
	size_t start = line->length;
	while (start && line->start[start - 1] && strchr("0123456789.", line->start[start - 1]))
		start--;
	struct cy_text before = cy_text_trim((struct cy_text){ line->start, start });
	if (start == line->length || before.length == start || !before.length)
		return false;
	*ret = (struct cy_text){ line->start + start, line->length - start };
	*line = before;
	return true;
}

bool cy_folded_has_count(struct cy_text text)
{
	struct cy_text count;
	return take_count(&text, &count);
}

bool cy_folded_has_two_counts(struct cy_text text)
{
	struct cy_text count;
	return take_count(&text, &count) && cy_folded_has_count(text);
}

static bool parse_count(struct cy_text text, uint64_t *ret)
{
	if (!cy_text_take_decimal(&text, ret))
		return false;
	if (cy_text_take_prefix(&text, "."))
		while (cy_text_take_prefix(&text, "0"))
			;
	return !text.length;
}

static bool take_mark(struct cy_text *name, const char *mark)
{
	size_t length = strlen(mark);
	if (name->length <= length ||
	    memcmp(name->start + name->length - length, mark, length) != 0)
		return false;
	name->length -= length;
	return true;
}

static struct cy_named_frame parse_frame(struct cy_text name)
{
	struct cy_named_frame frame = { .function = name, .mode = CY_MODE_USER };
	for (;;) {
		if (take_mark(&frame.function, "_[k]"))
			frame.mode = CY_MODE_KERNEL;
		else if (take_mark(&frame.function, "_[i]"))
			frame.inlined = true;
		else if (take_mark(&frame.function, "_[j]"))
			frame.object = cy_text_of("[JIT]");
		else
			break;
	}
	if (frame.mode == CY_MODE_KERNEL)
		frame.object = cy_text_of("[kernel.kallsyms]");
	return frame;
}

struct cy_error *cy_parse_folded(struct cy_text text, struct cy_import_line *line)
{
	struct cy_text count;
	if (!take_count(&text, &count))
		return cy_error_advise(cy_error_new("no count after the stack"),
				       "a folded stack is written 'root;caller;leaf 12'");
	if (!parse_count(count, &line->entry.samples))
		return cy_error_new("the count '%.*s' is not a whole number of 64 bits",
				    (int)CY_MIN(count.length, 40), count.start);
	line->entry.weight = line->entry.samples;
	for (struct cy_text name;
	     line->frames.count <= CY_IMPORT_DEEPEST_STACK && cy_text_take_item(&text, ';', &name);)
		CY_TRY_ALLOC(cy_import_frame_vec_push(&line->frames, parse_frame(name)));
	return line->frames.count ? NULL : cy_error_new("the stack has no frames");
}
