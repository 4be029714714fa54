#include "perfdata/header.h"

#include "base/out.h"
#include "events/name.h"
#include "perfdata/tracing.h"

void cy_header_deinit(struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events)
		cy_u64_vec_deinit(&(*event)->ids);
	cy_event_vec_deinit(&header->events);
	cy_event_map_deinit(&header->by_id);
	cy_build_id_vec_deinit(&header->build_ids);
	cy_arena_deinit(&header->arena);
}

static const char *printable_copy(struct cy_header *header, struct cy_text text)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_out_printable(&out, text);
	return cy_arena_strdup(&header->arena, cy_out_contents(&out).start);
}

struct cy_error *cy_header_name_event(struct cy_header *header, struct cy_event *event,
				      struct cy_text name)
{
	const char *copy = printable_copy(header, name);
	CY_TRY_ALLOC(copy);
	event->name = copy;
	return NULL;
}

struct cy_error *cy_header_add_event(struct cy_header *header, const struct cy_attr *attr,
				     struct cy_event **ret)
{
	if (header->events.count == CY_MAX_EVENTS)
		return cy_error_new("it has more than %d events", CY_MAX_EVENTS);
	struct cy_event *event = CY_ARENA_NEW(&header->arena, struct cy_event, 1);
	CY_TRY_ALLOC(event);
	*event = (struct cy_event){
		.attr = *attr,
		.index = header->events.count,
		.leader = event,
		.group_size = 1,
		.time_place = cy_attr_time_place(attr),
	};
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_event_write_name(&name, attr);
	CY_TRY(cy_header_name_event(header, event, cy_out_contents(&name)));
	CY_TRY_ALLOC(cy_event_vec_push(&header->events, event));
	if (!event->index)
		header->id_place = cy_attr_id_place(attr);
	*ret = event;
	return NULL;
}

struct cy_error *cy_header_add_id(struct cy_header *header, struct cy_event *event, uint64_t id)
{
	CY_TRY_ALLOC(cy_u64_vec_push(&event->ids, id) &&
		     cy_event_map_set(&header->by_id, id, event));
	return NULL;
}

static struct cy_error *read_event_names(struct cy_header *header, struct cy_cursor section)
{
	uint32_t count = cy_cursor_count(&section, 8), attr_size = cy_cursor_u32(&section);
	for (uint32_t index = 0; index < count; index++) {
		cy_cursor_bytes(&section, attr_size);
		uint32_t id_count = cy_cursor_u32(&section);
		struct cy_text name = cy_feature_text(&section);
		struct cy_cursor ids = cy_cursor_split(&section, (uint64_t)id_count * 8);
		struct cy_event *event = cy_header_event_by_id(header, cy_cursor_u64(&ids));
		if (!id_count && count == header->events.count)
			event = header->events.items[index];
		if (event && name.length && !section.failed)
			CY_TRY(cy_header_name_event(header, event, name));
	}
	return NULL;
}

static bool all_stand_alone(struct cy_event *const *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (events[i]->group_size != 1)
			return false;
	return true;
}

static struct cy_error *read_groups(struct cy_header *header, struct cy_cursor section)
{
	for (uint32_t left = cy_cursor_count(&section, 12); left; left--) {
		struct cy_text name = cy_feature_text(&section);
		size_t first = cy_cursor_u32(&section), size = cy_cursor_u32(&section);
		if (!size || first + size > header->events.count)
			break;
		struct cy_event **events = header->events.items + first;
		if (!all_stand_alone(events, size))
			break;
		for (size_t i = 0; i < size; i++) {
			events[i]->leader = events[0];
			events[i]->group_size = i ? 0 : size;
		}
		if (!cy_text_is(name, "{anon_group}"))
			CY_TRY_ALLOC(events[0]->group_name = printable_copy(header, name));
	}
	return NULL;
}

static struct cy_error *add_build_id(struct cy_header *header, const struct cy_record *record)
{
	struct cy_build_id_record entry;
	if (!cy_build_id_decode(record, &entry))
		return NULL;
	entry.path.start = cy_arena_copy(&header->arena, entry.path.start, entry.path.length);
	CY_TRY_ALLOC(entry.path.start && cy_build_id_vec_push(&header->build_ids, entry));
	return NULL;
}

static struct cy_error *read_build_ids(struct cy_header *header, struct cy_cursor section)
{
	while (section.left >= CY_RECORD_HEADER_SIZE) {
		struct cy_record record = cy_record_at(section.at, section.swapped);
		if (record.size < CY_RECORD_HEADER_SIZE || !cy_cursor_bytes(&section, record.size))
			break;
		CY_TRY(add_build_id(header, &record));
	}
	return NULL;
}

