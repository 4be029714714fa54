#include "replay/rewrite_inject.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/intern.h"
#include "replay/jit_inject.h"
#include "replay/rewrite.h"
#include "symbols/host.h"
#include "symbols/packed.h"

#define KERNEL "[kernel.kallsyms]"

static const struct cy_build_id no_id;

enum state {
	NEW,
	UNHIT,
	HIT,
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
	struct cy_text_map states;    // by build id and path, since a path may have had many builds
	struct cy_build_id_vec unhit; // ids that wait for a sample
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
		return no_id;
	if (mode == CY_MODE_KERNEL)
		return strcmp(path, KERNEL) == 0 ? cy_kernel_build_id() : cy_module_build_id(path);
	return strcmp(path, "[vdso]") == 0 ? cy_vdso_build_id() : no_id;
}

// Null if memory runs out. It lasts until the next call.
static uint32_t *state_of(struct injector *injector, const struct cy_build_id *id,
			  struct cy_text path)
{
	char key[2 * CY_BUILD_ID_MAX + PATH_MAX + 2];
	snprintf(key, sizeof(key), "%s %.*s", cy_build_id_text(id).hex, CY_TEXT_ARGS(path));
	uint32_t *state = cy_text_map_find(&injector->states, cy_text_of(key));
	const char *copy = state ? NULL : cy_arena_strdup(&injector->arena, key);
	return copy ? cy_text_map_at(&injector->states, cy_text_of(copy)) : state;
}

static struct cy_error *set_state(struct injector *injector, const struct cy_build_id *id,
				  struct cy_text path, enum state new)
{
	uint32_t *state = state_of(injector, id, path);
	CY_TRY_ALLOC(state);
	*state = new;
	return NULL;
}

// A listed id also stands for the maps of its path that have none.
static struct cy_error *settle_listed(struct injector *injector)
{
	const struct cy_build_id_vec *listed = &injector->source->header->build_ids;
	for (; injector->listed < listed->count; injector->listed++) {
		const struct cy_build_id_record *entry = &listed->items[injector->listed];
		CY_TRY(set_state(injector, &entry->id, entry->path, SETTLED));
		CY_TRY(set_state(injector, &no_id, entry->path, SETTLED));
	}
	return NULL;
}

static struct cy_error *add_once(struct injector *injector, struct cy_build_id_record entry)
{
	uint32_t *state = state_of(injector, &entry.id, entry.path);
	CY_TRY_ALLOC(state);
	if (*state != NEW)
		return NULL;
	*state = injector->sink.see ? UNHIT : SETTLED;
	CY_TRY_ALLOC(entry.path.start =
			     cy_arena_copy(&injector->arena, entry.path.start, entry.path.length));
	if (injector->sink.see)
		CY_TRY_ALLOC(cy_build_id_vec_push(&injector->unhit, entry));
	else
		cy_copy_add_build_id(&injector->copy, &entry);
	return NULL;
}

static struct cy_error *identify(struct injector *injector, const struct cy_mmap_record *map,
				 enum cy_mode mode)
{
	if (cy_map_has_no_file(map) ||
	    (mode != CY_MODE_KERNEL && (mode != CY_MODE_USER || !(map->prot & PROT_EXEC))))
		return NULL;
	struct cy_text rest = map->path;
	struct cy_build_id_record entry = { -1, mode, map->build_id,
					    cy_text_take_prefix(&rest, KERNEL) ? cy_text_of(KERNEL)
									       : map->path };
	CY_TRY(settle_listed(injector));
	// Only the first map of a path can need a look at the file.
	uint32_t *path_state = state_of(injector, &no_id, entry.path);
	CY_TRY_ALLOC(path_state);
	if (!entry.id.size && *path_state == NEW) {
		CY_AUTO_FREE char *path = strndup(entry.path.start, entry.path.length);
		CY_TRY_ALLOC(path);
		entry.id = look_up_id(injector->source->header, path, mode);
	}
	*path_state = SETTLED;
	return entry.id.size ? add_once(injector, entry) : NULL;
}

static void note_object(struct injector *injector, const struct cy_object_description *object)
{
	CY_FOR_EACH(entry, &injector->unhit) {
		if (!cy_text_is(entry->path, object->path) ||
		    (object->build_id.size && !cy_build_id_equal(&entry->id, &object->build_id)))
			continue;
		uint32_t *state = state_of(injector, &entry->id, entry->path);
		if (state && *state == UNHIT)
			*state = HIT;
	}
}

static struct cy_error *note_place(struct injector *injector, struct cy_place place)
{
	if (!place.map)
		return NULL;
	const struct cy_object *object = place.map->object;
	uint32_t *seen = cy_u32_vec_reach(&injector->hit_objects, object->id);
	CY_TRY_ALLOC(seen);
	if (!*seen)
		note_object(injector, &object->is);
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
		const uint32_t *state = state_of(injector, &entry->id, entry->path);
		if (state && *state == HIT)
			cy_copy_add_build_id(&injector->copy, entry);
	}
	return NULL;
}

static void follow_processes(struct injector *injector, const struct cy_record *record)
{
	struct cy_comm_record comm;
	struct cy_task_record task;
	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC &&
	    cy_comm_decode(record, &comm))
		cy_jit_injector_forget(&injector->jit, comm.pid);
	if (record->type == PERF_RECORD_FORK && cy_task_decode(record, &task) &&
	    task.pid != task.parent_pid)
		cy_jit_injector_forget(&injector->jit, task.pid);
}

static struct cy_error *keep(struct cy_rewrite_sink *sink, const struct cy_record *record)
{
	struct injector *injector = CY_CONTAINER_OF(sink, struct injector, sink);
	follow_processes(injector, record);
	struct cy_mmap_record map;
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
