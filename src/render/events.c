#include "render/events.h"

#include "render/attr.h"

void cy_render_group(struct cy_out *out, const struct cy_header *header,
		     const struct cy_event *leader)
{
	if (leader->group_size < 2) {
		cy_out_string(out, leader->name);
		return;
	}
	cy_out_printable(out, cy_text_of(leader->group_name ?: ""));
	for (size_t i = 0; i < leader->group_size; i++) {
		cy_out_char(out, i ? ',' : '{');
		cy_out_string(out, header->events.items[leader->index + i]->name);
	}
	cy_out_char(out, '}');
}

static void write_event_json(struct cy_json *json, const struct cy_header *header,
			     const struct cy_event *event)
{
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "name", event->name);
	struct cy_text pmu = cy_header_pmu_name(header, event->attr.type);
	if (pmu.length)
		cy_json_text(json, "pmu", pmu);
	else
		cy_json_null(json, "pmu");
	cy_json_unsigned(json, "leader", event->leader->index);
	cy_json_string(json, "group", event->leader->group_name);
	cy_json_begin_array(json, "ids");
	CY_FOR_EACH(id, &event->ids)
		cy_json_unsigned(json, NULL, *id);
	cy_json_end_array(json);
	cy_render_attr_json(json, "attr", &event->attr);
	cy_json_end_object(json);
}

void cy_render_events_json(struct cy_json *json, const struct cy_header *header)
{
	cy_json_begin_array(json, "events");
	CY_FOR_EACH(event, &header->events)
		if (!(*event)->synthetic)
			write_event_json(json, header, *event);
	cy_json_end_array(json);
}
