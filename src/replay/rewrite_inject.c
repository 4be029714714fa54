#include "replay/rewrite_inject.h"

#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/intern.h"
#include "replay/jit_inject.h"
#include "replay/rewrite.h"
#include "symbols/host.h"
#include "symbols/packed.h"

#define KERNEL "[kernel.kallsyms]"

enum state {
	HIT,
	UNHIT,
	SETTLED, // listed, or without an id
};

struct injector {
	struct cy_injection request;
	struct cy_source *source;
	struct cy_rewriter *rewriter;
	struct cy_rewrite_sink sink;
	struct cy_copy copy;
	struct cy_jit_injector jit;

	struct cy_arena arena;
	struct cy_text_map states;     // by path
	struct cy_build_id_vec unhit;  // ids that wait for a sample
	struct cy_u32_vec hit_objects; // by id, whether a sample was seen in it
	size_t listed;		       // how many of the input's own ids `states` knows of
};

static void injector_deinit(struct injector *injector)
{
	cy_u32_vec_deinit(&injector->hit_objects);
	cy_build_id_vec_deinit(&injector->unhit);
	cy_text_map_deinit(&injector->states);
	cy_arena_deinit(&injector->arena);
	cy_jit_injector_deinit(&injector->jit);
	cy_copy_deinit(&injector->copy);
	cy_rewriter_destroy(injector->rewriter);
	cy_source_destroy(injector->source);
}

static bool is_of_this_kernel(const struct cy_header *header)
{
	struct cy_text release = cy_header_text(header, CY_FEATURE_OSRELEASE);
	struct utsname host;
	return !release.length || (uname(&host) == 0 && cy_text_is(release, host.release));
}

static struct cy_build_id look_up_id(const struct cy_header *header, const char *path,
				     enum cy_mode mode)
{
	// Packed names are filed under what the recording knew of each binary.
	bool is_packed = header->features[CY_PACKED_FEATURE].at;
	if (!is_packed && path[0] == '/')
		return cy_file_build_id(path);
	if (is_packed || !is_of_this_kernel(header))
		return (struct cy_build_id){ 0 };
	if (mode == CY_MODE_KERNEL)
		return strcmp(path, KERNEL) == 0 ? cy_kernel_build_id() : cy_module_build_id(path);
	return strcmp(path, "[vdso]") == 0 ? cy_vdso_build_id() : (struct cy_build_id){ 0 };
}

static struct cy_error *settle_listed(struct injector *injector)
{
	const struct cy_build_id_vec *listed = &injector->source->header->build_ids;
	for (; injector->listed < listed->count; injector->listed++)
		CY_TRY_ALLOC(cy_text_map_set(&injector->states,
					     listed->items[injector->listed].path, SETTLED));
	return NULL;
}

static struct cy_error *identify(struct injector *injector, const struct cy_mmap_record *map,
				 enum cy_mode mode)
{
	struct cy_text path = map->path, rest = path;
	if (cy_text_take_prefix(&rest, KERNEL))
		path = cy_text_of(KERNEL);
	CY_TRY(settle_listed(injector));
	if (cy_text_map_find(&injector->states, path) || cy_map_has_no_file(map) ||
	    (mode != CY_MODE_KERNEL && (mode != CY_MODE_USER || !(map->prot & PROT_EXEC))))
		return NULL;
	CY_TRY_ALLOC(path.start = cy_arena_copy(&injector->arena, path.start, path.length));
	struct cy_build_id_record entry = { -1, mode, map->build_id, path };
	if (!entry.id.size)
		entry.id = look_up_id(injector->source->header, path.start, mode);
	bool waits = entry.id.size && injector->sink.see;
	if (waits)
		CY_TRY_ALLOC(cy_build_id_vec_push(&injector->unhit, entry));
	else if (entry.id.size)
		cy_copy_add_build_id(&injector->copy, &entry);
	CY_TRY_ALLOC(cy_text_map_set(&injector->states, path, waits ? UNHIT : SETTLED));
	return NULL;
}

