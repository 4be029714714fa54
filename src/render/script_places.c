#include "render/script_places.h"

enum {
	ADDRESS_WIDTH = 16,
	CACHE_BITS = 16,
	CACHE_LINE = 64,
};

// Two cache lines. The function is part of the key, since a JIT's map may name an address later.
struct place_text {
	uint64_t address, offset;
	uint32_t object; // its id plus one, or 0 if nothing was mapped
	uint32_t function_number;
	uint8_t form; // the fields from `ip` to `dsoff`; 0 in a free slot
	uint8_t length;
	char text[102];
};

struct cy_place_cache {
	struct place_text slots[1 << CACHE_BITS];
};

struct cy_place_cache *cy_place_cache_create(void)
{
	return cy_pages_alloc(sizeof(struct cy_place_cache));
}

void cy_place_cache_destroy(struct cy_place_cache *cache)
{
	cy_pages_free(cache, sizeof(*cache));
}

CY_INLINE struct place_text *slot_of(struct cy_place_cache *cache, uint64_t address)
{
	return &cache->slots[cy_hash_integer(address) % CY_COUNT(cache->slots)];
}

CY_INLINE void expect_place(struct cy_place_cache *cache, uint64_t address)
{
	const char *slot = (const char *)slot_of(cache, address);
	__builtin_prefetch(slot);
	__builtin_prefetch(slot + CACHE_LINE);
}

void cy_script_expect_places(const struct cy_script_line *line, const struct cy_hit *hit)
{
	if (!line->layout->with_chain) {
		expect_place(line->places, hit->sample.ip);
		return;
	}
	for (size_t i = 0; i < hit->sample.chain_length; i++)
		expect_place(line->places, hit->sample.chain[i]);
}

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

// Text that is too long for a slot is made anew each time.
__attribute__((noinline)) static void
write_and_keep(struct cy_script_line *line, const struct cy_place *place, struct place_text *slot)
{
	struct cy_out *out = line->out;
	size_t names = (place->function ? place->function->name.length : 0) +
		       (place->map ? place->map->object->path.length : 0);
	// With this much room, such short names are sure to be written in one piece.
	const char *start = cy_out_room(out, CY_OUT_ROOM);
	write_place(out, place, line->layout->fields);
	if (names > sizeof(slot->text) || out->at > start + sizeof(slot->text)) {
		slot->form = 0;
		return;
	}
	slot->length = (uint8_t)(out->at - start);
	memcpy(slot->text, start, sizeof(slot->text));
}

CY_INLINE void write_cached(struct cy_script_line *line, const struct cy_place *place)
{
	struct place_text *slot = slot_of(line->places, place->address);
	uint64_t offset = cy_place_offset(place);
	uint32_t object = place->map ? place->map->object->id + 1 : 0;
	uint8_t form = (uint8_t)cy_bits(line->layout->fields, CY_SCRIPT_IP,
					CY_SCRIPT_DSOFF - CY_SCRIPT_IP + 1);
	if (CY_LIKELY(slot->address == place->address && slot->offset == offset &&
		      slot->object == object && slot->function_number == place->function_number &&
		      slot->form == form)) {
		char *at = cy_out_room(line->out, sizeof(slot->text));
		memcpy(at, slot->text, sizeof(slot->text));
		line->out->at = at + slot->length;
		return;
	}
	slot->address = place->address;
	slot->offset = offset;
	slot->object = object;
	slot->function_number = place->function_number;
	slot->form = form;
	write_and_keep(line, place, slot);
}

static bool is_listed(const struct cy_function *function, const char *names)
{
	struct cy_text rest = cy_text_of(names), name;
	while (function && cy_text_take_item(&rest, ',', &name))
		if (cy_text_equal(name, function->name))
			return true;
	return false;
}

static struct cy_stack cut_after(struct cy_stack stack, const char *names)
{
	for (size_t i = 0; i < stack.count; i++)
		if (is_listed(stack.items[i].function, names))
			stack.count = i + 1;
	return stack;
}

// On a line of its own. Without a source line, it is the offset in the object.
static void write_source_line(const struct cy_script_line *line, const struct cy_place *place,
			      const struct cy_source_frame *source)
{
	struct cy_out *out = line->out;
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
static void write_inlined(const struct cy_script_line *line, const struct cy_place *place,
			  const struct cy_source_frame *source)
{
	struct cy_out *out = line->out;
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
		write_source_line(line, place, source);
	cy_out_string(out, " (inlined)\n");
}

static void write_with_source(struct cy_script_line *line, const struct cy_hit *hit,
			      struct cy_stack stack, struct cy_source_wishes wishes)
{
	cy_source_finder_start(&line->sources, hit, stack, wishes);
	for (size_t i = 0; i < stack.count; i++) {
		const struct cy_place *place = &stack.items[i];
		struct cy_place_source source = cy_source_finder_at(&line->sources, i);
		for (size_t call = 0; call < source.inlined.count; call++)
			write_inlined(line, place, &source.inlined.frames[call]);
		cy_out_char(line->out, '\t');
		write_cached(line, place);
		if (wishes.lines)
			write_source_line(line, place, source.own);
		cy_out_char(line->out, '\n');
	}
}

static void write_chain(struct cy_script_line *line, const struct cy_hit *hit)
{
	struct cy_out *out = line->out;
	struct cy_stack stack = cy_replay_stack(line->replay, hit);
	if (line->options->last_frames)
		stack = cut_after(stack, line->options->last_frames);
	cy_out_char(out, '\n');
	struct cy_source_wishes wishes = { line->options->with_inlined,
					   line->layout->fields & CY_FIELD(SRCLINE) };
	if (wishes.inlined || wishes.lines) {
		write_with_source(line, hit, stack, wishes);
		return;
	}
	CY_FOR_EACH(frame, &stack) {
		cy_out_char(out, '\t');
		write_cached(line, frame);
		cy_out_char(out, '\n');
	}
}

void cy_script_write_ip(struct cy_script_line *line, const struct cy_hit *hit)
{
	if (line->layout->with_chain) {
		write_chain(line, hit);
		return;
	}
	struct cy_place leaf = cy_replay_leaf(line->replay, hit);
	cy_out_char(line->out, ' ');
	write_cached(line, &leaf);
	if (line->layout->fields & CY_FIELD(SRCLINE)) {
		struct cy_source_wishes wishes = { .lines = true };
		write_source_line(line, &leaf, cy_replay_source(line->replay, &leaf, wishes).own);
	}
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
