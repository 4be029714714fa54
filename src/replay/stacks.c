// From a sample's call chain, branch stack or stack dump to the pins of its frames.
#include "replay/state.h"
#include "replay/unwinding.h"

// Chain entries from here up are markers, which set the mode of the addresses that follow.
static const uint64_t first_marker = (uint64_t)PERF_CONTEXT_MAX;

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

// A user's callers that were unwound before they were written are within their calls already.
static enum cy_pin_role role_of_callers(const struct cy_hit *hit, enum cy_mode mode)
{
	bool are_within = mode == CY_MODE_USER && cy_stack_end_in_misc(hit->misc);
	return are_within ? CY_PIN_WITHIN : CY_PIN_RETURN;
}

// The first address of each mode is where that was interrupted. A chain with an unknown marker is
// not to be trusted at all.
static size_t pin_chain(struct cy_replay *replay, const struct cy_hit *hit, size_t length)
{
	if (!length)
		return 0;
	const cy_packed_u64 *at = hit->sample.chain, *end = at + length;
	struct cy_pin *pins = replay->pins.items;
	size_t depth = 0;
	int32_t pid = hit->sample.pid;
	enum cy_mode mode = CY_MODE_USER;
	while (at < end && depth < replay->options.max_stack) {
		if (*at >= first_marker) {
			if ((mode = mode_after(*at++)) == CY_MODE_UNKNOWN)
				return 0;
			continue;
		}
		size_t first = depth;
		uint32_t view = cy_replay_view(replay, hit, mode, role_of_callers(hit, mode));
		for (; at < end && *at < first_marker; at++)
			pins[depth++] = (struct cy_pin){ *at, view, cy_pin_hash(pid, *at) };
		if (!first || cy_pin_mode(pins[first - 1]) != mode)
			pins[first].view = cy_replay_view(replay, hit, mode, CY_PIN_WITHIN);
	}
	return CY_MIN(depth, replay->options.max_stack);
}

static size_t pin_kernel_part(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	size_t length = 0;
	while (length < sample->chain_length && sample->chain[length] != PERF_CONTEXT_USER)
		length++;
	return pin_chain(replay, hit, length);
}

// The processor kept the user's calls as a branch stack; the chain is good for the kernel's only.
static size_t pin_calls(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	size_t depth = pin_kernel_part(replay, hit);
	uint64_t leaf = hit->mode == CY_MODE_USER ? sample->ip : sample->branches[0].to;
	for (size_t i = 0; i <= sample->branch_count && depth < replay->options.max_stack; i++)
		replay->pins.items[depth++] =
			cy_replay_pin(replay, hit, CY_MODE_USER, CY_PIN_WITHIN,
				      i ? sample->branches[i - 1].from : leaf);
	return depth;
}

static bool has_more_frames(const struct cy_sample *sample, size_t depth)
{
	size_t frames = 0;
	for (size_t i = 0; i < sample->chain_length; i++)
		frames += sample->chain[i] < first_marker;
	return frames > depth;
}

static enum cy_stack_end pin_frames(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_sample *sample = &hit->sample;
	const struct cy_attr *attr = &hit->event->attr;
	size_t *depth = &replay->pins.count;
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK && sample->branch_count) {
		*depth = pin_calls(replay, hit);
		return CY_STACK_END_UNKNOWN;
	}
	if (attr->sample_type & PERF_SAMPLE_STACK_USER &&
	    attr->sample_type & PERF_SAMPLE_REGS_USER) {
		*depth = pin_kernel_part(replay, hit);
		return cy_unwind_dump(replay, hit);
	}
	*depth = pin_chain(replay, hit, sample->chain_length);
	if (CY_UNLIKELY(*depth == replay->options.max_stack) && has_more_frames(sample, *depth))
		return CY_STACK_END_DEPTH_LIMIT;
	return cy_stack_end_in_misc(hit->misc);
}

struct cy_pins cy_replay_pins(struct cy_replay *replay, const struct cy_hit *hit)
{
	size_t most = hit->sample.chain_length + hit->sample.branch_count + 1;
	if (!cy_pin_vec_reserve(&replay->pins, most)) {
		cy_replay_fail(replay, &cy_error_no_memory);
		return (struct cy_pins){ 0 };
	}
	enum cy_stack_end end = pin_frames(replay, hit);
	return (struct cy_pins){ replay->pins.items, replay->pins.count, end };
}

struct cy_stack cy_replay_stack(struct cy_replay *replay, const struct cy_hit *hit)
{
	struct cy_pins pins = cy_replay_pins(replay, hit);
	if (!cy_place_vec_reserve(&replay->stack, pins.count)) {
		cy_replay_fail(replay, &cy_error_no_memory);
		return (struct cy_stack){ 0 };
	}
	cy_replay_find_places(replay, hit, pins, replay->stack.items);
	return (struct cy_stack){ replay->stack.items, pins.count, pins.end };
}