static struct cy_error *note_place(struct injector *injector, struct cy_place place)
{
	if (!place.map)
		return NULL;
	const struct cy_object *object = place.map->object;
	uint32_t *seen = cy_u32_vec_reach(&injector->hit_objects, object->id);
	CY_TRY_ALLOC(seen);
	if (!*seen)
		CY_FOR_EACH(entry, &injector->unhit)
			if (cy_text_is(entry->path, object->is.path))
				CY_TRY_ALLOC(cy_text_map_set(&injector->states, entry->path, HIT));
	*seen = true;
	return NULL;
}

static struct cy_error *see(struct cy_rewrite_sink *sink, struct cy_replay *replay,
			    const struct cy_hit *hit, struct cy_stack stack)
{
	struct injector *injector = CY_CONTAINER_OF(sink, struct injector, sink);
	CY_FOR_EACH(place, &stack)
		CY_TRY(note_place(injector, *place));
	for (size_t i = 0; i < hit->sample.branch_count; i++)
		CY_TRY(note_place(injector,
				  cy_replay_place(replay, hit, hit->sample.branches[i].from)));
	return note_place(injector, cy_replay_leaf(replay, hit));
}

static struct cy_error *list_hit(struct injector *injector)
{
	CY_TRY(settle_listed(injector)); // a pipe's own ids may come last
	CY_FOR_EACH(entry, &injector->unhit) {
		const uint32_t *state = cy_text_map_find(&injector->states, entry->path);
		if (state && *state == HIT)
			cy_copy_add_build_id(&injector->copy, entry);
	}
	return NULL;
}

static struct cy_error *keep(struct cy_rewrite_sink *sink, const struct cy_record *record)
{
	struct injector *injector = CY_CONTAINER_OF(sink, struct injector, sink);
	struct cy_comm_record comm;
	struct cy_mmap_record map;
	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC &&
	    cy_comm_decode(record, &comm))
		cy_jit_injector_forget(&injector->jit, comm.pid);
	bool is_map = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
	if (!is_map || !cy_mmap_decode(record, &map))
		return cy_copy_keep(&injector->copy, record);
	if (injector->request.ids_of_hits || injector->request.all_ids)
		CY_TRY(identify(injector, &map, cy_record_mode(record)));
	return injector->request.jit ? cy_jit_injector_keep_map(&injector->jit, record, &map)
				     : cy_copy_keep(&injector->copy, record);
}

static struct cy_error *prepare(struct injector *injector)
{
	const struct cy_injection *request = &injector->request;
	CY_TRY(cy_recording_open(request->input, &injector->source));
	const struct cy_header *header = injector->source->header;
	if (header->swapped)
		return cy_error_advise(
			cy_error_new("%s is of the other byte order", request->input),
			"inject where it was recorded, or use 'cyclops pack'");
	CY_TRY(cy_copy_init(&injector->copy, header, request->output));
	bool is_stream = cy_copy_is_stream(&injector->copy);
	if (is_stream && header->features[CY_PACKED_FEATURE].at)
		cy_warn(request->warnings, "a pipe may have no room for the packed names");
	// Hits inside a hardware trace are not known.
	if (request->ids_of_hits && !request->all_ids && !is_stream && !header->trace_info.at)
		injector->sink.see = see;
	injector->jit =
		(struct cy_jit_injector){ &injector->copy, { .warnings = request->warnings } };
	struct cy_replay_options options = { .symbols.nameless = !request->jit,
					     .skip_traces = true };
	CY_TRY(cy_rewriter_create(injector->source, &options, &injector->rewriter));
	return cy_copy_begin(&injector->copy);
}

struct cy_error *cy_inject(const struct cy_injection *request)
{
	CY_SCOPED(injector) injector = { *request, .sink = { keep, .keeps_dumps = true } };
	CY_TRY(prepare(&injector));
	CY_AUTO(cy_error) *damage = cy_rewriter_run(injector.rewriter, &injector.sink);
	if (damage && damage->kind != CY_ERROR_DAMAGED)
		return CY_STEAL(damage);
	CY_TRY(list_hit(&injector));
	CY_TRY(cy_copy_finish(&injector.copy));
	CY_TRY(cy_output_publish(&injector.copy.writer.output));
	return CY_STEAL(damage);
}
