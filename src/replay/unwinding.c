#include "replay/unwinding.h"

#include "replay/state.h"
#include "symbols/unwind_rules.h"

enum {
	WORD = 8,
	RECENT_BITS = 14,
	SMALLEST_PAGE = 4096,
	FETCHED_AHEAD = 8192,
	// More than a dump has words. It ends a walk in circles, whatever the depth allowed.
	MOST_FRAMES = 8192,
	// A stub that binds a symbol pushes up to two words.
	STUB_WORDS = 3,
	// A frame pointer further off than this is some other value.
	LARGEST_FRAME = 1 << 20,
};

// What a step answers when the walk goes on.
static const enum cy_stack_end not_ended = CY_STACK_END_UNKNOWN;

struct recent_rule {
	uint64_t address;
	const struct cy_rule *rule; // null where there is no code
	uint32_t view;
};

struct cy_unwinding {
	const struct cy_unwind_machine *machine;
	struct cy_rules *rules;
	struct recent_rule recent[1 << RECENT_BITS];
};

struct walk {
	struct cy_replay *replay;
	const struct cy_hit *hit;
	const struct cy_unwind_machine *machine;
	struct cy_rules *rules;
	struct cy_cfi_frame frame;
	uint64_t address_mask;
	uint32_t view;	       // of the frames' pins
	bool interrupted;      // the frame's pc is where it stood, and no return address
	bool by_frame_pointer; // that is how the frame was reached
};

void cy_unwinding_destroy(struct cy_unwinding *unwinding)
{
	if (!unwinding)
		return;
	cy_rules_destroy(unwinding->rules);
	free(unwinding);
}

static enum cy_stack_end out_of_memory(struct cy_replay *replay)
{
	cy_replay_fail(replay, &cy_error_no_memory);
	return CY_STACK_END_BAD_FRAME;
}

// arm64 signs a return address in the bits that addresses do not use. A recording does not say how
// many those are, but stacks and libraries lie at the top of the address space.
static uint64_t address_mask_of(const struct walk *walk)
{
	const struct cy_map_vec *maps = &walk->hit->thread->space->maps;
	if (!walk->machine->has_link_register || !maps->count)
		return UINT64_MAX;
	uint64_t highest = maps->items[maps->count - 1].end - 1;
	return UINT64_MAX >>
	       __builtin_clzll(highest | cy_bits(walk->frame.stack_address, 0, 52) | 1);
}

// Recordings with dumps also have the maps of heaps and stacks.
static bool may_hold_code(const struct cy_map *map)
{
	return map && map->object->is.kind != CY_OBJECT_ANONYMOUS;
}

static const struct cy_map *code_at(const struct walk *walk, uint64_t address)
{
	const struct cy_map *map =
		cy_space_find(walk->hit->thread->space, address & walk->address_mask);
	return may_hold_code(map) ? map : NULL;
}

// The kernel stops copying at a page that is not in memory, and then a larger dump is no help.
static enum cy_stack_end end_of_dump(const struct walk *walk)
{
	size_t size = walk->frame.stack.left, asked = walk->hit->event->attr.sample_stack_user;
	bool stopped_early =
		size < asked && (walk->frame.stack_address + size) % SMALLEST_PAGE == 0;
	if (stopped_early || !size)
		return CY_STACK_END_NO_DUMP;
	// The size of a record has 16 bits.
	return asked + WORD > UINT16_MAX ? CY_STACK_END_LARGEST_DUMP : CY_STACK_END_SHORT_DUMP;
}

static enum cy_stack_end step_by_rule(struct walk *walk, const struct cy_rule *rule)
{
	struct cy_cfi_frame *frame = &walk->frame;
	const uint64_t *sp = &frame->registers[walk->machine->sp], callee_sp = *sp;
	if (!cy_rule_apply(rule, walk->machine, frame))
		return frame->read_past_stack ? end_of_dump(walk) : CY_STACK_END_BAD_FRAME;
	// Only code that was interrupted may have no frame of its own.
	if (rule->kind == CY_RULE_CALL && !walk->interrupted && *sp <= callee_sp)
		return CY_STACK_END_BAD_FRAME;
	walk->by_frame_pointer = false;
	return frame->pc ? not_ended : CY_STACK_END_ROOT;
}

