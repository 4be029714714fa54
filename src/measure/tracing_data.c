#include "measure/tracing_data.h"

#include "base/file.h"
#include "events/tracepoints.h"
#include "perfdata/tracing.h"
#include "perfdata/writer.h"
#include "perfdata/writer_encode.h"

#define MAGIC_AND_VERSION CY_TRACING_MAGIC "0.6"

struct collector {
	struct cy_arena arena;
	const char *tracefs;
	struct cy_string_vec names; // "system:event", sorted, each once
	struct cy_out out;
};

static void collector_deinit(struct collector *collector)
{
	cy_out_deinit(&collector->out);
	cy_string_vec_deinit(&collector->names);
	cy_arena_deinit(&collector->arena);
}

static bool has_id(const char *name, uint64_t wanted)
{
	uint64_t id;
	CY_AUTO(cy_error) *err = cy_tracepoint_id(name, &id);
	return !err && id == wanted;
}

// One written as tracepoint/config=N/ must be sought among all.
static struct cy_error *find_name(struct cy_arena *arena, const struct cy_event_spec *spec,
				  const char **ret)
{
	*ret = spec->written;
	if (has_id(*ret, spec->attr.config))
		return NULL;
	CY_SCOPED(cy_string_vec) all = { 0 };
	CY_TRY(cy_list_tracepoints(arena, "*", "*", &all));
	CY_FOR_EACH(name, &all)
		if (has_id(*ret = *name, spec->attr.config))
			return NULL;
	return cy_error_new("tracefs does not describe %s", spec->written);
}

static struct cy_error *add_name(struct collector *collector, const struct cy_event_spec *spec)
{
	const char *name;
	CY_TRY(find_name(&collector->arena, spec, &name));
	CY_FOR_EACH(known, &collector->names)
		if (strcmp(*known, name) == 0)
			return NULL;
	CY_TRY_ALLOC(cy_string_vec_push(&collector->names, name));
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct cy_text system_of(const char *name)
{
	return (struct cy_text){ name, strcspn(name, ":") };
}

// The file's size in 64 bits, and its contents.
static struct cy_error *encode_file(struct collector *collector, const char *name)
{
	CY_SCOPED(cy_file) file = { 0 };
	const char *path =
		cy_arena_printf(&collector->arena, "%s/events/%s", collector->tracefs, name);
	CY_TRY_ALLOC(path);
	CY_TRY(cy_file_init(&file, path));
	cy_encode_u64(&collector->out, file.size);
	cy_out_text(&collector->out, cy_file_text(&file));
	return NULL;
}

static struct cy_error *encode_labelled_file(struct collector *collector, const char *name)
{
	cy_out_bytes(&collector->out, name, strlen(name) + 1);
	return encode_file(collector, name);
}

static struct cy_error *encode_formats(struct collector *collector, struct cy_text system)
{
	uint32_t count = 0;
	CY_FOR_EACH(name, &collector->names)
		count += cy_text_equal(system_of(*name), system);
	cy_encode_u32(&collector->out, count);
	CY_FOR_EACH(name, &collector->names) {
		if (!cy_text_equal(system_of(*name), system))
			continue;
		const char *format =
			cy_arena_printf(&collector->arena, "%.*s/%s/format", CY_TEXT_ARGS(system),
					*name + system.length + 1);
		CY_TRY_ALLOC(format);
		CY_TRY(encode_file(collector, format));
	}
	return NULL;
}

// ftrace's own events have a place apart.
static bool starts_a_system(const struct cy_string_vec *names, const char *const *name)
{
	return !cy_text_is(system_of(*name), "ftrace") &&
	       (name == names->items || !cy_text_equal(system_of(*name), system_of(name[-1])));
}

static struct cy_error *encode_systems(struct collector *collector)
{
	const struct cy_string_vec *names = &collector->names;
	CY_TRY(encode_formats(collector, cy_text_of("ftrace")));
	uint32_t count = 0;
	CY_FOR_EACH(name, names)
		count += starts_a_system(names, name);
	cy_encode_u32(&collector->out, count);
	CY_FOR_EACH(name, names) {
		if (!starts_a_system(names, name))
			continue;
		cy_out_text(&collector->out, system_of(*name));
		cy_out_char(&collector->out, '\0');
		CY_TRY(encode_formats(collector, system_of(*name)));
	}
	return NULL;
}

// Some events hold the address of a constant string, which this table turns back into text. Symbols
// and the names of tasks are in the recording anyway, so their places stay empty.
static void encode_tables(struct collector *collector)
{
	CY_SCOPED(cy_file) strings = { 0 };
	const char *path =
		cy_arena_printf(&collector->arena, "%s/printk_formats", collector->tracefs);
	if (path)
		cy_error_destroy(cy_file_init(&strings, path));
	cy_encode_u32(&collector->out, 0);
	cy_encode_u32(&collector->out, (uint32_t)strings.size);
	cy_out_text(&collector->out, cy_file_text(&strings));
	cy_encode_u64(&collector->out, 0);
}

struct cy_error *cy_add_tracing_data(struct cy_header *header, const struct cy_sampler *sampler)
{
	CY_SCOPED(collector) collector = { 0 };
	struct cy_out *out = &collector.out;
	cy_out_init_memory(out);
	CY_FOR_EACH(counter, &sampler->counters)
		if (counter->spec.attr.type == PERF_TYPE_TRACEPOINT)
			CY_TRY(add_name(&collector, &counter->spec));
	if (!collector.names.count)
		return NULL;
	cy_string_vec_sort(&collector.names, compare_names);
	CY_TRY(cy_tracefs(&collector.tracefs));
	cy_out_bytes(out, MAGIC_AND_VERSION, sizeof(MAGIC_AND_VERSION));
	cy_out_char(out, 0); // little-endian
	cy_out_char(out, sizeof(long));
	cy_encode_u32(out, (uint32_t)getpagesize());
	CY_TRY(encode_labelled_file(&collector, "header_page"));
	CY_TRY(encode_labelled_file(&collector, "header_event"));
	CY_TRY(encode_systems(&collector));
	encode_tables(&collector);
	return cy_header_add_encoded(header, CY_FEATURE_TRACING_DATA, out);
}
