#include "profile/sharing_log.h"

#include "replay/space.h"

// A recording has few distinct data sources, so each is classified once. Two bits that the word
// leaves free say what else a kind depends on.
#define HAS_ADDRESS CY_BIT(63)
#define IS_MAPPED CY_BIT(62)

struct known_source {
	uint64_t samples;
	uint32_t kind;
};

CY_DEFINE_MAP(source_map, uint64_t, struct known_source, cy_hash_integer, cy_equal_integer);

struct collector {
	struct cy_visitor visitor;
	struct cy_access_log *log;
	const struct cy_filter *filter;
	struct source_map sources;
};

void cy_access_log_deinit(struct cy_access_log *log)
{
	cy_access_vec_deinit(&log->accesses);
	cy_contended_line_vec_deinit(&log->lines);
	cy_line_map_deinit(&log->line_numbers);
}

// The heap has no symbols, and its countless addresses would only flush the replay's memory of
// code.
static struct cy_place find_data(struct cy_replay *replay, const struct cy_hit *hit)
{
	uint64_t address = hit->sample.addr;
	if (hit->mode == CY_MODE_USER) {
		const struct cy_map *map = cy_space_find(hit->thread->space, address);
		if (!map || map->object->is.kind == CY_OBJECT_ANONYMOUS)
			return (struct cy_place){ .address = address,
						  .map = map,
						  .mode = hit->mode };
	}
	return cy_replay_data(replay, hit, address);
}

// Memory without a file is called "//anon" or "[heap]" if it is a process's own. If it can be
// shared, the kernel makes up a path: "/dev/zero", "/SYSV0000162e", "/anon_hugepage".
static bool is_private(const struct cy_place *data)
{
	if (!data->map)
		return (int64_t)data->address >= 0;
	const struct cy_object_description *object = &data->map->object->is;
	return object->kind == CY_OBJECT_ANONYMOUS &&
	       (object->path[0] != '/' || object->path[1] == '/');
}

static struct cy_memory_place memory_place_of(const struct cy_place *data, int32_t pid)
{
	struct cy_memory_place place = { cy_place_offset(data), .mode = (uint16_t)data->mode,
					 .is_private = is_private(data) };
	if (place.is_private)
		place.owner = (uint32_t)pid;
	else if (data->map)
		place.owner = data->map->object->id + 1;
	return place;
}

static struct cy_error *note_line(struct cy_access_log *log, struct cy_memory_place place,
				  const struct cy_place *data)
{
	place = cy_access_log_line_start(log, place);
	uint32_t *number = cy_line_map_at(&log->line_numbers, place);
	CY_TRY_ALLOC(number);
	if (*number)
		return NULL;
	struct cy_contended_line line = { place, data->address & ~(log->line_size - 1),
					  cy_frames_object_name(log->frames, data) };
	CY_TRY_ALLOC(cy_contended_line_vec_push(&log->lines, line));
	*number = (uint32_t)log->lines.count;
	return NULL;
}

static struct cy_error *note_hit(struct cy_visitor *visitor, struct cy_replay *replay,
				 const struct cy_hit *hit)
{
	struct collector *collector = CY_CONTAINER_OF(visitor, struct collector, visitor);
	struct cy_access_log *log = collector->log;
	const struct cy_sample *sample = &hit->sample;
	struct cy_place code = cy_replay_leaf(replay, hit);
	if (cy_filter_judge(collector->filter, hit, &code) != CY_KEEP)
		return NULL;
	struct cy_place data = find_data(replay, hit);
	uint64_t key = (sample->data_src & ~(HAS_ADDRESS | IS_MAPPED)) |
		       (sample->addr ? HAS_ADDRESS : 0) | (code.map && data.map ? IS_MAPPED : 0);
	struct known_source *source = source_map_at(&collector->sources, key);
	CY_TRY_ALLOC(source);
	if (!source->samples++)
		source->kind = cy_access_kind(key, key & HAS_ADDRESS, key & IS_MAPPED);
	if (!sample->addr || source->kind & CY_SET(ACCESSES_UNPARSED))
		return NULL;

	struct cy_access access = {
		.place = memory_place_of(&data, sample->pid),
		.ip = sample->ip,
		.physical = sample->phys_addr,
		.kind = source->kind,
		.latency = (uint32_t)CY_MIN(sample->weight, UINT32_MAX),
		.code = cy_frames_number(log->frames, &code, CY_BY_FUNCTION),
		.variable =
			data.function ? cy_frames_number(log->frames, &data, CY_BY_FUNCTION) : 0,
		.pid = sample->pid,
		.tid = sample->tid,
		.cpu = sample->cpu,
		.into_function = code.function
					 ? (uint32_t)(cy_place_offset(&code) - code.function->start)
					 : 0,
	};
	if (CY_UNLIKELY(log->accesses.count == UINT32_MAX))
		return cy_error_advise(
			cy_error_new("the recording has 2^32 or more memory accesses"),
			"choose a part of it with --time");
	CY_TRY_ALLOC(cy_access_vec_push(&log->accesses, access));
	return access.kind & CY_SET_CONTENDED ? note_line(log, access.place, &data) : NULL;
}

struct cy_error *cy_access_log_fill(struct cy_access_log *log, struct cy_replay *replay,
				    const struct cy_filter *filter)
{
	struct collector collector = { .visitor.sample = note_hit, .log = log, .filter = filter };
	struct cy_error *err = cy_replay_run(replay, &collector.visitor);
	CY_MAP_FOR_EACH(slot, &collector.sources)
		cy_access_counts_add(&log->totals, slot->value.kind, slot->value.samples);
	source_map_deinit(&collector.sources);
	return cy_error_first(log->frames->failed ? &cy_error_no_memory : NULL, err);
}
