#include "events/vendor_map.h"

#include <errno.h>

enum column {
	PATTERN,
	VERSION,
	PATH,
	TYPE,
	CORE_TYPE,
	NATIVE_MODEL,
	ROLE,
	COLUMNS
};

static const struct {
	const char *type;
	unsigned holds;
	bool is_experimental;
} file_types[] = {
	{ "core", CY_VENDOR_HOLDS_CORE },
	{ "hybridcore", CY_VENDOR_HOLDS_CORE },
	{ "uncore", CY_VENDOR_HOLDS_UNCORE },
	{ "uncore experimental", CY_VENDOR_HOLDS_UNCORE, true },
	{ "offcore", CY_VENDOR_HOLDS_MATRIX },
	{ "metrics", CY_VENDOR_HOLDS_METRICS },
	{ "retire latency", CY_VENDOR_HOLDS_LATENCIES },
};

static const struct {
	const char *role, *pmu;
} roles[] = {
	{ "Core", "cpu_core" },
	{ "Atom", "cpu_atom" },
	{ "LowPower_Atom", "cpu_lowpower" },
};

const struct cy_vendor_place cy_vendor_places[] = {
	{ "" },
	{ "/perfmon" },
	{ "", .is_linux = true },
	{ "/arch", .is_linux = true },
	{ "/pmu-events/arch", .is_linux = true },
	{ "/tools/perf/pmu-events/arch", .is_linux = true },
	{ 0 },
};

bool cy_path_stays_inside(const char *path)
{
	for (struct cy_text rest = cy_text_of(path), part; cy_text_take_item(&rest, '/', &part);)
		if (cy_text_is(part, ".."))
			return false;
	return path[0] && path[0] != '/';
}

bool cy_path_is_json(const char *path)
{
	const char *dot = strrchr(path, '.');
	return dot && strcasecmp(dot, ".json") == 0;
}

// Spreadsheets may have put quotes round the cells. No cell holds a comma.
static void split_row(struct cy_text line, struct cy_text cells[COLUMNS])
{
	const char *at = line.start, *end = at + line.length;
	for (size_t i = 0; i < COLUMNS; i++) {
		const char *comma = memchr(at, ',', (size_t)(end - at)) ?: end;
		struct cy_text cell = cy_text_trim((struct cy_text){ at, (size_t)(comma - at) });
		if (cell.length >= 2 && cell.start[0] == '"' && cell.start[cell.length - 1] == '"')
			cell = (struct cy_text){ cell.start + 1, cell.length - 2 };
		cells[i] = cell;
		at = comma < end ? comma + 1 : end;
	}
}

// Not a comment, the heading, or a spreadsheet's empty row.
static bool is_row(struct cy_text line)
{
	struct cy_text cells[COLUMNS];
	split_row(line, cells);
	return !cy_text_take_prefix(&cells[PATTERN], "#") &&
	       !cy_text_is_nocase(cells[PATTERN], "Family-model") &&
	       (cells[PATTERN].length || cells[PATH].length);
}

static struct cy_error *read_row(struct cy_arena *arena, struct cy_text line,
				 const struct cy_cpu_id *cpu, struct cy_vendor_source_vec *rows)
{
	struct cy_text cells[COLUMNS];
	split_row(line, cells);
	if (!cells[PATTERN].length || !cells[PATH].length || !cells[TYPE].length)
		return cy_error_new(
			"expected a CPU pattern, a version, a path and a type, between commas");
	bool matches = false;
	CY_TRY(cy_cpu_id_match(cpu ?: &(struct cy_cpu_id){ 0 }, cells[PATTERN], &matches));
	if (cpu && !matches)
		return NULL;

	cy_text_take_prefix(&cells[PATH], "/");
	struct cy_vendor_source row = { cy_arena_copy(arena, cells[PATH].start,
						      cells[PATH].length) };
	CY_TRY_ALLOC(row.path);
	if (!cy_path_stays_inside(row.path))
		return cy_error_new("the path '%s' leads out of the folder", row.path);
	if (cy_path_is_json(row.path)) {
		for (size_t i = 0; i < CY_COUNT(file_types); i++)
			if (cy_text_is_nocase(cells[TYPE], file_types[i].type)) {
				row.holds = file_types[i].holds;
				row.is_experimental = file_types[i].is_experimental;
			}
		if (!row.holds)
			return NULL; // Intel also lists tables that only its own tools use
	}
	for (size_t i = 0; i < CY_COUNT(roles); i++)
		if (cy_text_is_nocase(cells[ROLE], roles[i].role))
			row.pmu = roles[i].pmu;
	CY_TRY_ALLOC(cy_vendor_source_vec_push(rows, row));
	return NULL;
}

struct cy_error *cy_vendor_map_parse(struct cy_arena *arena, const char *name, struct cy_text text,
				     const struct cy_cpu_id *cpu, struct cy_vendor_source_vec *rows)
{
	if (text.length > CY_VENDOR_MAX_MAP_SIZE)
		return cy_error_new("%s is larger than a map file may be, %d KiB", name,
				    CY_VENDOR_MAX_MAP_SIZE >> 10);
	bool has_rows = false;
	for (struct cy_text rest = text, line; cy_text_take_line(&rest, &line);) {
		if (!is_row(line))
			continue;
		has_rows = true;
		struct cy_error *err = read_row(arena, line, cpu, rows);
		if (!err)
			continue;
		size_t number = 1;
		for (const char *at = text.start; at < line.start; at++)
			number += *at == '\n';
		return cy_error_wrap(err, "%s:%zu", name, number);
	}
	return has_rows ? NULL : cy_error_new("%s has no rows", name);
}

