#include "render/page_data.h"

#include "render/frame_looks.h"
#include "render/leb128.h"
#include "render/report_notes.h"

enum {
	FORMAT_VERSION = 1,
	SECOND = 1000000000
};

static void write_inputs(struct cy_json *json, const struct cy_profile *profile)
{
	CY_FOR_EACH(origin, &profile->origins) {
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "file", origin->path);
		cy_json_string(json, "host", origin->host);
		cy_json_string(json, "command", origin->command);
		cy_json_string(json, "cpu", origin->cpu);
		cy_json_string(json, "kernel", origin->kernel);
		cy_json_string(json, "damage", origin->damage);
		uint64_t offset = profile->options.wall_clock ? 0 : origin->clock_offset;
		if (origin->has_wall_clock && origin->samples)
			cy_json_unsigned(json, "started", (origin->first_time + offset) / SECOND);
		cy_json_end_object(json);
	}
}

static void write_events(struct cy_json *json, const struct cy_profile *profile)
{
	CY_FOR_EACH(event, &profile->events) {
		const char *name = event->name ?: "";
		bool is_off_cpu = cy_is_off_cpu_time(name);
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", name);
		cy_json_unsigned(json, "samples", event->samples);
		cy_json_unsigned(json, "weight", event->weight);
		cy_json_bool(json, "is_time",
			     profile->options.kind == CY_PROFILE_SAMPLES &&
				     (is_off_cpu || cy_is_cpu_clock(name)));
		cy_json_bool(json, "is_off_cpu", is_off_cpu);
		cy_json_end_object(json);
	}
}

static void write_of_each(struct cy_json *json, const char *key,
			  const struct cy_page_tables *tables,
			  void (*write)(struct cy_json *json, const struct cy_profile *profile))
{
	cy_json_begin_array(json, key);
	for (const struct cy_profile *const *profile = tables->profiles; *profile; profile++)
		write(json, *profile);
	cy_json_end_array(json);
}

static struct cy_error *write_losses(struct cy_json *json, const struct cy_page_tables *tables)
{
	CY_SCOPED(cy_out) account;
	cy_out_init_memory(&account);
	uint64_t lost = 0;
	for (const struct cy_profile *const *profile = tables->profiles; *profile; profile++) {
		cy_render_stack_account(&account, &(*profile)->stacks, "");
		lost += (*profile)->lost_samples;
	}
	cy_json_text(json, "stack_account", cy_out_contents(&account));
	cy_json_unsigned(json, "lost_samples", lost);
	return cy_out_flush(&account);
}

static const char *kind_of(const struct cy_frame *frame)
{
	if (!frame)
		return "command";
	if (frame->inlined)
		return "inlined";
	static const char *const names[] = {
		[CY_IN_PROGRAM] = "program", [CY_IN_LIBRARY] = "library", [CY_IN_KERNEL] = "kernel"
	};
	return names[cy_frame_place(frame)];
}

static void write_functions(struct cy_json *json, const struct cy_page_tables *tables)
{
	cy_json_begin_array(json, "functions");
	CY_FOR_EACH(function, &tables->functions) {
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", function->name);
		cy_json_string(json, "object", function->object);
		cy_json_string(json, "kind", kind_of(function->frame));
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_threads(struct cy_json *json, const struct cy_page_tables *tables)
{
	cy_json_begin_array(json, "threads");
	CY_FOR_EACH(thread, &tables->threads) {
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", cy_label_task_name(thread->task));
		cy_json_signed(json, "tid", CY_MAX((int32_t)thread->task->value, 0));
		cy_json_text(json, "host", thread->host->text);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_extents(struct cy_json *json, const struct cy_page_tables *tables)
{
	cy_json_bool(json, "has_stacks", tables->has_stacks);
	cy_json_unsigned(json, "duration_ns", tables->duration);
	cy_json_unsigned(json, "bucket_ns", tables->bucket_length);
	cy_json_unsigned(json, "buckets", (tables->duration - 1) / tables->bucket_length + 1);
	cy_json_unsigned(json, "node_count", tables->tree.nodes.count);
	cy_json_unsigned(json, "cell_count", tables->cells.count);
}

// Most nodes are the child of the one before, and most new nodes just follow the highest so far, so
// those are written as distances, which compress well.
static void write_columns(struct cy_out *out, const struct cy_page_tables *tables)
{
	const struct cy_stack_node_vec *nodes = &tables->tree.nodes;
	for (size_t node = 0; node < nodes->count; node++)
		cy_write_leb128(out, node - nodes->items[node].parent);
	CY_FOR_EACH(node, nodes)
		cy_write_leb128(out, node->frame);

	const struct cy_page_cell_vec *cells = &tables->cells;
	CY_FOR_EACH(cell, cells)
		cy_write_leb128(out, cell->event);
	CY_FOR_EACH(cell, cells)
		cy_write_leb128(out, cell->thread);
	CY_FOR_EACH(cell, cells)
		cy_write_leb128(out, cell->bucket);
	uint64_t highest = 0;
	CY_FOR_EACH(cell, cells) {
		uint64_t node = cell->node;
		cy_write_leb128(out, node > highest ? 2 * (node - highest) + 1 : 2 * node);
		highest = CY_MAX(highest, node);
	}
	CY_FOR_EACH(cell, cells)
		cy_write_leb128(out, cell->samples);
	CY_FOR_EACH(cell, cells)
		cy_write_leb128(out, cell->weight);
}

struct cy_error *cy_render_page_data(struct cy_out *out, const struct cy_page_tables *tables,
				     struct cy_page_panel *const *panels)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", FORMAT_VERSION);
	write_of_each(&json, "inputs", tables, write_inputs);
	write_of_each(&json, "events", tables, write_events);
	CY_TRY(write_losses(&json, tables));
	write_functions(&json, tables);
	write_threads(&json, tables);
	write_extents(&json, tables);
	for (; *panels; panels++)
		CY_TRY((*panels)->add_members(*panels, tables, &json));
	cy_json_end_object(&json);
	write_columns(out, tables);
	return NULL;
}
