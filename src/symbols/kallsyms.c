#include "symbols/kallsyms.h"

#include <endian.h>

enum {
	SHORT_LINE = 40 // real lists average a little more
};

// Eight lower-case hex digits at once. Writing the value out again checks them.
CY_INLINE bool read_eight_digits(const char *at, uint64_t *value)
{
	uint64_t digits = *(const cy_packed_u64 *)at, bits = be64toh(digits);
	bits = ((bits & 0x0f0f0f0f0f0f0f0f) + (bits >> 6 & 0x0101010101010101) * 9) &
	       0x0f0f0f0f0f0f0f0f;
	bits = (bits | bits >> 4) & 0x00ff00ff00ff00ff;
	bits = (bits | bits >> 8) & 0x0000ffff0000ffff;
	uint32_t half = (uint32_t)(bits | bits >> 16);
	*value = *value << 32 | half;
	return cy_hex_digits(half) == digits;
}

// Takes a line of the kernel proper that is exactly as a 64-bit kernel writes it. A report may
// spend a tenth of its time on these.
CY_INLINE bool take_usual_line(struct cy_text *rest, struct cy_kallsyms_line *ret)
{
	const size_t name_column = 19;
	const char *line = rest->start;
	uint64_t address = 0;
	if (rest->length <= name_column || line[16] != ' ' || line[17] <= ' ' || line[18] != ' ' ||
	    !read_eight_digits(line, &address) || !read_eight_digits(line + 8, &address))
		return false;
	const char *name = line + name_column;
	const char *end = memchr(name, '\n', rest->length - name_column);
	if (!end || name[0] <= ' ' || end[-1] <= ' ' || end[-1] == ']')
		return false;
	*ret = (struct cy_kallsyms_line){ address, line[17], { name, (size_t)(end - name) } };
	*rest = (struct cy_text){ end + 1, rest->length - (size_t)(end + 1 - line) };
	return true;
}

static bool parse_line(struct cy_text line, struct cy_kallsyms_line *ret)
{
	struct cy_text type, module;
	*ret = (struct cy_kallsyms_line){ 0 };
	if (!cy_text_take_hex(&line, &ret->address) || !cy_text_take_word(&line, &type) ||
	    type.length != 1 || !cy_text_take_word(&line, &ret->name))
		return false;
	ret->type = type.start[0];
	return !cy_text_take_word(&line, &module) ||
	       (cy_text_take_prefix(&module, "[") && cy_text_take_item(&module, ']', &ret->module));
}

CY_INLINE bool take_kernel(struct cy_text *rest, struct cy_kallsyms_line *ret)
{
	while (!take_usual_line(rest, ret)) {
		struct cy_text line;
		if (!cy_text_take_line(rest, &line))
			return false;
		if (parse_line(line, ret) && !ret->module.length)
			break;
	}
	return true;
}

bool cy_kallsyms_take_kernel(struct cy_text *rest, struct cy_kallsyms_line *ret)
{
	return take_kernel(rest, ret);
}

bool cy_kallsyms_take_module(struct cy_text *rest, struct cy_text module,
			     struct cy_kallsyms_line *ret)
{
	for (const char *bracket;
	     rest->length && (bracket = memchr(rest->start, '[', rest->length));) {
		const char *newline = memrchr(rest->start, '\n', (size_t)(bracket - rest->start));
		size_t skipped = newline ? (size_t)(newline - rest->start) : 0;
		*rest = (struct cy_text){ rest->start + skipped, rest->length - skipped };
		struct cy_text line;
		if (cy_text_take_line(rest, &line) &&
		    memmem(line.start, line.length, module.start, module.length) &&
		    parse_line(line, ret) && cy_text_equal(ret->module, module))
			return true;
	}
	return false;
}

// Absolute and per-CPU symbols may be small numbers in either case, so only code can tell.
bool cy_kallsyms_is_hidden(struct cy_text text)
{
	for (struct cy_kallsyms_line line; cy_kallsyms_take_kernel(&text, &line);)
		if (line.type == 'T' || line.type == 't')
			return !line.address;
	return false;
}

CY_INLINE bool add_symbol(struct cy_symbol_table *table, const struct cy_kallsyms_line *line)
{
	char type = (char)(line->type | ('a' - 'A'));
	if ((type != 't' && type != 'w' && type != 'd' && type != 'b') ||
	    line->name.start[0] == '$')
		return true;
	struct cy_symbol symbol = {
		.start = line->address,
		.name = line->name.start,
		.length = cy_symbol_name_length(line->name),
	};
	return cy_symbol_table_add(table, symbol);
}

struct cy_error *cy_kallsyms_add_symbols(struct cy_text text, struct cy_text module,
					 struct cy_symbol_table *table)
{
	struct cy_kallsyms_line line;
	table->latest_wins = true;
	if (module.length) {
		while (cy_kallsyms_take_module(&text, module, &line))
			CY_TRY_ALLOC(add_symbol(table, &line));
		return NULL;
	}
	CY_TRY_ALLOC(cy_symbol_table_reserve(table, text.length / SHORT_LINE));
	while (take_kernel(&text, &line))
		CY_TRY_ALLOC(add_symbol(table, &line));
	return NULL;
}
