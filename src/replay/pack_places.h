// The places of a hit that some view may want a name or a line for.
#pragma once

#include "replay/replay.h"
#include "symbols/packed_builder.h"

struct cy_error *cy_pack_note_hit(struct cy_packed_builder *builder, struct cy_replay *replay,
				  const struct cy_hit *hit, struct cy_stack stack);
