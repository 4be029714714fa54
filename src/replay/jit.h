// Follows the jitdumps of a recording. A compiler announces its dump by mapping it; from then on
// each load or move in the file becomes, at its time, a map of that part of the dump, laid over the
// process's other maps. A visitor sees it as an MMAP2 record, so a rewritten recording keeps it.
#pragma once

#include "replay/replay.h"

struct cy_jit_logs;

// Takes in a map of code, once its object is known. Only those of JIT objects matter.
struct cy_error *cy_replay_note_jit(struct cy_replay *replay, struct cy_thread *thread,
				    struct cy_map map, uint64_t time);
// Brings the maps up to a sample's time, which must have reached `replay->jit_due`.
struct cy_error *cy_replay_advance_jit(struct cy_replay *replay, uint64_t time);
// To be called before each batch, since the compilers may still be running.
struct cy_error *cy_replay_refresh_jit(struct cy_replay *replay);
// The process has started another program.
void cy_replay_forget_jit(struct cy_replay *replay, struct cy_space *space);
// The tasks have been inherited, and the old ones are still there: dumps follow their processes.
void cy_replay_rehome_jit(struct cy_replay *replay);
// Shows the object of each dump, which the visitor may replace. False if that ever says so.
bool cy_replay_visit_jitdumps(struct cy_replay *replay,
			      bool (*visit)(void *context, struct cy_object **object),
			      void *context);
void cy_jit_logs_destroy(struct cy_jit_logs *logs);
