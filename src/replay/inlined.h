// The source behind places: their lines, and the calls that were inlined at them. Like the replay's
// other lookups these cannot fail: they find nothing, and the run ends with the error.
#pragma once

#include "replay/replay.h"
#include "symbols/source.h"

// What is wanted of the source. Zeroed, it is nothing, and no debug information is read.
struct cy_source_wishes {
	bool inlined, lines;
};

// One place as the frames that are shown for it.
struct cy_place_source {
	struct cy_source_chain inlined;	   // from the innermost outwards
	const struct cy_source_frame *own; // has the line of the place's own function; may be null
};

// Without inlined frames, the place's own function has the innermost line. A caller's source is
// that of its call, and not of the instruction to which that returns.
struct cy_place_source cy_replay_source(struct cy_replay *replay, const struct cy_place *place,
					struct cy_source_wishes wishes);
// The frame's file, with or without its folders. Empty if the frame is null or has no line.
struct cy_text cy_source_file(const struct cy_source_frame *frame, bool full_path);