// For code that has not built a frame: its return address is still where the call put it.
static bool step_from_frameless(struct walk *walk, bool is_stub)
{
	const struct cy_unwind_machine *machine = walk->machine;
	struct cy_cfi_frame *frame = &walk->frame;
	if (machine->has_link_register)
		return is_stub && cy_cfi_register(frame, machine->return_register, &frame->pc);
	uint64_t sp = frame->registers[machine->sp], word;
	for (size_t i = 0; i < (is_stub ? STUB_WORDS : 1) && cy_cfi_read(frame, sp, &word); i++) {
		const struct cy_map *map = code_at(walk, word);
		sp += WORD;
		if (map && cy_rules_follows_call(walk->rules, map->object, word - map->bias)) {
			frame->pc = frame->registers[machine->return_register] = word;
			frame->registers[machine->sp] = sp;
			return true;
		}
	}
	return false;
}

// On both architectures it points at the caller's frame pointer, with the return address above.
static enum cy_stack_end step_by_frame_pointer(struct walk *walk, enum cy_stack_end otherwise)
{
	const struct cy_unwind_machine *machine = walk->machine;
	struct cy_cfi_frame *frame = &walk->frame;
	uint64_t fp, callers_fp, pc;
	if (!cy_cfi_register(frame, machine->fp, &fp))
		return frame->read_past_stack ? end_of_dump(walk) : otherwise;
	if (!fp && walk->by_frame_pointer)
		return CY_STACK_END_ROOT;
	if (fp % WORD || fp - frame->registers[machine->sp] > LARGEST_FRAME)
		return otherwise;
	if (!cy_cfi_read(frame, fp, &callers_fp) || !cy_cfi_read(frame, fp + WORD, &pc))
		return walk->by_frame_pointer || otherwise == CY_STACK_END_NO_RULES
			       ? end_of_dump(walk)
			       : otherwise;
	if (!code_at(walk, pc))
		return !pc && !callers_fp && walk->by_frame_pointer ? CY_STACK_END_ROOT : otherwise;
	frame->pc = pc;
	frame->registers[machine->fp] = callers_fp;
	frame->registers[machine->sp] = fp + WORD + WORD;
	// On arm64 the callee's variables may lie above, so that is only a lower bound.
	frame->known = CY_BIT(machine->fp) | (machine->has_link_register ? 0 : CY_BIT(machine->sp));
	walk->by_frame_pointer = true;
	return not_ended;
}

static enum cy_stack_end step(struct walk *walk, const struct cy_rule *rule)
{
	if (CY_LIKELY(rule->kind == CY_RULE_CALL || rule->kind == CY_RULE_SIGNAL))
		return step_by_rule(walk, rule);
	if (rule->kind == CY_RULE_ROOT)
		return CY_STACK_END_ROOT;
	if (walk->interrupted && step_from_frameless(walk, rule->kind == CY_RULE_STUB))
		return not_ended;
	if (!walk->frame.stack.left)
		return CY_STACK_END_NO_DUMP;
	return step_by_frame_pointer(walk, rule->kind == CY_RULE_NO_BINARY ? CY_STACK_END_NO_BINARY
									   : CY_STACK_END_NO_RULES);
}

static struct cy_pin pin_at(const struct walk *walk, uint64_t address)
{
	return (struct cy_pin){ address, walk->view, cy_pin_hash(walk->hit->sample.pid, address) };
}

static const struct cy_rule *rule_at(struct walk *walk, struct cy_pin pin)
{
	struct recent_rule *recent =
		&walk->replay->unwinding->recent[pin.hash >> (32 - RECENT_BITS)];
	if (CY_LIKELY(recent->address == pin.address && recent->view == pin.view))
		return recent->rule;
	*recent = (struct recent_rule){ pin.address, NULL, pin.view };
	const struct cy_map *map = cy_space_find(walk->hit->thread->space, pin.address);
	if (may_hold_code(map) &&
	    !(recent->rule = cy_rules_find(walk->rules, map->object, pin.address - map->bias)))
		out_of_memory(walk->replay);
	return recent->rule;
}

