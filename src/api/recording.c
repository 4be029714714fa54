#include "cyclops/recording.h"

#include "api/boundary.h"
#include "base/arena.h"
#include "perfdata/off_cpu.h"
#include "replay/inlined.h"

CY_DEFINE_VEC(frame_vec, struct cyclops_frame);

struct cyclops_recording {
	struct cy_arena arena;
	struct cy_api_warnings warnings;
	struct cy_source *source;
	struct cy_replay *replay;
	struct cy_source_wishes wishes;

	struct frame_vec frames; // of the sample at hand
	struct cy_visitor visitor;
	cyclops_sample_fn *visit; // null until it is read
	void *context;
	bool stopped;
};

CY_DEFINE_AUTO(cyclops_recording);

static struct cy_error *create(const char *path, const struct cyclops_recording_options *given,
			       struct cyclops_recording **ret)
{
	struct cyclops_recording_options options = { 0 };
	CY_TRY(cy_api_copy_options(&options, sizeof(options), given));
	CY_TRY(cy_api_check_flags(options.flags,
				  CYCLOPS_RECORDING_INLINED | CYCLOPS_RECORDING_LINES));
	CY_AUTO(cyclops_recording) *recording = calloc(1, sizeof(*recording));
	CY_TRY_ALLOC(recording);
	CY_TRY_ALLOC(path = cy_arena_strdup(&recording->arena, path));
	if (options.symfs)
		CY_TRY_ALLOC(options.symfs = cy_arena_strdup(&recording->arena, options.symfs));
	struct cy_warnings *warnings =
		cy_api_warnings_init(&recording->warnings, options.warn, options.warn_context);
	struct cy_replay_options replay = {
		.symbols = { .symfs = options.symfs, .warnings = warnings },
		.max_stack = options.max_stack,
		.warnings = warnings,
	};
	CY_TRY(cy_itrace_parse("", &replay.itrace));
	CY_TRY(cy_recording_open(path, &recording->source));
	CY_TRY(cy_off_cpu_interpose(&recording->source, warnings));
	CY_TRY(cy_replay_create(recording->source, &replay, &recording->replay));
	recording->wishes.inlined = options.flags & CYCLOPS_RECORDING_INLINED;
	recording->wishes.lines = options.flags & CYCLOPS_RECORDING_LINES;
	*ret = CY_STEAL(recording);
	return NULL;
}

struct cyclops_error *cyclops_recording_create(const char *path,
					       const struct cyclops_recording_options *options,
					       struct cyclops_recording **ret)
{
	return cy_api_error(create(path, options, ret));
}

void cyclops_recording_destroy(struct cyclops_recording *recording)
{
	if (!recording)
		return;
	frame_vec_deinit(&recording->frames);

	cy_replay_destroy(recording->replay);
	cy_source_destroy(recording->source);
	cy_arena_deinit(&recording->arena);
	free(recording);
}

static bool add_frame(struct cyclops_recording *recording, const struct cy_place *place,
		      const struct cy_source_frame *source, bool inlined)
{
	const struct cy_function *function = inlined ? source->function : place->function;
	const char *file = recording->wishes.lines ? cy_source_file(source, true).start : NULL;
	struct cyclops_frame frame = {
		.address = place->address,
		.object = place->map ? place->map->object->path.start : NULL,
		.offset = cy_place_offset(place),
		.function = function ? function->name.start : NULL,
		.file = file,
		.line = file ? source->line : 0,
		.inlined = inlined,
		.kernel = place->mode == CY_MODE_KERNEL || place->mode == CY_MODE_GUEST_KERNEL,
	};
	return frame_vec_push(&recording->frames, frame);
}

static struct cy_error *find_frames(struct cyclops_recording *recording, struct cy_stack stack)
{
	struct frame_vec *frames = &recording->frames;
	frames->count = 0;

	for (size_t i = 0; i < stack.count; i++) {
		const struct cy_place *place = &stack.items[i];
		struct cy_place_source source =
			cy_replay_source(recording->replay, place, recording->wishes);
		for (size_t j = 0; j < source.inlined.count; j++)
			CY_TRY_ALLOC(add_frame(recording, place, &source.inlined.frames[j], true));
		CY_TRY_ALLOC(add_frame(recording, place, source.own, false));
	}
	for (size_t i = 1; i < frames->count; i++)
		frames->items[i - 1].caller = &frames->items[i];
	return NULL;
}

static struct cy_error *pass_on(struct cy_visitor *visitor, struct cy_replay *replay,
				const struct cy_hit *hit)
{
	struct cyclops_recording *recording =
		CY_CONTAINER_OF(visitor, struct cyclops_recording, visitor);
	struct cy_place leaf;
	struct cy_stack stack = cy_replay_stack(replay, hit);
	if (!stack.count) {
		leaf = cy_replay_leaf(replay, hit);
		stack = (struct cy_stack){ &leaf, 1 };
	}
	CY_TRY(find_frames(recording, stack));
	struct cyclops_sample sample = {
		.event = hit->event->name,
		.command = hit->thread->name.start,
		.leaf = recording->frames.items,
		.time = hit->sample.time,
		.period = hit->sample.period,
		.pid = hit->sample.pid,
		.tid = hit->sample.tid,
		.cpu = hit->sample.cpu,
	};
	recording->stopped = recording->stopped || !recording->visit(recording->context, &sample);
	// Only an error ends a replay early.
	return recording->stopped ? cy_error_new("stopped") : NULL;
}

struct cyclops_error *cyclops_recording_read(struct cyclops_recording *recording,
					     cyclops_sample_fn *visit, void *context)
{
	if (recording->visit)
		return cy_api_error(cy_error_usage("a recording's handle can be read only once"));
	recording->visit = visit;
	recording->context = context;
	recording->visitor.sample = pass_on;
	struct cy_error *err = cy_replay_run(recording->replay, &recording->visitor);
	if (recording->stopped)
		cy_error_destroy(CY_STEAL(err));
	return cy_api_error(err);
}
