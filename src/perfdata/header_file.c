// The header of the file layout: a fixed part that points to the events and the records, and after
// the records a table that points to the features.
#include <inttypes.h>

#include "perfdata/header.h"

enum {
	SECTION_SIZE = 16,
	FEATURE_WORDS = CY_FEATURE_BITS / 64
};

// Reads an offset and a size, and returns that part of the file.
static struct cy_cursor read_section(struct cy_cursor *cursor, struct cy_cursor file)
{
	uint64_t offset = cy_cursor_u64(cursor), size = cy_cursor_u64(cursor);
	return cy_cursor_slice(file, offset, cursor->failed ? UINT64_MAX : size);
}

static struct cy_error *read_events(struct cy_header *header, struct cy_cursor file,
				    struct cy_cursor attrs, uint64_t stride)
{
	if (attrs.failed || stride < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || attrs.left < stride)
		return cy_error_new("its list of events is missing or cut short");
	// Honest lists of ids do not overlap, so together they fit the file.
	size_t id_bytes_left = file.left;
	while (attrs.left >= stride) {
		struct cy_cursor fields = cy_cursor_split(&attrs, stride - SECTION_SIZE);
		struct cy_cursor ids = read_section(&attrs, file);
		struct cy_attr attr;
		cy_attr_read(&fields, &attr);
		if (fields.failed || ids.failed || ids.left > id_bytes_left)
			return cy_error_new("the description of its event %zu is damaged",
					    header->events.count + 1);
		id_bytes_left -= ids.left;
		struct cy_event *event;
		CY_TRY(cy_header_add_event(header, &attr, &event));
		while (ids.left >= 8)
			CY_TRY(cy_header_add_id(header, event, cy_cursor_u64(&ids)));
	}
	return NULL;
}

// The map is an array of the writer's longs. Every writer sets HOSTNAME, which shows their width.
static void read_feature_map(struct cy_cursor *cursor, uint64_t map[FEATURE_WORDS])
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		map[i] = cy_cursor_u64(cursor);
	if (cursor->swapped && !(map[0] & CY_BIT(CY_FEATURE_HOSTNAME)) &&
	    map[0] & CY_BIT(32 + CY_FEATURE_HOSTNAME))
		for (size_t i = 0; i < FEATURE_WORDS; i++)
			map[i] = map[i] << 32 | map[i] >> 32;
}

static struct cy_error *read_features(struct cy_header *header, struct cy_cursor file,
				      const uint64_t map[FEATURE_WORDS])
{
	uint64_t table_offset = header->data_offset + header->data_size;
	struct cy_cursor table = cy_cursor_slice(file, table_offset, file.left - table_offset);
	// Each section is copied. Honest ones do not overlap, and one wrong size spares the others.
	uint64_t bytes_left = 2 * (uint64_t)file.left;
	bool whole = true;
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++) {
		if (!(map[bit / 64] & CY_BIT(bit % 64)))
			continue;
		struct cy_cursor section = read_section(&table, file);
		if (section.failed || section.left > bytes_left) {
			whole = false;
			continue;
		}
		bytes_left -= section.left;
		CY_TRY(cy_header_add_feature(header, bit, section));
	}
	if (!whole)
		CY_TRY_ALLOC(
			header->damage = cy_arena_printf(
				&header->arena,
				"its records are whole, but the header after offset %" PRIu64
				" is damaged or cut short, so names and build ids may be missing",
				table_offset));
	return NULL;
}

struct cy_error *cy_header_read_file(struct cy_header *header, struct cy_cursor file,
				     struct cy_cursor *records)
{
	struct cy_cursor fixed = file;
	cy_cursor_u64(&fixed); // the magic number
	uint64_t fixed_size = cy_cursor_u64(&fixed), attr_stride = cy_cursor_u64(&fixed);
	struct cy_cursor attrs = read_section(&fixed, file);
	header->data_offset = cy_cursor_u64(&fixed);
	header->data_size = cy_cursor_u64(&fixed);
	cy_cursor_bytes(&fixed, SECTION_SIZE); // event types, which are obsolete
	uint64_t feature_map[FEATURE_WORDS] = { 0 };
	if (fixed_size >= CY_FILE_HEADER_SIZE)
		read_feature_map(&fixed, feature_map);
	if (fixed.failed || header->data_offset > file.left)
		return cy_error_new("it ends at offset %zu, inside its header", file.left);
	CY_TRY(read_events(header, file, attrs, attr_stride));

	uint64_t present = file.left - header->data_offset;
	bool whole = header->data_size && header->data_size <= present;
	*records = cy_cursor_slice(file, header->data_offset, whole ? header->data_size : present);
	if (whole)
		return read_features(header, file, feature_map);
	CY_TRY_ALLOC(header->damage = cy_arena_printf(
			     &header->arena, "%s at offset %zu",
			     header->data_size ? "it is cut short"
					       : "its recorder did not finish; it ends",
			     file.left));
	return NULL;
}
