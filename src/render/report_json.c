// A report as JSON. docs/report.md describes the shape.
#include "render/header.h"
#include "render/report.h"
#include "render/report_notes.h"

enum {
	FORMAT_VERSION = 1,
	PERCENT_DECIMALS = 4
};

struct writer {
	struct cy_json json;
	const struct cy_report *report;
	const struct cy_table *table;
	struct cy_graph graph;
};

static void write_frame(struct cy_json *json, const struct cy_profile *profile,
			const struct cy_frame *frame)
{
	struct cy_line line = cy_frame_line(&profile->frames, frame);
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "symbol", frame->function);
	cy_json_string(json, "dso", frame->object);
	if (!frame->function)
		cy_json_hex(json, "address", frame->detail);
	else if (frame->by_address)
		cy_json_unsigned(json, "offset", frame->detail);
	if (frame->inlined)
		cy_json_bool(json, "inlined", true);
	if (line.file) {
		cy_json_string(json, "file", line.file);
		cy_json_unsigned(json, "line", line.number);
	}
	cy_json_end_object(json);
}

static void write_branches(struct writer *writer, const struct cy_graph_node *parent)
{
	struct cy_json *json = &writer->json;
	cy_json_begin_array(json, "branches");
	CY_FOR_EACH(node, &parent->children) {
		cy_json_begin_object(json, NULL);
		cy_json_begin_array(json, "frames");
		for (size_t i = node->start; i < node->end; i++)
			write_frame(json, writer->report->profile,
				    cy_graph_frame(&writer->graph, node, i));
		cy_json_end_array(json);
		cy_json_unsigned(json, "samples", node->total.samples);
		cy_json_unsigned(json, "weight", node->total.weight);
		write_branches(writer, node);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

void cy_render_keys_json(struct cy_json *json, const struct cy_profile *profile,
			 const struct cy_row *row)
{
	cy_json_begin_object(json, "keys");
	for (size_t i = 0; i < row->label_count; i++) {
		const struct cy_key *key = profile->options.keys[i];
		const struct cy_label *label = &profile->labels.items[row->labels[i]];
		size_t mark = key->traits & CY_KEY_MARKED ? CY_KEY_MARK_LENGTH : 0;
		struct cy_text text = { label->text.start + mark, label->text.length - mark };
		if (key->traits & CY_KEY_NUMBER)
			cy_json_signed(json, key->name, (int64_t)label->value);
		else
			cy_json_text(json, key->name, cy_text_trim(text));
	}
	cy_json_end_object(json);
}

static void write_shares(struct writer *writer, const struct cy_row *row)
{
	struct cy_json *json = &writer->json;
	cy_json_begin_array(json, "shares");
	for (size_t event = 0; event < writer->table->event_count; event++) {
		const struct cy_share *share = &row->shares[event];
		uint64_t whole = writer->table->events[event]->weight;
		cy_json_begin_object(json, NULL);
		cy_json_unsigned(json, "samples", share->samples);
		cy_json_unsigned(json, "self", share->self);
		cy_json_double(json, "self_percent", cy_percentage(share->self, whole),
			       PERCENT_DECIMALS);
		if (writer->report->options.with_children) {
			cy_json_unsigned(json, "children", share->children);
			cy_json_double(json, "children_percent",
				       cy_percentage(share->children, whole), PERCENT_DECIMALS);
		}
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_breakdowns(struct cy_json *json, const struct cy_parts *parts)
{
	cy_json_begin_object(json, "breakdowns");
	for (size_t i = 0; i < CY_BREAKDOWNS; i++) {
		cy_json_begin_object(json, cy_breakdowns[i].name);
		for (size_t part = 0; part < CY_MAX_PARTS; part++)
			if (parts->of[i][part])
				cy_json_unsigned(json, cy_breakdowns[i].parts[part].heading,
						 parts->of[i][part]);
		cy_json_end_object(json);
	}
	cy_json_end_object(json);
}

static struct cy_error *write_rows(struct writer *writer, const struct cy_row *parent)
{
	cy_json_begin_array(&writer->json, "rows");
	CY_FOR_EACH(item, &parent->rows) {
		struct cy_row *row = *item;
		cy_json_begin_object(&writer->json, NULL);
		cy_render_keys_json(&writer->json, writer->report->profile, row);
		write_shares(writer, row);
		if (row->parts)
			write_breakdowns(&writer->json, row->parts);
		if (row->paths.count) {
			CY_TRY(cy_graph_build(&writer->graph, row->paths,
					      writer->table->events[0]->weight));
			write_branches(writer, &writer->graph.root);
		}
		if (row->rows.count)
			CY_TRY(write_rows(writer, row));
		cy_json_end_object(&writer->json);
	}
	cy_json_end_array(&writer->json);
	return NULL;
}

static struct cy_error *write_table(struct writer *writer)
{
	struct cy_json *json = &writer->json;
	cy_json_begin_object(json, NULL);
	cy_json_begin_array(json, "events");
	for (size_t i = 0; i < writer->table->event_count; i++) {
		const struct cy_profile_event *event = writer->table->events[i];
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", event->name);
		cy_json_unsigned(json, "samples", event->samples);
		cy_json_unsigned(json, "weight", event->weight);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	CY_TRY(write_rows(writer, writer->table->top));
	cy_json_end_object(json);
	return NULL;
}

static void write_inputs(struct cy_json *json, const struct cy_origin_vec *origins)
{
	cy_json_begin_array(json, "inputs");
	CY_FOR_EACH(origin, origins) {
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "file", origin->path);
		cy_json_string(json, "host", origin->host);
		cy_json_unsigned(json, "samples", origin->samples);
		cy_json_unsigned(json, "lost_samples", origin->lost_samples);
		if (origin->damage)
			cy_json_string(json, "problem", origin->damage);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

struct cy_error *cy_render_report_json(struct cy_out *out, const struct cy_report *report,
				       const struct cy_header *header)
{
	struct writer writer = { { .out = out },
				 report,
				 .graph = { report->profile, report->options.graph } };
	struct cy_json *json = &writer.json;
	cy_json_begin_object(json, NULL);
	cy_json_unsigned(json, "version", FORMAT_VERSION);
	if (header) {
		cy_json_begin_object(json, "header");
		cy_render_header_json(json, header);
		cy_json_end_object(json);
	}
	if (report->profile->origins.count > 1)
		write_inputs(json, &report->profile->origins);
	cy_json_unsigned(json, "lost_samples", report->profile->lost_samples);
	cy_render_stack_account_json(json, &report->profile->stacks);
	cy_render_thread_times_json(json, &report->profile->times);
	cy_json_begin_array(json, "tables");
	struct cy_error *err = NULL;
	for (size_t i = 0; i < report->tables.count && !err; i++) {
		writer.table = &report->tables.items[i];
		err = write_table(&writer);
	}
	cy_json_end_array(json);
	cy_json_end_object(json);
	cy_graph_deinit(&writer.graph);
	return err;
}