struct cy_error *cy_vendor_map_read(struct cy_arena *arena, const char *path,
				    const struct cy_cpu_id *cpu, struct cy_vendor_source_vec *rows)
{
	CY_SCOPED(cy_file) file = { 0 };
	CY_TRY(cy_file_init(&file, path));
	return cy_vendor_map_parse(arena, path, cy_file_text(&file), cpu, rows);
}

bool cy_path_exists(const char *path)
{
	return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

// Linux's files mix what they hold, but their names tell what cannot be in them.
static unsigned content_of(const char *name)
{
	if (strcasecmp(name, "metricgroups.json") == 0)
		return CY_VENDOR_HOLDS_GROUPS;
	if (strcasestr(name, "metrics"))
		return CY_VENDOR_HOLDS_METRICS;
	return CY_VENDOR_HOLDS_METRICS |
	       (strncasecmp(name, "uncore", 6) == 0 ? CY_VENDOR_HOLDS_UNCORE
						    : CY_VENDOR_HOLDS_CORE);
}

// "floating-point.json" is about "floating point".
static const char *topic_of(struct cy_arena *arena, const char *name)
{
	char *topic = cy_arena_copy(arena, name, strlen(name) - strlen(".json"));
	for (char *dash = topic; dash && (dash = strchr(dash, '-'));)
		*dash = ' ';
	return topic;
}

// Adds a folder's lists. With `holds` 0, their names decide.
static struct cy_error *add_folder(struct cy_arena *arena, const char *folder, unsigned holds,
				   struct cy_vendor_source_vec *sources)
{
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_TRY(cy_list_folder(arena, folder, &names));
	CY_FOR_EACH(name, &names) {
		if (!cy_path_is_json(*name) || **name == '.')
			continue;
		struct cy_vendor_source source = {
			.path = cy_arena_printf(arena, "%s/%s", folder, *name),
			.holds = holds ?: content_of(*name),
			.topic = topic_of(arena, *name),
		};
		CY_TRY_ALLOC(source.path && source.topic &&
			     cy_vendor_source_vec_push(sources, source));
	}
	return NULL;
}

static struct cy_error *add_linux_model(struct cy_arena *arena, const char *architecture,
					const char *model, struct cy_vendor_source_vec *sources)
{
	CY_TRY(add_folder(arena, model, 0, sources));
	CY_TRY(add_folder(arena, architecture, CY_VENDOR_HOLDS_STANDARD, sources));
	struct cy_vendor_source common = {
		.path = cy_arena_printf(arena, "%s/../common/common/metrics.json", architecture),
		.holds = CY_VENDOR_HOLDS_METRICS,
		.is_common = true,
	};
	CY_TRY_ALLOC(common.path);
	CY_TRY_ALLOC(!cy_path_exists(common.path) || cy_vendor_source_vec_push(sources, common));
	return NULL;
}

// A map may name more than was installed, so what is missing is passed over.
static struct cy_error *add_mapped(struct cy_arena *arena, const char *folder,
				   const struct cy_cpu_id *cpu,
				   struct cy_vendor_source_vec *sources)
{
	const char *map = cy_arena_printf(arena, "%s/" CY_VENDOR_MAP_NAME, folder);
	CY_TRY_ALLOC(map);
	if (!cy_path_exists(map))
		return NULL;
	CY_SCOPED(cy_vendor_source_vec) rows = { 0 };
	CY_TRY(cy_vendor_map_read(arena, map, cpu, &rows));
	CY_FOR_EACH(row, &rows) {
		CY_TRY_ALLOC(row->path = cy_arena_printf(arena, "%s/%s", folder, row->path));
		if (!row->holds)
			return cy_path_exists(row->path)
				       ? add_linux_model(arena, folder, row->path, sources)
				       : NULL;
		CY_TRY_ALLOC(!cy_path_exists(row->path) ||
			     cy_vendor_source_vec_push(sources, *row));
	}
	return NULL;
}

struct cy_error *cy_vendor_map_find(struct cy_arena *arena, const char *folder,
				    const struct cy_cpu_id *cpu,
				    struct cy_vendor_source_vec *sources)
{
	bool is_arm = cpu->vendor == CY_VENDOR_ARM;
	const char *architecture = is_arm ? "/arm64" : "/x86";
	for (const struct cy_vendor_place *place = cy_vendor_places; place->path && !sources->count;
	     place++) {
		const char *path = cy_arena_printf(arena, "%s%s%s", folder, place->path,
						   place->is_linux ? architecture : "");
		CY_TRY_ALLOC(path);
		CY_TRY(add_mapped(arena, path, cpu, sources));
	}
	CY_FOR_EACH(source, sources)
		source->is_arm = is_arm;
	return NULL;
}
