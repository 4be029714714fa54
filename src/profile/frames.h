// A frame is a place in the code, told by names and offsets: it points into no recording and no
// address space, so it outlives both. Frames are interned, and known by their numbers. Objects with
// the same short name are one object here, as they are to the reader of a report.
#pragma once

#include "base/intern.h"
#include "replay/inlined.h"

struct cy_frame {
	const char *object;   // null if nothing was mapped
	const char *function; // null if there is no symbol
	uint64_t offset;      // in the object: the function's start, or else of the place itself
	uint64_t detail;      // how far into the function or, with no function, the address; or 0
	uint32_t function_length;
	uint32_t binary;    // its number among the binaries; of a function, the first that had it
	uint32_t line : 24; // its number among the lines; 0 if not known or not asked for
	uint32_t mode : 6;
	bool by_address : 1; // where there is no line, `detail` is shown in place of one
	bool inlined : 1;    // its offset is then that of the real function that holds this copy
};

enum {
	CY_MAX_LINES = (1 << 24) - 1
};

// One build of an object. Without a build id, its path tells it from others.
struct cy_binary {
	const char *name, *path; // null in number 0, which stands for none
	struct cy_build_id build_id;
	enum cy_object_kind kind;
};

struct cy_line {
	const char *file;
	uint32_t number;
};

// How closely a frame stands for a place.
enum cy_precision {
	CY_BY_FUNCTION, // without a symbol, the offset in the object: what a row shows
	CY_BY_CALL,	// without a symbol, the address: what a call graph shows
	CY_BY_ADDRESS,	// with a symbol too
};

// What tells the frames of one function apart.
enum cy_frame_key {
	CY_FRAMES_BY_FUNCTION,
	CY_FRAMES_BY_LINE,
	CY_FRAMES_BY_ADDRESS, // they have their lines too
};

static inline uint64_t cy_hash_frame(struct cy_frame frame)
{
	uint64_t hash = cy_hash_mix(cy_hash_pointer(frame.object), (uintptr_t)frame.function);
	return cy_hash_mix(cy_hash_mix(hash, frame.offset),
			   frame.detail ^ (uint64_t)frame.line << 32);
}

static inline bool cy_equal_frame(struct cy_frame a, struct cy_frame b)
{
	return a.offset == b.offset && a.detail == b.detail && a.object == b.object &&
	       a.function == b.function && a.mode == b.mode && a.inlined == b.inlined &&
	       a.line == b.line && a.by_address == b.by_address &&
	       (a.function || a.binary == b.binary);
}

static inline uint64_t cy_hash_binary(struct cy_binary binary)
{
	return cy_hash_mix(cy_hash_pointer(binary.name),
			   cy_hash_bytes(binary.build_id.bytes, CY_BUILD_ID_MAX));
}

static inline bool cy_equal_binary(struct cy_binary a, struct cy_binary b)
{
	return a.name == b.name && cy_build_id_equal(&a.build_id, &b.build_id) &&
	       (a.build_id.size || a.path == b.path);
}

static inline uint64_t cy_hash_line(struct cy_line line)
{
	return cy_hash_mix(cy_hash_pointer(line.file), line.number);
}

static inline bool cy_equal_line(struct cy_line a, struct cy_line b)
{
	return a.file == b.file && a.number == b.number;
}

CY_DEFINE_MAP(cy_number_map, uint64_t, uint32_t, cy_hash_integer, cy_equal_integer);
CY_DEFINE_VEC(cy_frame_vec, struct cy_frame);
CY_DEFINE_MAP(cy_frame_map, struct cy_frame, uint32_t, cy_hash_frame, cy_equal_frame);
CY_DEFINE_VEC(cy_binary_vec, struct cy_binary);
CY_DEFINE_MAP(cy_binary_map, struct cy_binary, uint32_t, cy_hash_binary, cy_equal_binary);
CY_DEFINE_VEC(cy_line_vec, struct cy_line);
CY_DEFINE_MAP(cy_line_number_map, struct cy_line, uint32_t, cy_hash_line, cy_equal_line);

// Number 0 is no frame: it is the answer when memory has run out, which also sets `failed`.
struct cy_frames {
	struct cy_frame_vec all;
	struct cy_frame_map numbers;
	struct cy_number_map bare_numbers; // of the many that are only an offset in a binary
	struct cy_strings strings;
	struct cy_binary_vec binaries;
	struct cy_binary_map binary_numbers;
	struct cy_line_vec lines;
	struct cy_line_number_map line_numbers;
	bool full_paths;     // else lines have the base names of their files
	bool pools_nameless; // all of an object's places without a symbol are one function
	bool failed;
	// Shortcuts, by the ids of the replay that is being read.
	struct cy_u32_vec of_function, binary_of_object;
	struct cy_u64_map line_of_source, frame_of_source; // by the address of a source frame
	struct cy_u64_map pools;			   // by binary and mode
};

struct cy_error *cy_frames_init(struct cy_frames *frames);
void cy_frames_deinit(struct cy_frames *frames);
// Call it between one replay and the next.
void cy_frames_forget_replay(struct cy_frames *frames);

// The numbers of things whose texts are already among `strings`.
uint32_t cy_frames_add(struct cy_frames *frames, struct cy_frame frame);
uint32_t cy_frames_add_binary(struct cy_frames *frames, struct cy_binary binary);
// This one interns the file's name.
uint32_t cy_frames_add_line(struct cy_frames *frames, struct cy_text file, uint32_t number);

uint32_t cy_frames_intern(struct cy_frames *frames, const struct cy_place *place,
			  enum cy_precision precision);

CY_INLINE uint32_t cy_frames_number(struct cy_frames *frames, const struct cy_place *place,
				    enum cy_precision precision)
{
	// Entry 0, which stands for no function, stays 0.
	if (precision != CY_BY_ADDRESS && place->function_number < frames->of_function.count &&
	    CY_LIKELY(frames->of_function.items[place->function_number]))
		return frames->of_function.items[place->function_number];
	return cy_frames_intern(frames, place, precision);
}

// The frame of a place's own function, or of one that was inlined there. `source` has the line, and
// may be null.
uint32_t cy_frames_in_source(struct cy_frames *frames, const struct cy_place *place,
			     const struct cy_source_frame *source, bool inlined,
			     enum cy_frame_key key);

// Its file is null if the frame has no line.
static inline struct cy_line cy_frame_line(const struct cy_frames *frames,
					   const struct cy_frame *frame)
{
	return frames->lines.items[frame->line];
}

static inline const struct cy_binary *cy_frame_binary(const struct cy_frames *frames,
						      const struct cy_frame *frame)
{
	return &frames->binaries.items[frame->binary];
}

// Tells a function from its namesakes, and is the same in every profile of its build.
static inline uint64_t cy_function_identity(const struct cy_frame *frame)
{
	return cy_hash_mix(cy_hash_string(frame->object ?: ""), frame->offset);
}

// Data has too many addresses to intern each for every sample. A spot is a place, to the byte, in
// one word: a frame's number and a distance from it, or a bare address and its mode. One below 2^32
// is just a frame's number.
uint64_t cy_frames_spot(struct cy_frames *frames, const struct cy_place *place);
struct cy_frame cy_frames_of_spot(const struct cy_frames *frames, uint64_t spot);

// The interned short name of the place's object, or null.
const char *cy_frames_object_name(struct cy_frames *frames, const struct cy_place *place);
