// pprof's format: the message Profile of its profile.proto, gzipped. Ids start at 1, and texts are
// numbers in a table whose first is empty.
#include <libdeflate.h>

#include "render/export_cells.h"
#include "render/export_protobuf.h"
#include "render/export_strings.h"
#include "render/frame_looks.h"

// The numbers of the fields, by message.
// clang-format off
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
	PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE,
	TYPE_NAME = 1, TYPE_UNIT,
	SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL,
	LABEL_KEY = 1, LABEL_TEXT,
	MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINED,
	LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE,
	LINE_FUNCTION = 1, LINE_NUMBER,
	FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4,
};
// clang-format on

enum {
	PAGE = 4096,
	MAPPING_BITS = 40,
	GZIP_LEVEL = 3
};

// A binary, over the offsets that locations have in it.
struct mapping {
	uint64_t id; // 0 while no location is in it
	uint64_t lowest, highest;
	size_t locations;
	bool has_lines;
};

struct pprof {
	const struct cy_profile *profile;
	const struct cy_export_options *options;
	struct cy_export_keys keys;
	struct cy_out whole, message, part; // each holds the next
	struct cy_string_table strings;
	struct cy_tallies locations;	  // each a real function's frame, after those inlined there
	struct cy_u32_vec lone_locations; // by frame, the id of the location that has it alone
	struct cy_u64_map functions;	  // ids, by the numbers of name and file
	struct mapping *mappings;	  // by binary
	struct cy_u32_vec stack;
};

static void pprof_deinit(struct pprof *pprof)
{
	cy_out_deinit(&pprof->whole);
	cy_out_deinit(&pprof->message);
	cy_out_deinit(&pprof->part);
	cy_string_table_deinit(&pprof->strings);
	cy_tallies_deinit(&pprof->locations);
	cy_u32_vec_deinit(&pprof->lone_locations);
	cy_u64_map_deinit(&pprof->functions);
	free(pprof->mappings);
	cy_u32_vec_deinit(&pprof->stack);
}

static uint32_t string(struct pprof *pprof, const char *text)
{
	return cy_string_table_number(&pprof->strings, cy_text_of(text ?: ""));
}

// The number of what was last written to `part`.
static uint32_t string_in_part(struct pprof *pprof)
{
	uint32_t number = cy_string_table_number(&pprof->strings, cy_out_contents(&pprof->part));
	cy_out_clear(&pprof->part);
	return number;
}

static void write_sample_type(struct pprof *pprof, uint32_t name, const char *unit)
{
	cy_protobuf_number(&pprof->message, TYPE_NAME, name);
	cy_protobuf_number(&pprof->message, TYPE_UNIT, string(pprof, unit));
	cy_protobuf_nest(&pprof->whole, PROFILE_SAMPLE_TYPE, &pprof->message);
}

static void write_sample_types(struct pprof *pprof)
{
	uint32_t first = 0;
	CY_FOR_EACH(event, &pprof->profile->events) {
		if (!cy_export_wants(pprof->options, event))
			continue;
		cy_out_printable(&pprof->part, cy_text_of(event->name));
		uint32_t periods = string_in_part(pprof);
		cy_out_printable(&pprof->part, cy_text_of(event->name));
		cy_out_string(&pprof->part, "_samples");
		uint32_t samples = string_in_part(pprof);
		write_sample_type(pprof, periods,
				  cy_export_is_time(event) ? "nanoseconds" : "count");
		write_sample_type(pprof, samples, "count");
		first = first ?: pprof->options->by_samples ? samples : periods;
	}
	cy_protobuf_number(&pprof->whole, PROFILE_DEFAULT_TYPE, first);
}

