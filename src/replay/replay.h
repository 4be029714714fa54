// Replay runs through a source's records and keeps the threads and address spaces as they were at
// each moment. It hands each sample to a visitor as a hit: the sample, its event and its thread.
// While it has the hit, the visitor can turn addresses into places and ask for the call stack.
#pragma once

#include "perfdata/source.h"
#include "replay/itrace.h"
#include "replay/pin.h"
#include "symbols/object.h"

struct cy_thread {
	int32_t pid, tid;
	// Printable and interned, and ends in a NUL; ":TID" until a record names the thread.
	struct cy_text name;
	const char *first_name; // null until a record names the thread
	struct cy_space *space;
	bool has_ended; // as the last sweep found
};

// A range of addresses and what is mapped there.
struct cy_map {
	uint64_t start, end;
	uint64_t bias; // an address minus this is its offset in the object
	struct cy_object *object;
};

// An address and what was there. The map is valid only during the visit.
struct cy_place {
	uint64_t address;
	const struct cy_map *map;	    // null if nothing was mapped there
	const struct cy_function *function; // null if there is no symbol
	uint32_t function_number; // its id plus 1, or 0: at hand without touching the function
	uint8_t mode;		  // enum cy_mode
	bool is_return; // a call returns here, so the caller's source is that of the byte before
};

// The address itself where nothing was mapped.
static inline uint64_t cy_place_offset(const struct cy_place *place)
{
	return place->address - (place->map ? place->map->bias : 0);
}

// A call stack, from the leaf outwards. It is valid until the next is asked for. The addresses are
// those of a chain: an unwound caller's is the return address less one, as perf has it.
struct cy_stack {
	const struct cy_place *items;
	size_t count;
	enum cy_stack_end end;
};

struct cy_hit {
	const struct cy_event *event;
	const struct cy_thread *thread;
	enum cy_mode mode;
	uint16_t misc;
	struct cy_pin leaf; // of a sample's own address
	struct cy_sample sample;
};

struct cy_replay;

// Callers embed this in their own state. Any of the calls may be null.
struct cy_visitor {
	struct cy_error *(*sample)(struct cy_visitor *visitor, struct cy_replay *replay,
				   const struct cy_hit *hit);
	// Every other record, once it has taken effect. The hit holds what the trailer says; the
	// recorder's own records have none, and get a null hit.
	struct cy_error *(*record)(struct cy_visitor *visitor, struct cy_replay *replay,
				   const struct cy_record *record, const struct cy_hit *hit);
	// Where it will look for the leaves of samples, so that their notes can be fetched ahead.
	const struct cy_memo *memo;
};

// Zero is the default of each.
struct cy_replay_options {
	struct cy_objects_options symbols;
	size_t max_stack;	 // default 127
	struct cy_itrace itrace; // what to make of an SPE trace
	bool skip_traces;	 // no warning of a hardware trace that is not decoded
	bool is_endless; // the source is live, so an exec drops the maps of the program before
	struct cy_warnings *warnings;
	// Called after each batch.
	void (*progress)(uint64_t bytes_done, uint64_t bytes_total);
};

// The source stays the caller's, and must outlive the replay. The events that are made of an SPE
// trace are added to its header here.
struct cy_error *cy_replay_create(struct cy_source *source, const struct cy_replay_options *options,
				  struct cy_replay **ret);
void cy_replay_destroy(struct cy_replay *replay);
CY_DEFINE_AUTO(cy_replay);

// Visits the whole source. After an error of kind CY_ERROR_DAMAGED, every whole sample was visited.
struct cy_error *cy_replay_run(struct cy_replay *replay, struct cy_visitor *visitor);
// In its place, for a source that goes on after an empty batch: visits what there is so far.
struct cy_error *cy_replay_catch_up(struct cy_replay *replay, struct cy_visitor *visitor);
// Frees the threads that were not running at the last sweep, and in time the objects that only they
// had mapped. No thread or name from before is valid afterwards, nor with *objects_are_new any
// object, function or id. After a failure, the replay can only be destroyed.
struct cy_error *cy_replay_sweep(struct cy_replay *replay, bool (*is_running)(int32_t tid),
				 bool *objects_are_new);

const struct cy_header *cy_replay_header(const struct cy_replay *replay);
// How many samples the recording has so far said were lost.
uint64_t cy_replay_lost_samples(const struct cy_replay *replay);
// The thread that has a tid now, or null.
const struct cy_thread *cy_replay_thread(const struct cy_replay *replay, int32_t tid);

// These cannot fail: if memory runs out they find nothing, and the run ends with that error.
//
// The place of the sample's own address.
void cy_replay_find_leaf(struct cy_replay *replay, const struct cy_hit *hit, struct cy_place *ret);

CY_INLINE struct cy_place cy_replay_leaf(struct cy_replay *replay, const struct cy_hit *hit)
{
	struct cy_place leaf;
	cy_replay_find_leaf(replay, hit, &leaf);
	return leaf;
}

// The place of an address in the sample's own mode, as that of its data.
struct cy_place cy_replay_data(struct cy_replay *replay, const struct cy_hit *hit,
			       uint64_t address);
// The place of an address that has no mode of its own, such as the end of a branch.
struct cy_place cy_replay_place(struct cy_replay *replay, const struct cy_hit *hit,
				uint64_t address);
// The sample's call chain and then the frames of its stack dump; empty if it has neither.
struct cy_stack cy_replay_stack(struct cy_replay *replay, const struct cy_hit *hit);
// The same stack before anything is looked up. It is valid until either is asked for again.
struct cy_pins cy_replay_pins(struct cy_replay *replay, const struct cy_hit *hit);
// The place of one of the hit's pins.
struct cy_place cy_replay_pinned(struct cy_replay *replay, const struct cy_hit *hit,
				 struct cy_pin pin);
// The same for callers with a memo: the replay does not remember it too.
struct cy_place cy_replay_look_up(struct cy_replay *replay, const struct cy_hit *hit,
				  struct cy_pin pin);
// The pin of a user's address that holds in every process which maps the same file. False if there
// is none. It is a key for a memo, and cannot be looked up.
bool cy_thread_pin_in_object(const struct cy_thread *thread, uint64_t address, struct cy_pin *ret);
struct cy_objects *cy_replay_objects(struct cy_replay *replay);
