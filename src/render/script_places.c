#include "render/script_places.h"

#include "replay/inlined.h"

enum {
	ADDRESS_WIDTH = 16,
};

CY_INLINE void write_offset(struct cy_out *out, uint64_t offset)
{
	cy_out_string(out, "+0x");
	cy_out_hex(out, offset, 0);
}

void cy_script_write_function(struct cy_out *out, const struct cy_place *place, bool with_offset)
{
	if (!place->function) {
		cy_out_string(out, "[unknown]");
		return;
	}
	cy_out_text(out, place->function->name);
	if (with_offset)
		write_offset(out, cy_place_offset(place) - place->function->start);
}

static bool is_file(const struct cy_object *object)
{
	enum cy_object_kind kind = object->is.kind;
	return kind != CY_OBJECT_KERNEL && kind != CY_OBJECT_KSYMBOL && kind != CY_OBJECT_JIT;
}

void cy_script_write_object(struct cy_out *out, const struct cy_place *place, uint64_t fields)
{
	if (!(fields & (CY_FIELD(DSO) | CY_FIELD(DSOFF))))
		return;
	if (!place->map) {
		cy_out_string(out, " ([unknown])");
		return;
	}
	cy_out_string(out, " (");
	cy_out_text(out, place->map->object->path);
	if (fields & CY_FIELD(DSOFF) && is_file(place->map->object))
		write_offset(out, cy_place_offset(place));
	cy_out_char(out, ')');
}

static void write_place(struct cy_out *out, const struct cy_place *place, uint64_t fields)
{
	cy_out_hex(out, place->address, ADDRESS_WIDTH);
	if (fields & CY_FIELD(SYM)) {
		cy_out_char(out, ' ');
		cy_script_write_function(out, place, fields & CY_FIELD(SYMOFF));
	}
	cy_script_write_object(out, place, fields);
}

static bool is_listed(const struct cy_function *function, const char *names)
{
	struct cy_text rest = cy_text_of(names), name;
	while (function && cy_text_take_item(&rest, ',', &name))
		if (cy_text_equal(name, function->name))
			return true;
	return false;
}

static size_t count_to_last(struct cy_script_line *line, const struct cy_hit *hit,
			    struct cy_pins pins)
{
	for (size_t i = 0; i < pins.count; i++) {
		struct cy_place place = cy_replay_pinned(line->replay, hit, pins.items[i]);
		if (is_listed(place.function, line->options->last_frames))
			return i + 1;
	}
	return pins.count;
}

// On a line of its own. Without a source line, it is the offset in the object.
static void draft_source_line(struct cy_script_line *line, const struct cy_place *place,
			      const struct cy_source_frame *source)
{
	struct cy_out *out = &line->draft;
	if (!place->map)
		return;
	struct cy_text file = cy_source_file(source, line->options->full_source_paths);
	cy_out_string(out, "\n  ");
	if (file.length) {
		cy_out_text(out, file);
		cy_out_char(out, ':');
		cy_out_decimal(out, source->line, 0);
		return;
	}
	cy_out_text(out, place->map->object->name);
	cy_out_char(out, '[');
	cy_out_hex(out, cy_place_offset(place), 0);
	cy_out_char(out, ']');
}

// Its offset is that in the function that holds it.
static void draft_inlined(struct cy_script_line *line, const struct cy_place *place,
			  const struct cy_source_frame *source)
{
	struct cy_out *out = &line->draft;
	uint64_t fields = line->layout->fields;
	cy_out_char(out, '\t');
	cy_out_hex(out, place->address, ADDRESS_WIDTH);
	if (fields & CY_FIELD(SYM)) {
		cy_out_char(out, ' ');
		cy_out_text(out, source->function->name);
	}
	if (fields & CY_FIELD(SYMOFF) && place->function)
		write_offset(out, cy_place_offset(place) - place->function->start);
	if (fields & CY_FIELD(SRCLINE))
		draft_source_line(line, place, source);
	cy_out_string(out, " (inlined)\n");
}

// A frame of a stack has lines of its own, after those of what was inlined there.
static void draft_place(struct cy_script_line *line, const struct cy_place *place, bool in_stack)
{
	struct cy_source_wishes wishes = { in_stack && line->options->with_inlined,
					   line->layout->fields & CY_FIELD(SRCLINE) };
	struct cy_place_source source = cy_replay_source(line->replay, place, wishes);
	for (size_t call = 0; call < source.inlined.count; call++)
		draft_inlined(line, place, &source.inlined.frames[call]);
	cy_out_char(&line->draft, in_stack ? '\t' : ' ');
	write_place(&line->draft, place, line->layout->fields);
	if (wishes.lines)
		draft_source_line(line, place, source.own);
	if (in_stack)
		cy_out_char(&line->draft, '\n');
}

__attribute__((noinline)) static void write_and_keep(struct cy_script_line *line,
						     const struct cy_hit *hit, struct cy_pin pin)
{
	struct cy_place place = cy_replay_look_up(line->replay, hit, pin);
	cy_out_clear(&line->draft);
	draft_place(line, &place, cy_pin_role(pin) != CY_PIN_ALONE);
	struct cy_text text = cy_out_contents(&line->draft);
	cy_memo_keep_bytes(line->layout->places, pin, text.start, text.length);
	cy_out_text(line->out, text);
}

CY_INLINE void write_pin(struct cy_script_line *line, const struct cy_hit *hit,
			 const struct cy_memo *memo, struct cy_pin pin)
{
	uint32_t note;
	if (CY_LIKELY(cy_memo_find(memo, pin, &note)))
		cy_out_padded_text(line->out, cy_memo_bytes(memo, note));
	else
		write_and_keep(line, hit, pin);
}

static void write_chain(struct cy_script_line *line, const struct cy_hit *hit)
{
	const struct cy_memo *memo = line->layout->places;
	struct cy_pins pins = cy_replay_pins(line->replay, hit);
	if (line->options->last_frames)
		pins.count = count_to_last(line, hit, pins);
	CY_FOR_EACH(pin, &pins)
		cy_memo_expect_bytes(memo, *pin);
	cy_out_char(line->out, '\n');
	CY_FOR_EACH(pin, &pins)
		write_pin(line, hit, memo, *pin);
}

void cy_script_write_ip(struct cy_script_line *line, const struct cy_hit *hit)
{
	if (line->layout->with_chain)
		write_chain(line, hit);
	else
		write_pin(line, hit, line->layout->places, hit->leaf);
}

static bool is_page_fault(const struct cy_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

void cy_script_write_addr(struct cy_script_line *line, const struct cy_hit *hit)
{
	if (!is_page_fault(&hit->event->attr)) {
		cy_out_hex(line->out, hit->sample.addr, ADDRESS_WIDTH);
		return;
	}
	struct cy_place place = cy_replay_place(line->replay, hit, hit->sample.addr);
	write_place(line->out, &place, line->layout->fields);
}
