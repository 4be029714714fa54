// From addresses to places, and from a sample's call chain to a stack of them.
#include "replay/state.h"
#include "replay/unwinding.h"

// Chain entries from here up are markers, which set the mode of the addresses that follow.
static const uint64_t first_marker = (uint64_t)PERF_CONTEXT_MAX;

static const struct cy_function *find_function(struct cy_replay *replay, const struct cy_map *map,
					       uint64_t address)
{
	const struct cy_function *function = NULL;
	struct cy_error *err = cy_objects_find_function(replay->objects, map->object,
							address - map->bias, &function);
	if (CY_UNLIKELY(err))
		replay->failure = cy_error_first(replay->failure, err);
	return function;
}

// The kernel's map ends with its text. Its data, and the start-up code at the root of the first
// CPU's idle stack, lie beyond; there a symbol shows that an address is the kernel's.
static void look_in_kernel_image(struct cy_replay *replay, struct cy_known_place *place)
{
	const struct cy_map *image = &replay->kernel_image;
	if (!image->object || place->address < image->start)
		return;
	place->function = find_function(replay, image, place->address);
	if (place->function || place->address < image->end)
		place->map = image;
}

CY_INLINE bool is_known(const struct cy_known_place *known, const struct cy_space *space,
			uint64_t address)
{
	return !((known->address ^ address) | (known->generation ^ space->generation));
}

__attribute__((noinline)) static void look_up(struct cy_replay *replay,
					      const struct cy_space *space, uint64_t address,
					      struct cy_known_pair *pair)
{
	struct cy_known_place place = { address, space->generation,
					.map = cy_space_find(space, address) };
	if (place.map)
		place.function = find_function(replay, place.map, address);
	else if (space == &replay->kernel)
		look_in_kernel_image(replay, &place);
	place.function_number = place.function ? place.function->id + 1 : 0;
	pair->ways[1] = pair->ways[0];
	pair->ways[0] = place;
}

// Null for the modes of guests and hypervisors, whose maps are not known.
CY_INLINE const struct cy_space *space_of(const struct cy_replay *replay, const struct cy_hit *hit,
					  enum cy_mode mode)
{
	if (mode == CY_MODE_USER)
		return hit->thread->space;
	return mode == CY_MODE_KERNEL ? &replay->kernel : NULL;
}

CY_INLINE struct cy_place locate(struct cy_replay *replay, const struct cy_hit *hit,
				 enum cy_mode mode, uint64_t address)
{
	const struct cy_space *space = space_of(replay, hit, mode);
	if (CY_UNLIKELY(!space))
		return (struct cy_place){ .address = address, .mode = mode };
	struct cy_known_pair *pair = cy_known_pair_of(replay, hit->sample.pid, address);
	// Choosing by arithmetic leaves one branch, which is nearly always taken.
	const struct cy_known_place *known = &pair->ways[pair->ways[0].address != address];
	if (CY_UNLIKELY(!is_known(known, space, address))) {
		look_up(replay, space, address, pair);
		known = &pair->ways[0];
	}
	return (struct cy_place){ address, known->map, known->function, known->function_number,
				  mode };
}

void cy_replay_find_leaf(struct cy_replay *replay, const struct cy_hit *hit, struct cy_place *ret)
{
	*ret = locate(replay, hit, hit->mode, hit->sample.ip);
}

void cy_replay_find_user_place(struct cy_replay *replay, const struct cy_hit *hit, uint64_t address,
			       struct cy_place *ret)
{
	*ret = locate(replay, hit, CY_MODE_USER, address);
}

struct cy_place cy_replay_data(struct cy_replay *replay, const struct cy_hit *hit, uint64_t address)
{
	// Most data is on a heap or a stack, whose many addresses would only crowd out the code's.
	const struct cy_map *map =
		hit->mode == CY_MODE_USER ? cy_space_find(hit->thread->space, address) : NULL;
	if (map && map->object->is.kind == CY_OBJECT_ANONYMOUS)
		return (struct cy_place){ .address = address, .map = map, .mode = hit->mode };
	return locate(replay, hit, hit->mode, address);
}

struct cy_place cy_replay_place(struct cy_replay *replay, const struct cy_hit *hit,
				uint64_t address)
{
	struct cy_place user = locate(replay, hit, CY_MODE_USER, address);
	if (user.map)
		return user;
	struct cy_place kernel = locate(replay, hit, CY_MODE_KERNEL, address);
	return kernel.map || (int64_t)address < 0 ? kernel : user;
}