static void write_label(struct pprof *pprof, const char *key, uint32_t text)
{
	if (!text)
		return;
	cy_protobuf_number(&pprof->part, LABEL_KEY, string(pprof, key));
	cy_protobuf_number(&pprof->part, LABEL_TEXT, text);
	cy_protobuf_nest(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

// As text: pprof takes a number for a quantity, which it scales, and drops one that is zero.
static void write_task_label(struct pprof *pprof, const char *key, const struct cy_label *task)
{
	cy_out_signed(&pprof->part, (int32_t)task->value, 0);
	write_label(pprof, key, string_in_part(pprof));
}

static void write_labels(struct pprof *pprof, const struct cy_tally *cell)
{
	const struct cy_profile *profile = pprof->profile;
	const char *comm = cy_export_label(profile, cell, pprof->keys.comm)->text.start,
		   *host = cy_export_label(profile, cell, pprof->keys.host)->text.start;
	write_task_label(pprof, "pid", cy_export_label(profile, cell, pprof->keys.process));
	write_task_label(pprof, "tid", cy_export_label(profile, cell, pprof->keys.thread));
	write_label(pprof, "comm", string(pprof, comm));
	write_label(pprof, "host", string(pprof, pprof->options->host ?: host));
}

// Takes the frames of a location off the stack, and returns its id, or 0 if memory runs out.
static uint32_t take_location(struct pprof *pprof, struct cy_words *stack)
{
	const struct cy_frame *all = pprof->profile->frames.all.items;
	struct cy_words taken = { stack->items, 1 };
	uint32_t *lone = &pprof->lone_locations.items[*stack->items], id = *lone;
	if (!id) {
		while (taken.count < stack->count && all[taken.items[taken.count - 1]].inlined)
			taken.count++;
		const struct cy_tally *location = cy_tallies_at(&pprof->locations, taken);
		id = location ? location->number + 1 : 0;
		*lone = all[*taken.items].inlined ? 0 : id;
	}
	*stack = (struct cy_words){ stack->items + taken.count, stack->count - taken.count };
	return id;
}

static struct cy_error *write_sample(struct pprof *pprof, const struct cy_tally *cell)
{
	const struct cy_profile *profile = pprof->profile;
	CY_TRY(cy_export_stack(profile, cell, &pprof->stack));
	for (struct cy_words rest = { pprof->stack.items, pprof->stack.count }; rest.count;) {
		uint32_t id = take_location(pprof, &rest);
		CY_TRY_ALLOC(id);
		cy_write_leb128(&pprof->part, id);
	}
	cy_protobuf_nest(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);

	CY_FOR_EACH(event, &profile->events) {
		if (!cy_export_wants(pprof->options, event))
			continue;
		bool is_its = event == cy_export_event(profile, cell);
		cy_write_leb128(&pprof->part, is_its ? cell->weight : 0);
		cy_write_leb128(&pprof->part, is_its ? cell->samples : 0);
	}
	cy_protobuf_nest(&pprof->message, SAMPLE_VALUES, &pprof->part);
	write_labels(pprof, cell);
	cy_protobuf_nest(&pprof->whole, PROFILE_SAMPLE, &pprof->message);
	return NULL;
}

static const struct cy_frame *real_frame(const struct pprof *pprof, const struct cy_tally *location)
{
	return &pprof->profile->frames.all.items[location->words[location->length - 1]];
}

static uint64_t offset_of(const struct cy_frame *frame)
{
	return frame->offset + (frame->by_address ? frame->detail : 0);
}

// Processes load a binary wherever they like, so each gets addresses of its own here. Offsets in
// the kernel are addresses already.
static uint64_t address_in(const struct mapping *mapping, uint64_t offset)
{
	return mapping->highest >> MAPPING_BITS ? offset : (mapping->id << MAPPING_BITS) + offset;
}

static void write_mapping(struct pprof *pprof, const struct mapping *mapping,
			  const struct cy_binary *binary)
{
	struct cy_out *message = &pprof->message;
	uint64_t offset = mapping->lowest / PAGE * PAGE;
	struct cy_build_id_text build_id = cy_build_id_text(&binary->build_id);
	cy_protobuf_number(message, MAPPING_ID, mapping->id);
	cy_protobuf_number(message, MAPPING_START, address_in(mapping, offset));
	cy_protobuf_number(message, MAPPING_LIMIT,
			   address_in(mapping, mapping->highest | (PAGE - 1)) + 1 ?: UINT64_MAX);
	cy_protobuf_number(message, MAPPING_OFFSET, offset);
	cy_out_printable(&pprof->part, cy_text_of(binary->path ?: binary->name));
	cy_protobuf_number(message, MAPPING_FILE, string_in_part(pprof));
	cy_protobuf_number(message, MAPPING_BUILD_ID, string(pprof, build_id.hex));
	// Else pprof would name everything anew, from whatever file has that path on its machine.
	cy_protobuf_number(message, MAPPING_HAS_FUNCTIONS, true);
	cy_protobuf_number(message, MAPPING_HAS_FILES, mapping->has_lines);
	cy_protobuf_number(message, MAPPING_HAS_LINES, mapping->has_lines);
	cy_protobuf_number(message, MAPPING_HAS_INLINED,
			   mapping->has_lines && pprof->profile->options.with_inlined);
	cy_protobuf_nest(&pprof->whole, PROFILE_MAPPING, message);
}

// pprof names a profile after its first mapping. Returns a binary's number, or 0.
static size_t main_program(const struct pprof *pprof)
{
	const struct cy_binary_vec *binaries = &pprof->profile->frames.binaries;
	size_t best = 0;
	for (size_t i = 1; i < binaries->count; i++) {
		const char *name = binaries->items[i].name;
		if (name[0] != '[' && !cy_is_library(name) &&
		    pprof->mappings[i].locations > pprof->mappings[best].locations)
			best = i;
	}
	return best;
}

static struct cy_error *write_mappings(struct pprof *pprof)
{
	const struct cy_binary_vec *binaries = &pprof->profile->frames.binaries;
	CY_TRY_ALLOC(pprof->mappings = calloc(binaries->count, sizeof(*pprof->mappings)));
	uint64_t count = 0;
	CY_FOR_EACH(location, &pprof->locations.all) {
		const struct cy_frame *frame = real_frame(pprof, *location);
		struct mapping *mapping = &pprof->mappings[frame->binary];
		if (!frame->binary)
			continue;
		if (!mapping->id)
			*mapping = (struct mapping){ .id = ++count, .lowest = UINT64_MAX };
		mapping->lowest = CY_MIN(mapping->lowest, offset_of(frame));
		mapping->highest = CY_MAX(mapping->highest, offset_of(frame));
		mapping->locations++;
		mapping->has_lines |= frame->line != 0;
	}
	size_t program = main_program(pprof);
	if (program)
		write_mapping(pprof, &pprof->mappings[program], &binaries->items[program]);
	for (size_t i = 0; i < binaries->count; i++)
		if (pprof->mappings[i].id && i != program)
			write_mapping(pprof, &pprof->mappings[i], &binaries->items[i]);
	return NULL;
}

// A function is written when the first line refers to it.
static struct cy_error *write_line(struct pprof *pprof, const struct cy_frame *frame)
{
	struct cy_line line = cy_frame_line(&pprof->profile->frames, frame);
	uint64_t name = string(pprof, frame->function), file = string(pprof, line.file);
	uint64_t *id = cy_u64_map_at(&pprof->functions, name << 32 | file);
	CY_TRY_ALLOC(id);
	if (!*id) {
		*id = pprof->functions.count;
		cy_protobuf_number(&pprof->part, FUNCTION_ID, *id);
		cy_protobuf_number(&pprof->part, FUNCTION_NAME, name);
		cy_protobuf_number(&pprof->part, FUNCTION_FILE, file);
		cy_protobuf_nest(&pprof->whole, PROFILE_FUNCTION, &pprof->part);
	}
	cy_protobuf_number(&pprof->part, LINE_FUNCTION, *id);
	cy_protobuf_number(&pprof->part, LINE_NUMBER, line.number);
	cy_protobuf_nest(&pprof->message, LOCATION_LINE, &pprof->part);
	return NULL;
}

static struct cy_error *write_location(struct pprof *pprof, const struct cy_tally *location)
{
	const struct cy_frame *real = real_frame(pprof, location);
	const struct mapping *mapping = &pprof->mappings[real->binary];
	cy_protobuf_number(&pprof->message, LOCATION_ID, location->number + 1);
	cy_protobuf_number(&pprof->message, LOCATION_MAPPING, mapping->id);
	cy_protobuf_number(&pprof->message, LOCATION_ADDRESS, address_in(mapping, offset_of(real)));
	for (size_t i = 0; i < location->length; i++) {
		const struct cy_frame *frame =
			&pprof->profile->frames.all.items[location->words[i]];
		if (frame->function)
			CY_TRY(write_line(pprof, frame));
	}
	cy_protobuf_nest(&pprof->whole, PROFILE_LOCATION, &pprof->message);
	return NULL;
}

// As in pprof's own merging, the start is the earliest and the durations add up.
static void write_origins(struct pprof *pprof)
{
	uint64_t start = 0, duration = 0;
	CY_FOR_EACH(origin, &pprof->profile->origins) {
		uint64_t its_start = origin->first_time + origin->clock_offset;
		if (origin->samples && origin->clock_offset && (!start || its_start < start))
			start = its_start;
		duration += origin->last_time - origin->first_time;
	}
	cy_protobuf_number(&pprof->whole, PROFILE_TIME, start);
	cy_protobuf_number(&pprof->whole, PROFILE_DURATION, duration);
	if (pprof->profile->lost_samples) {
		cy_out_decimal(&pprof->part, pprof->profile->lost_samples, 0);
		cy_out_string(&pprof->part, " samples were lost");
		cy_protobuf_number(&pprof->whole, PROFILE_COMMENT, string_in_part(pprof));
	}
}

static struct cy_error *write_gzipped(struct cy_out *out, struct cy_text plain)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	CY_TRY_ALLOC(compressor);
	size_t room = libdeflate_gzip_compress_bound(compressor, plain.length);
	CY_AUTO_FREE void *packed = malloc(room);
	if (packed)
		cy_out_bytes(out, packed,
			     libdeflate_gzip_compress(compressor, plain.start, plain.length, packed,
						      room));
	libdeflate_free_compressor(compressor);
	return packed ? NULL : &cy_error_no_memory;
}

static struct cy_error *write_pprof(struct cy_out *out, const struct cy_profile *profile,
				    const struct cy_export_options *options)
{
	CY_SCOPED(pprof) pprof = { profile, options, cy_export_keys_of(profile) };
	cy_out_init_memory(&pprof.whole);
	cy_out_init_memory(&pprof.message);
	cy_out_init_memory(&pprof.part);
	CY_TRY_ALLOC(cy_u32_vec_extend(&pprof.lone_locations, profile->frames.all.count));
	string(&pprof, "");
	write_sample_types(&pprof);
	CY_FOR_EACH(cell, &profile->cells.all)
		if (cy_export_wants(options, cy_export_event(profile, *cell)))
			CY_TRY(write_sample(&pprof, *cell));
	CY_TRY(write_mappings(&pprof));
	CY_FOR_EACH(location, &pprof.locations.all)
		CY_TRY(write_location(&pprof, *location));
	write_origins(&pprof);
	CY_TRY_ALLOC(!pprof.strings.failed);
	CY_FOR_EACH(text, &pprof.strings.all)
		cy_protobuf_text(&pprof.whole, PROFILE_STRING, cy_text_of(*text));
	CY_TRY(cy_out_flush(&pprof.part) ?: cy_out_flush(&pprof.message) ?: cy_out_flush(&pprof.whole));
	return write_gzipped(out, cy_out_contents(&pprof.whole));
}

const struct cy_export_format cy_pprof_format = {
	.name = "pprof",
	.summary = "gzipped protobuf for pprof, with lines, build ids, labels and every event",
	.keys = "comm,pid,tgid,host,srcline",
	.frames = CY_FRAMES_BY_LINE,
	.is_binary = true,
	.needs_samples = true,
	.write = write_pprof,
};
