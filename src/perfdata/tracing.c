#include "perfdata/tracing.h"

#include "base/out.h"

static struct cy_text take_labelled_file(struct cy_cursor *blob, const char *label)
{
	if (!cy_text_is(cy_cursor_string(blob), label))
		cy_cursor_fail(blob);
	return cy_cursor_text(blob, cy_cursor_u64(blob));
}

// A format starts with the lines "name: NAME" and "ID: NUMBER".
static bool identify(struct cy_tracepoint_format *format)
{
	struct cy_text rest = format->text, name, id;
	if (!cy_text_take_line(&rest, &name) || !cy_text_take_prefix(&name, "name:") ||
	    !cy_text_take_line(&rest, &id) || !cy_text_take_prefix(&id, "ID:"))
		return false;
	format->name = cy_text_trim(name);
	return cy_text_to_number(cy_text_trim(id), &format->id);
}

static struct cy_error *read_system(struct cy_tracing *tracing, struct cy_cursor *blob,
				    struct cy_text system)
{
	for (uint32_t left = cy_cursor_count(blob, sizeof(uint64_t)); left; left--) {
		struct cy_tracepoint_format format = { .system = system };
		format.text = cy_cursor_text(blob, cy_cursor_u64(blob));
		if (identify(&format))
			CY_TRY_ALLOC(cy_tracepoint_format_vec_push(&tracing->formats, format));
	}
	return NULL;
}

static void read_preamble(struct cy_tracing *tracing, struct cy_cursor *blob)
{
	if (!cy_text_is(cy_cursor_text(blob, strlen(CY_TRACING_MAGIC)), CY_TRACING_MAGIC))
		cy_cursor_fail(blob);
	cy_cursor_string(blob); // the version
	tracing->big_endian = cy_cursor_u8(blob);
	blob->swapped = tracing->big_endian;
	tracing->long_size = cy_cursor_u8(blob);
	tracing->page_size = cy_cursor_u32(blob);
	tracing->header_page = take_labelled_file(blob, "header_page");
	tracing->header_event = take_labelled_file(blob, "header_event");
}

static int compare_ids(const void *a, const void *b)
{
	const struct cy_tracepoint_format *left = a, *right = b;
	return CY_COMPARE(left->id, right->id);
}

struct cy_error *cy_tracing_init(struct cy_tracing *tracing, const struct cy_header *header)
{
	*tracing = (struct cy_tracing){ 0 };
	struct cy_cursor blob = header->features[CY_FEATURE_TRACING_DATA];
	if (!blob.left)
		return NULL;
	read_preamble(tracing, &blob);
	CY_TRY(read_system(tracing, &blob, cy_text_of("ftrace")));
	for (uint32_t left = cy_cursor_count(&blob, 1 + sizeof(uint32_t)); left; left--)
		CY_TRY(read_system(tracing, &blob, cy_cursor_string(&blob)));
	cy_tracepoint_format_vec_sort(&tracing->formats, compare_ids);
	tracing->kallsyms = cy_cursor_text(&blob, cy_cursor_u32(&blob));
	tracing->printk_formats = cy_cursor_text(&blob, cy_cursor_u32(&blob));
	// Version 0.5 ends here, but for a pipe's padding.
	if (blob.left >= sizeof(uint64_t))
		tracing->saved_commands = cy_cursor_text(&blob, cy_cursor_u64(&blob));
	return blob.failed ? cy_error_damaged("the recording's tracepoint formats are damaged")
			   : NULL;
}

void cy_tracing_deinit(struct cy_tracing *tracing)
{
	cy_tracepoint_format_vec_deinit(&tracing->formats);
}

const struct cy_tracepoint_format *cy_tracing_format_of(const struct cy_tracing *tracing,
							const struct cy_attr *attr)
{
	if (attr->type != PERF_TYPE_TRACEPOINT || !tracing->formats.count)
		return NULL;
	struct cy_tracepoint_format key = { .id = attr->config };
	return bsearch(&key, tracing->formats.items, tracing->formats.count, sizeof(key),
		       compare_ids);
}

struct cy_error *cy_tracing_name_events(struct cy_header *header)
{
	CY_SCOPED(cy_tracing) tracing;
	struct cy_error *err = cy_tracing_init(&tracing, header);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	cy_error_destroy(err);

	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	CY_FOR_EACH(event, &header->events) {
		const struct cy_tracepoint_format *format =
			cy_tracing_format_of(&tracing, &(*event)->attr);
		if (!format)
			continue;
		cy_out_clear(&name);
		cy_out_printf(&name, "%.*s:%.*s", CY_TEXT_ARGS(format->system),
			      CY_TEXT_ARGS(format->name));
		CY_TRY(cy_header_name_event(header, *event, cy_out_contents(&name)));
	}
	return cy_out_flush(&name);
}

// A field's line starts "field:TYPE NAME;" or "field:TYPE NAME[LENGTH];".
static struct cy_text declared_name(struct cy_text line)
{
	struct cy_text declaration = { line.start };
	cy_text_take_item(&line, ';', &declaration);
	const char *start = declaration.start, *end = start + declaration.length;
	if (end > start && end[-1] == ']')
		end = memrchr(start, '[', declaration.length) ?: end;
	const char *name = end;
	while (name > start && name[-1] != ' ' && name[-1] != '*')
		name--;
	return (struct cy_text){ name, (size_t)(end - name) };
}

bool cy_tracepoint_take_field(struct cy_text *rest, struct cy_text *ret)
{
	for (struct cy_text line; cy_text_take_line(rest, &line);) {
		if (!cy_text_take_prefix(&line, "field:"))
			continue;
		struct cy_text name = *ret = declared_name(line);
		if (!cy_text_take_prefix(&name, "common_"))
			return true;
	}
	return false;
}
