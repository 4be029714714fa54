#include "render/page_source.h"

#include "render/page_tables.h"

enum {
	MOST_LISTINGS = 96,
	MOST_OF_EVENT = 24,
	// A longer listing keeps only the surroundings of rows that have one part in so many.
	LONGEST_WHOLE = 400,
	CONTEXT = 3,
	LONGEST_TEXT = 400 // bytes
};

struct listing_kind {
	const char *key;
	struct cy_cost (*cost)(const struct cy_annotation *annotation, size_t row);
	void (*write)(struct cy_json *json, const struct cy_annotation *annotation, size_t row);
};

static void write_text(struct cy_json *json, const char *text)
{
	if (text)
		cy_json_text(json, "text", (struct cy_text){ text, strnlen(text, LONGEST_TEXT) });
}

static struct cy_cost cost_of_line(const struct cy_annotation *annotation, size_t row)
{
	return annotation->lines.items[row].cost;
}

static void write_line(struct cy_json *json, const struct cy_annotation *annotation, size_t row)
{
	const struct cy_annotated_line *line = &annotation->lines.items[row];
	cy_json_string(json, "file", line->file);
	cy_json_unsigned(json, "number", line->number);
	write_text(json, line->text);
}

static struct cy_cost cost_of_instruction(const struct cy_annotation *annotation, size_t row)
{
	return annotation->instructions.items[row].cost;
}

static void write_instruction(struct cy_json *json, const struct cy_annotation *annotation,
			      size_t row)
{
	const struct cy_annotated_instruction *instruction = &annotation->instructions.items[row];
	cy_json_unsigned(json, "row", row);
	cy_json_hex(json, "address", instruction->address);
	write_text(json, instruction->text);
	if (instruction->line) {
		cy_json_string(json, "file", cy_base_name(instruction->line->file));
		cy_json_unsigned(json, "number", instruction->line->number);
	}
	if (instruction->inlined)
		cy_json_string(json, "inlined", instruction->inlined);
	if (instruction->is_jump_target)
		cy_json_bool(json, "is_jump_target", true);
}

static const struct listing_kind lines = { "lines", cost_of_line, write_line };
static const struct listing_kind instructions = { "instructions", cost_of_instruction,
						  write_instruction };

static bool is_near_cost(const struct listing_kind *kind, const struct cy_annotation *annotation,
			 size_t row, size_t count)
{
	for (size_t near = row - CY_MIN(row, (size_t)CONTEXT);
	     near <= row + CONTEXT && near < count; near++)
		if (kind->cost(annotation, near).weight > annotation->cost.weight / LONGEST_WHOLE)
			return true;
	return false;
}

static void write_rows(struct cy_json *json, const struct listing_kind *kind,
		       const struct cy_annotation *annotation, size_t count)
{
	cy_json_begin_array(json, kind->key);
	for (size_t row = 0; row < count; row++) {
		if (count > LONGEST_WHOLE && !is_near_cost(kind, annotation, row, count))
			continue;
		cy_json_begin_object(json, NULL);
		cy_json_unsigned(json, "samples", kind->cost(annotation, row).samples);
		cy_json_unsigned(json, "weight", kind->cost(annotation, row).weight);
		kind->write(json, annotation, row);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

// 0 if the page does not have it.
static size_t number_of_function(const struct cy_page_tables *tables,
				 const struct cy_page_listing *listing)
{
	CY_FOR_EACH(function, &tables->functions) {
		const struct cy_frame *frame = function->frame;
		if (frame && frame->offset == listing->start && frame->function && frame->object &&
		    !frame->inlined &&
		    strcmp(frame->function, listing->annotation->function) == 0 &&
		    strcmp(frame->object, listing->annotation->object) == 0)
			return (size_t)(function - tables->functions.items);
	}
	return 0;
}

static bool has_source_text(const struct cy_annotation *annotation)
{
	CY_FOR_EACH(line, &annotation->lines)
		if (line->text)
			return true;
	return false;
}

static void write_listing(struct cy_json *json, const struct cy_page_listing *listing,
			  size_t function)
{
	const struct cy_annotation *annotation = listing->annotation;
	cy_json_begin_object(json, NULL);
	cy_json_unsigned(json, "fn", function);
	cy_json_unsigned(json, "event", listing->event);
	cy_json_unsigned(json, "samples", annotation->cost.samples);
	cy_json_unsigned(json, "weight", annotation->cost.weight);
	cy_json_unsigned(json, "event_weight", annotation->event_cost.weight);
	cy_json_string(json, "problem", annotation->problem);
	cy_json_string(json, "warning", annotation->warning);
	write_rows(json, &lines, annotation,
		   has_source_text(annotation) ? annotation->lines.count : 0);
	// Bare addresses would explain nothing, and would give away where the kernel was loaded.
	write_rows(json, &instructions, annotation,
		   annotation->problem ? 0 : annotation->instructions.count);
	cy_json_end_object(json);
}

static struct cy_error *add_members(struct cy_page_panel *panel,
				    const struct cy_page_tables *tables, struct cy_json *json)
{
	cy_json_begin_array(json, "listings");
	CY_FOR_EACH(listing, &CY_CONTAINER_OF(panel, struct cy_source_panel, panel)->listings) {
		size_t function = number_of_function(tables, listing);
		if (function)
			write_listing(json, listing, function);
	}
	cy_json_end_array(json);
	return NULL;
}

void cy_source_panel_init(struct cy_source_panel *source)
{
	*source = (struct cy_source_panel){ { add_members } };
}

void cy_source_panel_deinit(struct cy_source_panel *source)
{
	CY_FOR_EACH(listing, &source->listings)
		cy_annotation_destroy(listing->annotation);
	cy_page_listing_vec_deinit(&source->listings);
}

static size_t most_of_each_event(const struct cy_sampled_function_vec *functions)
{
	size_t events = 1;
	for (size_t i = 1; i < functions->count; i++)
		events += functions->items[i].event != functions->items[i - 1].event;
	return CY_MIN(MOST_LISTINGS / events ?: 1, (size_t)MOST_OF_EVENT);
}

struct cy_error *cy_source_panel_fill(struct cy_source_panel *source,
				      struct cy_annotator *annotator)
{
	CY_SCOPED(cy_sampled_function_vec) functions = { 0 };
	CY_TRY(cy_annotator_list(annotator, &functions));
	size_t most = most_of_each_event(&functions);
	for (size_t i = 0; i < functions.count && source->listings.count < MOST_LISTINGS; i++) {
		const struct cy_sampled_function *sampled = &functions.items[i];
		if (i >= most && functions.items[i - most].event == sampled->event)
			continue;
		CY_AUTO(cy_annotation) *annotation = NULL;
		CY_TRY(cy_annotator_annotate(annotator, sampled->function, sampled->event,
					     &(struct cy_annotation_options){ 0 }, &annotation));
		struct cy_page_listing *listing = cy_page_listing_vec_extend(&source->listings, 1);
		CY_TRY_ALLOC(listing);
		*listing = (struct cy_page_listing){ CY_STEAL(annotation), sampled->event,
						     sampled->function->start };
	}
	return NULL;
}