struct cy_error *cy_header_add_feature(struct cy_header *header, unsigned bit,
				       struct cy_cursor section)
{
	if (bit >= CY_FEATURE_BITS)
		return NULL;
	section.at = cy_arena_copy(&header->arena, section.at, section.left);
	CY_TRY_ALLOC(section.at);
	header->features[bit] = section;
	switch (bit) {
	case CY_FEATURE_TRACING_DATA:
		return cy_tracing_name_events(header);
	case CY_FEATURE_BUILD_ID:
		return read_build_ids(header, section);
	case CY_FEATURE_EVENT_DESC:
		return read_event_names(header, section);
	case CY_FEATURE_GROUP_DESC:
		return read_groups(header, section);
	default:
		return NULL;
	}
}

static struct cy_error *add_attr_record(struct cy_header *header, struct cy_cursor body)
{
	struct cy_attr attr;
	cy_attr_read(&body, &attr);
	if (body.failed)
		return cy_error_damaged("an event's description is cut short");
	struct cy_event *event;
	CY_TRY(cy_header_add_event(header, &attr, &event));
	while (body.left >= 8)
		CY_TRY(cy_header_add_id(header, event, cy_cursor_u64(&body)));
	// Old pipes describe their events before they give the attrs.
	struct cy_cursor names = header->features[CY_FEATURE_EVENT_DESC];
	if (cy_cursor_u32(&names) != header->events.count)
		return NULL;
	CY_TRY(read_event_names(header, header->features[CY_FEATURE_EVENT_DESC]));
	return read_groups(header, header->features[CY_FEATURE_GROUP_DESC]);
}

static struct cy_error *add_feature_record(struct cy_header *header, struct cy_cursor body)
{
	uint64_t bit = cy_cursor_u64(&body);
	// The series ends with an empty record, whose number may be that of a feature newer than
	// the writer.
	bool is_marker = !body.left && bit != CY_FEATURE_BRANCH_STACK && bit != CY_FEATURE_STAT;
	if (is_marker || bit >= CY_FEATURE_BITS)
		return NULL;
	return cy_header_add_feature(header, (unsigned)bit, body);
}

static struct cy_error *add_tracing_record(struct cy_header *header, const struct cy_record *record)
{
	// A recording has one, and each would copy all the names again.
	if (cy_header_has(header, CY_FEATURE_TRACING_DATA))
		return NULL;
	struct cy_cursor body = record->body;
	struct cy_cursor blob = cy_cursor_of(body.at + body.left, 0, body.swapped);
	blob.left = cy_cursor_u32(&body);
	CY_TRY(cy_header_add_feature(header, CY_FEATURE_TRACING_DATA, blob));
	// In a pipe the formats come after the names that the user gave, which are to win.
	return read_event_names(header, header->features[CY_FEATURE_EVENT_DESC]);
}

static struct cy_error *update_event(struct cy_header *header, struct cy_cursor body)
{
	uint64_t kind = cy_cursor_u64(&body);
	struct cy_event *event = cy_header_event_by_id(header, cy_cursor_u64(&body));
	struct cy_text name = cy_cursor_text(&body, body.left);
	if (kind != CY_EVENT_UPDATE_NAME || !event || !name.length)
		return NULL;
	return cy_header_name_event(header, event, name);
}

struct cy_error *cy_header_add_trace_record(struct cy_header *header,
					    const struct cy_record *record)
{
	if (record->type != CY_RECORD_AUXTRACE_INFO && record->type != CY_RECORD_TIME_CONV)
		return NULL;
	struct cy_cursor body = record->body;
	CY_TRY_ALLOC(body.at = cy_arena_copy(&header->arena, body.at, body.left));
	*(record->type == CY_RECORD_TIME_CONV ? &header->time_conversion : &header->trace_info) =
		body;
	return NULL;
}

struct cy_error *cy_header_add_record(struct cy_header *header, const struct cy_record *record)
{
	switch (record->type) {
	case CY_RECORD_ATTR:
		return add_attr_record(header, record->body);
	case CY_RECORD_FEATURE:
		return add_feature_record(header, record->body);
	case CY_RECORD_TRACING_DATA:
		return add_tracing_record(header, record);
	case CY_RECORD_BUILD_ID:
		return add_build_id(header, record);
	case CY_RECORD_EVENT_UPDATE:
		return update_event(header, record->body);
	default:
		return cy_header_add_trace_record(header, record);
	}
}

struct cy_text cy_header_pmu_name(const struct cy_header *header, uint32_t type)
{
	struct cy_cursor section = header->features[CY_FEATURE_PMU_MAPPINGS];
	for (uint32_t left = cy_cursor_count(&section, 8); left; left--) {
		uint32_t its_type = cy_cursor_u32(&section);
		struct cy_text name = cy_feature_text(&section);
		if (its_type == type)
			return name;
	}
	return cy_text_of("");
}