// A call may be the last instruction of its function, so a caller is looked up one byte back.
static enum cy_stack_end add_frame(struct walk *walk, bool is_first)
{
	struct cy_replay *replay = walk->replay;
	struct cy_pin *pin = &replay->pins.items[replay->pins.count];
	uint64_t pc = walk->frame.pc & (is_first ? UINT64_MAX : walk->address_mask);
	*pin = pin_at(walk, pc - !walk->interrupted);
	const struct cy_rule *rule = rule_at(walk, *pin);
	if (CY_UNLIKELY(!rule)) {
		replay->pins.count += is_first && walk->hit->mode == CY_MODE_USER;
		if (!walk->frame.stack.left)
			return CY_STACK_END_NO_DUMP;
		return is_first ? CY_STACK_END_NO_BINARY : CY_STACK_END_BAD_FRAME;
	}
	replay->pins.count++;
	if (CY_UNLIKELY(rule->kind == CY_RULE_SIGNAL)) // it called nothing
		*pin = pin_at(walk, pc);
	enum cy_stack_end end = step(walk, rule);
	walk->interrupted = rule->kind == CY_RULE_SIGNAL;
	return end;
}

static enum cy_stack_end walk_frames(struct walk *walk, size_t most)
{
	const struct cy_pin_vec *stack = &walk->replay->pins;
	walk->view = cy_replay_view(walk->replay, walk->hit, CY_MODE_USER, CY_PIN_WITHIN);
	walk->frame.stack = walk->hit->sample.user_stack;
	walk->frame.stack_address = walk->frame.registers[walk->machine->sp];
	walk->address_mask = address_mask_of(walk);
	walk->interrupted = true;
	// Each frame leads to the next, so no wait for memory would overlap another.
	for (size_t at = 0; at < CY_MIN(walk->frame.stack.left, (size_t)FETCHED_AHEAD);
	     at += CY_CACHE_LINE)
		__builtin_prefetch(walk->frame.stack.at + at);
	for (bool is_first = true; stack->count < most; is_first = false) {
		enum cy_stack_end end = add_frame(walk, is_first);
		if (end != not_ended)
			return end;
	}
	return CY_STACK_END_DEPTH_LIMIT;
}

// A 32-bit process, another architecture, or too few registers: only the leaf is known.
static enum cy_stack_end add_leaf_alone(struct cy_replay *replay, const struct cy_hit *hit)
{
	if (hit->mode == CY_MODE_USER && !replay->pins.count)
		replay->pins.items[replay->pins.count++] =
			cy_replay_pin(replay, hit, CY_MODE_USER, CY_PIN_WITHIN, hit->sample.ip);
	return CY_STACK_END_NO_RULES;
}

static struct cy_unwinding *create_unwinding(const struct cy_replay *replay, uint64_t registers)
{
	struct cy_unwinding *unwinding = calloc(1, sizeof(*unwinding));
	if (!unwinding)
		return NULL;
	unwinding->machine =
		cy_unwind_machine_of(cy_header_text(replay->header, CY_FEATURE_ARCH), registers);
	unwinding->rules = cy_rules_create(replay->objects, unwinding->machine);
	if (!unwinding->rules)
		free(CY_STEAL(unwinding));
	return unwinding;
}

enum cy_stack_end cy_unwind_dump(struct cy_replay *replay, const struct cy_hit *hit)
{
	const struct cy_registers *registers = &hit->sample.user_registers;
	if (!registers->abi && hit->mode != CY_MODE_USER)
		return CY_STACK_END_KERNEL_ONLY;
	replay->unwinding = replay->unwinding ?: create_unwinding(replay, registers->mask);
	const struct cy_unwinding *unwinding = replay->unwinding;
	size_t most = CY_MIN(replay->options.max_stack, MOST_FRAMES);
	if (!unwinding || !cy_pin_vec_reserve(&replay->pins, most))
		return out_of_memory(replay);
	struct walk walk = { replay, hit, unwinding->machine, unwinding->rules };
	if (!walk.machine || !cy_unwind_load_registers(walk.machine, registers, &walk.frame))
		return add_leaf_alone(replay, hit);
	return walk_frames(&walk, most);
}
