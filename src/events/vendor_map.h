// Map files say which of a folder's lists describe which CPU. Both layouts have rows of a pattern,
// a version, a path and a type. Intel's paths are files, and every matching row counts; Linux's
// are folders, and the first matching row wins.
#pragma once

#include "base/file.h"
#include "machine/cpu_id.h"

#define CY_VENDOR_MAP_NAME "mapfile.csv"

enum cy_vendor_content {
	CY_VENDOR_HOLDS_CORE = 1 << 0, // and perhaps some uncore events
	CY_VENDOR_HOLDS_UNCORE = 1 << 1,
	CY_VENDOR_HOLDS_MATRIX = 1 << 2,
	CY_VENDOR_HOLDS_METRICS = 1 << 3,
	CY_VENDOR_HOLDS_GROUPS = 1 << 4,
	CY_VENDOR_HOLDS_LATENCIES = 1 << 5,
	CY_VENDOR_HOLDS_STANDARD = 1 << 6, // what ArchStdEvent refers to
};

struct cy_vendor_source {
	const char *path;
	unsigned holds;	   // of enum cy_vendor_content
	const char *pmu;   // the kind of core that the whole file is about, or null
	const char *topic; // or null
	bool is_common, is_experimental, is_arm;
};

CY_DEFINE_VEC(cy_vendor_source_vec, struct cy_vendor_source);

// Appends the rows of one map file that are for the CPU, or all rows if `cpu` is null. Their paths
// are relative to the map's folder and stay inside it. A row that names a folder holds 0.
struct cy_error *cy_vendor_map_read(struct cy_arena *arena, const char *path,
				    const struct cy_cpu_id *cpu, struct cy_vendor_source_vec *rows);

// The same for a map that is in memory; `name` is for errors.
struct cy_error *cy_vendor_map_parse(struct cy_arena *arena, const char *name, struct cy_text text,
				     const struct cy_cpu_id *cpu,
				     struct cy_vendor_source_vec *rows);

// Where in a user's folder lists may be, in the order of preference: the place of Intel's map, or
// of the folders of Linux's architectures. A null path ends the table.
struct cy_vendor_place {
	const char *path;
	bool is_linux;
};

extern const struct cy_vendor_place cy_vendor_places[];

// Appends the files that describe the CPU, from the first map at or below `folder` that has any.
struct cy_error *cy_vendor_map_find(struct cy_arena *arena, const char *folder,
				    const struct cy_cpu_id *cpu,
				    struct cy_vendor_source_vec *sources);

// Whether a path is relative and has no ".." in it.
bool cy_path_stays_inside(const char *path);
bool cy_path_is_json(const char *path);
// True also where that cannot be told, so that using the path gives the error.
bool cy_path_exists(const char *path);

enum {
	CY_VENDOR_MAX_MAP_SIZE = 256 << 10,
	CY_VENDOR_MAX_FILE_SIZE = 16 << 20,
};