static enum cy_mode mode_after(uint64_t marker)
{
	switch (marker) {
	case PERF_CONTEXT_KERNEL:
		return CY_MODE_KERNEL;
	case PERF_CONTEXT_USER:
	case CY_CONTEXT_USER_DEFERRED:
		return CY_MODE_USER;
	case PERF_CONTEXT_HV:
		return CY_MODE_HYPERVISOR;
	default:
		return CY_MODE_UNKNOWN;
	}
}

// The stack has room for the whole chain. One with an unknown marker is not to be trusted at all.
static size_t locate_chain(struct cy_replay *replay, const struct cy_hit *hit, size_t length)
{
	const cy_packed_u64 *chain = hit->sample.chain;
	struct cy_place *places = replay->stack.items;
	enum cy_mode mode = CY_MODE_USER;
	size_t depth = 0, most = replay->options.max_stack;
	for (size_t i = 0; i < length; i++)
		__builtin_prefetch(cy_known_pair_of(replay, hit->sample.pid, chain[i]));
	for (size_t i = 0; i < length && depth < most; i++) {
		if (CY_LIKELY(chain[i] < first_marker)) {
			places[depth++] = locate(replay, hit, mode, chain[i]);
			continue;
		}
		mode = mode_after(chain[i]);
		if (mode == CY_MODE_UNKNOWN)
			return 0;
	}
	return depth;
}

static size_t locate_kernel_part(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	size_t length = 0;
	while (length < sample->chain_length && sample->chain[length] != PERF_CONTEXT_USER)
		length++;
	return locate_chain(replay, hit, length);
}

// The processor kept the user's calls as a branch stack; the chain is good for the kernel's only.
static size_t locate_calls(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	size_t depth = locate_kernel_part(replay, hit);
	uint64_t leaf = hit->mode == CY_MODE_USER ? sample->ip : sample->branches[0].to;
	for (size_t i = 0; i <= sample->branch_count && depth < replay->options.max_stack; i++)
		replay->stack.items[depth++] =
			locate(replay, hit, CY_MODE_USER, i ? sample->branches[i - 1].from : leaf);
	return depth;
}

static bool has_more_frames(const struct cy_sample *sample, size_t depth)
{
	size_t frames = 0;
	for (size_t i = 0; i < sample->chain_length; i++)
		frames += sample->chain[i] < first_marker;
	return frames > depth;
}

static enum cy_stack_end fill_stack(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	const struct cy_attr *attr = &hit->event->attr;
	size_t *depth = &replay->stack.count;
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK && sample->branch_count) {
		*depth = locate_calls(replay, hit);
		return CY_STACK_END_UNKNOWN;
	}
	if (attr->sample_type & PERF_SAMPLE_STACK_USER &&
	    attr->sample_type & PERF_SAMPLE_REGS_USER) {
		*depth = locate_kernel_part(replay, hit);
		return cy_unwind_dump(replay, hit);
	}
	*depth = locate_chain(replay, hit, sample->chain_length);
	if (CY_UNLIKELY(*depth == replay->options.max_stack) && has_more_frames(sample, *depth))
		return CY_STACK_END_DEPTH_LIMIT;
	return cy_stack_end_in_misc(hit->misc);
}

struct cy_stack cy_replay_stack(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	if (CY_UNLIKELY(!replay->unwinding))
		replay->unwinding = calloc(1, sizeof(*replay->unwinding));
	if (!replay->unwinding ||
	    !cy_place_vec_reserve(&replay->stack,
				  sample->chain_length + sample->branch_count + 1)) {
		replay->failure = cy_error_first(replay->failure, &cy_error_no_memory);
		return (struct cy_stack){ 0 };
	}
	enum cy_stack_end end = fill_stack(replay, hit);
	replay->unwinding->tally.ends[end]++;
	return (struct cy_stack){ replay->stack.items, replay->stack.count, end };
}

struct cy_stack_tally cy_replay_stack_tally(const struct cy_replay *replay)
{
	return replay->unwinding ? replay->unwinding->tally : (struct cy_stack_tally){ 0 };
}

struct cy_objects *cy_replay_objects(struct cy_replay *replay)
{
	return replay->objects;
}
