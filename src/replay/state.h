// The state of a replay, which the files of this folder share.
#pragma once

#include "perfdata/last_readings.h"
#include "replay/tasks.h"

// An address that was looked up lately. Samples hit the same few again and again.
struct cy_known_place {
	uint64_t address;
	uint32_t view; // of its pin, without the role
	uint32_t function_number;
	const struct cy_map *map;
	const struct cy_function *function;
};

// Two share a cache line, the newer first.
struct cy_known_pair {
	struct cy_known_place ways[2];
};

enum {
	CY_KNOWN_PAIR_BITS = 16,
	CY_CACHE_LINE = 64,
};

// Copies of the sample records of each thread that wait for the rest of their call chains.
CY_DEFINE_VEC(cy_held_vec, void *);
CY_DEFINE_MAP(cy_held_map, int32_t, struct cy_held_vec, cy_hash_tid, cy_equal_tid);
CY_DEFINE_VEC(cy_hit_vec, struct cy_hit);
CY_DEFINE_VEC(cy_pin_vec, struct cy_pin);
CY_DEFINE_VEC(cy_place_vec, struct cy_place);

struct cy_replay {
	struct cy_source *source;
	const struct cy_header *header;
	struct cy_replay_options options;
	struct cy_arena arena;
	struct cy_visitor *visitor;
	struct cy_error *failure; // of a call that cannot return one

	struct cy_packed *packed; // null unless the recording is packed
	struct cy_objects *objects;
	struct cy_text_map build_id_by_path; // indexes into the header's list
	size_t build_ids_indexed;

	struct cy_tasks tasks;
	struct cy_space kernel;	    // modules and other code that comes and goes
	struct cy_map kernel_image; // beneath those: old recorders gave it all addresses
	struct cy_known_pair *known_places;
	struct cy_pin_vec pins;
	struct cy_place_vec stack;
	struct cy_unwinding *unwinding; // null until first needed
	struct cy_jit_logs *jit;	// null until JIT code is mapped
	uint64_t jit_due;		// the time of the next load from a jitdump

	struct cy_hit_vec hits; // one for each event, reused
	struct cy_counter_map last_readings;
	struct cy_held_map held;
	struct cy_u64_vec joined_chain;
	struct cy_trace *trace; // null unless an SPE trace is decoded
	struct cy_sample_scratch scratch;

	uint64_t lost_records, lost_samples;
	uint64_t malformed, ownerless;
	bool has_traces;
};

// For a call that cannot return an error: the run ends with it.
static inline void cy_replay_fail(struct cy_replay *replay, struct cy_error *err)
{
	replay->failure = cy_error_first(replay->failure, err);
}

CY_INLINE struct cy_known_pair *cy_known_pair_of(const struct cy_replay *replay, uint32_t hash)
{
	return &replay->known_places[hash >> (32 - CY_KNOWN_PAIR_BITS)];
}

CY_INLINE const struct cy_space *cy_replay_space(const struct cy_replay *replay,
						 const struct cy_hit *hit, enum cy_mode mode)
{
	return mode == CY_MODE_USER ? hit->thread->space : &replay->kernel;
}

CY_INLINE uint32_t cy_replay_view(const struct cy_replay *replay, const struct cy_hit *hit,
				  enum cy_mode mode, enum cy_pin_role role)
{
	return cy_pin_view(cy_replay_space(replay, hit, mode)->generation, mode, role);
}

CY_INLINE struct cy_pin cy_replay_pin(const struct cy_replay *replay, const struct cy_hit *hit,
				      enum cy_mode mode, enum cy_pin_role role, uint64_t address)
{
	return (struct cy_pin){ address, cy_replay_view(replay, hit, mode, role),
				cy_pin_hash(hit->sample.pid, address) };
}

// mappings.c
struct cy_error *cy_replay_add_mapping(struct cy_replay *replay, const struct cy_mmap_record *mmap,
				       enum cy_mode mode, uint64_t time);
struct cy_error *cy_replay_add_ksymbol(struct cy_replay *replay,
				       const struct cy_ksymbol_record *ksymbol);

// places.c
void cy_replay_find_places(struct cy_replay *replay, const struct cy_hit *hit, struct cy_pins pins,
			   struct cy_place *ret);

// samples.c
struct cy_error *cy_replay_take_sample(struct cy_replay *replay, const struct cy_record *record);
struct cy_error *cy_replay_take_deferred_chain(struct cy_replay *replay,
					       const struct cy_record *record, int32_t tid);
// Visits the samples whose call chains never came.
struct cy_error *cy_replay_release_held(struct cy_replay *replay);
void cy_replay_drop_held(struct cy_replay *replay);
