// The Firefox Profiler's processed format, which it upgrades from any earlier version. Times are in
// milliseconds from the first sample.
#include "base/ints.h"
#include "render/export_cells.h"
#include "render/export_firefox_tables.h"

enum {
	PROCESSED_VERSION = 47,
	GECKO_VERSION = 27,
	MICROSECOND = 1000,
	MILLISECOND = 1000000
};

// A cell, with what orders it. Labels are interned, so one is the same as another if its address
// is.
struct moment {
	const struct cy_label *host, *process, *thread;
	uint64_t time;
	const struct cy_tally *cell;
};

CY_DEFINE_VEC(moment_vec, struct moment);

struct firefox {
	const struct cy_profile *profile;
	const struct cy_export_options *options;
	struct cy_json json;
	struct moment_vec moments; // by thread, then by time
	uint64_t start;
	bool weighs_time, has_many_hosts;
};

static void firefox_deinit(struct firefox *firefox)
{
	moment_vec_deinit(&firefox->moments);
}

static int compare_threads(const struct moment *a, const struct moment *b)
{
	return CY_COMPARE(a->host, b->host) ?: CY_COMPARE(a->process->value, b->process->value) ?: CY_COMPARE(a->thread->value, b->thread->value);
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;
	return compare_threads(a, b) ?: CY_COMPARE(a->time, b->time) ?: CY_COMPARE(a->cell->number, b->cell->number);
}

static struct cy_error *collect_moments(struct firefox *firefox)
{
	const struct cy_profile *profile = firefox->profile;
	struct cy_export_keys keys = cy_export_keys_of(profile);
	CY_FOR_EACH(cell, &profile->cells.all) {
		const struct cy_profile_event *event = cy_export_event(profile, *cell);
		if (!cy_export_wants(firefox->options, event))
			continue;
		struct moment moment = {
			.host = cy_export_label(profile, *cell, keys.host),
			.process = cy_export_label(profile, *cell, keys.process),
			.thread = cy_export_label(profile, *cell, keys.thread),
			.time = cy_export_label(profile, *cell, keys.time)->value,
			.cell = *cell,
		};
		CY_TRY_ALLOC(moment_vec_push(&firefox->moments, moment));
		firefox->start = CY_MIN(firefox->start, moment.time);
		firefox->has_many_hosts |= moment.host != firefox->moments.items[0].host;
		firefox->weighs_time = !firefox->options->by_samples && cy_export_is_time(event);
	}
	moment_vec_sort(&firefox->moments, compare_moments);
	return NULL;
}

// There are two for each sample, and printf would take longer over them than all else.
static void write_time(struct cy_json *json, const char *key, uint64_t nanoseconds)
{
	uint64_t fraction = nanoseconds % MILLISECOND;
	cy_json_unsigned(json, key, nanoseconds / MILLISECOND);
	cy_out_char(json->out, '.');
	char *at = cy_out_room(json->out, CY_DIGITS_ROOM);
	json->out->at = fraction % MICROSECOND ? cy_put_decimal(at, fraction, 6, '0')
					       : cy_put_decimal(at, fraction / MICROSECOND, 3, '0');
}

// The profiler draws each sample this wide. Most events have no fixed one, so it is the median.
static struct cy_error *write_interval(struct firefox *firefox)
{
	CY_SCOPED(cy_u64_vec) gaps = { 0 };
	for (size_t i = 1; i < firefox->moments.count; i++) {
		const struct moment *now = &firefox->moments.items[i], *before = now - 1;
		if (!compare_threads(before, now) && now->time > before->time)
			CY_TRY_ALLOC(cy_u64_vec_push(&gaps, now->time - before->time));
	}
	cy_u64_vec_sort(&gaps, cy_compare_u64s);
	write_time(&firefox->json, "interval",
		   gaps.count ? gaps.items[gaps.count / 2] : MILLISECOND);
	return NULL;
}

static struct cy_error *write_meta(struct firefox *firefox)
{
	struct cy_json *json = &firefox->json;
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *host = firefox->has_many_hosts ? "" : firefox->options->host ?: firefox->moments.items->host->text.start;
	const char *title = cy_arena_printf(&arena, "%s%s%s", firefox->options->event,
					    *host ? " on " : "", host);
	CY_TRY_ALLOC(title);
	cy_json_begin_object(json, "meta");
	cy_json_unsigned(json, "version", GECKO_VERSION);
	cy_json_unsigned(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	cy_json_string(json, "product", title);
	cy_json_string(json, "importedFrom", "cyclops " CY_VERSION);
	write_time(json, "startTime", firefox->start);
	CY_TRY(write_interval(firefox));
	cy_json_unsigned(json, "processType", 0);
	cy_json_unsigned(json, "stackwalk", 1);
	cy_json_bool(json, "symbolicated", true);
	cy_json_bool(json, "usesOnlyOneStackType", true);
	cy_firefox_write_categories(json);
	cy_json_begin_array(json, "markerSchema");
	cy_json_end_array(json);
	cy_json_end_object(json);
	return NULL;
}

// Breakpad reads a build id's first 16 bytes as a GUID, whose first three parts are little-endian.
static void write_breakpad_id(struct cy_json *json, const struct cy_build_id *id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	char text[2 * sizeof(order) + 1];
	for (size_t i = 0; i < 2 * sizeof(order); i++)
		text[i] = "0123456789ABCDEF"[id->bytes[order[i / 2]] >> (i % 2 ? 0 : 4) & 0xf];
	text[2 * sizeof(order)] = '0';
	cy_json_text(json, "breakpadId", (struct cy_text){ text, id->size ? sizeof(text) : 0 });
}

static void write_library(struct cy_json *json, const struct cy_binary *binary)
{
	struct cy_build_id_text build_id = cy_build_id_text(&binary->build_id);
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "name", binary->name);
	cy_json_string(json, "debugName", binary->name);
	cy_json_string(json, "path", binary->path ?: binary->name);
	cy_json_string(json, "debugPath", binary->path ?: binary->name);
	cy_json_string(json, "arch", "");
	write_breakpad_id(json, &binary->build_id);
	cy_json_string(json, "codeId", binary->build_id.size ? build_id.hex : NULL);
	cy_json_end_object(json);
}

// Threads with one pid are one process to the profiler, so where hosts differ they are part of ids.
static struct cy_error *write_identity(struct firefox *firefox, const struct moment *moment)
{
	struct cy_json *json = &firefox->json;
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *host = firefox->has_many_hosts ? moment->host->text.start : "",
		   *mark = firefox->has_many_hosts ? "@" : "";
	int32_t pid = (int32_t)moment->process->value, tid = (int32_t)moment->thread->value;
	const char *process = cy_arena_printf(&arena, "%d%s%s", pid, mark, host),
		   *thread = cy_arena_printf(&arena, "%d%s%s", tid, mark, host);
	CY_TRY_ALLOC(process && thread);
	cy_json_string(json, "name", cy_label_task_name(moment->thread));
	cy_json_string(json, "processName", cy_label_task_name(moment->process));
	cy_json_string(json, "processType", "default");
	cy_json_bool(json, "isMainThread", pid == tid);
	cy_json_string(json, "pid", process);
	if (firefox->has_many_hosts)
		cy_json_string(json, "tid", thread);
	else
		cy_json_signed(json, "tid", tid);
	return NULL;
}

static void write_weight(struct firefox *firefox, const struct cy_tally *cell)
{
	if (firefox->weighs_time)
		write_time(&firefox->json, NULL, cell->weight);
	else
		cy_json_unsigned(&firefox->json, NULL, cy_export_figure(firefox->options, cell));
}

static struct cy_error *write_samples(struct firefox *firefox, struct cy_firefox_tables *tables,
				      const struct moment *moments, size_t count)
{
	struct cy_json *json = &firefox->json;
	CY_SCOPED(cy_u32_vec) stack = { 0 };
	cy_json_begin_object(json, "samples");
	cy_json_unsigned(json, "length", count);
	cy_json_begin_array(json, "stack");
	for (size_t i = 0; i < count; i++) {
		CY_TRY(cy_export_stack(firefox->profile, moments[i].cell, &stack));
		cy_json_unsigned(json, NULL, cy_firefox_add_stack(tables, &stack));
	}
	cy_json_end_array(json);
	CY_FIREFOX_COLUMN(json, "time", count,
			  write_time(json, NULL, moments[i].time - firefox->start));
	CY_FIREFOX_COLUMN(json, "weight", count, write_weight(firefox, moments[i].cell));
	cy_json_string(json, "weightType", firefox->weighs_time ? "tracing-ms" : "samples");
	cy_json_end_object(json);
	CY_TRY_ALLOC(!tables->failed);
	return NULL;
}

static struct cy_error *write_thread(struct firefox *firefox, const struct moment *moments,
				     size_t count)
{
	struct cy_json *json = &firefox->json;
	CY_SCOPED(cy_firefox_tables) tables = { .frames = &firefox->profile->frames };
	cy_json_begin_object(json, NULL);
	CY_TRY(write_identity(firefox, &moments[count - 1]));
	cy_json_unsigned(json, "processStartupTime", 0);
	cy_json_null(json, "processShutdownTime");
	write_time(json, "registerTime", moments->time - firefox->start);
	cy_json_null(json, "unregisterTime");
	cy_json_begin_array(json, "pausedRanges");
	cy_json_end_array(json);
	CY_TRY(write_samples(firefox, &tables, moments, count));
	CY_TRY(cy_firefox_write_tables(json, &tables));
	cy_json_end_object(json);
	return NULL;
}

static struct cy_error *write_firefox(struct cy_out *out, const struct cy_profile *profile,
				      const struct cy_export_options *options)
{
	CY_SCOPED(firefox) firefox = { profile, options, .json.out = out, .start = UINT64_MAX };
	struct cy_json *json = &firefox.json;
	CY_TRY(collect_moments(&firefox));
	cy_json_begin_object(json, NULL);
	CY_TRY(write_meta(&firefox));
	const struct cy_binary_vec *binaries = &profile->frames.binaries;
	CY_FIREFOX_COLUMN(json, "libs", binaries->count - 1,
			  write_library(json, &binaries->items[i + 1]));
	cy_json_begin_array(json, "threads");
	const struct moment *moments = firefox.moments.items;
	for (size_t first = 0, end = 0; first < firefox.moments.count; first = end) {
		while (end < firefox.moments.count &&
		       !compare_threads(&moments[first], &moments[end]))
			end++;
		CY_TRY(write_thread(&firefox, moments + first, end - first));
	}
	cy_json_end_array(json);
	cy_json_end_object(json);
	return NULL;
}

const struct cy_export_format cy_firefox_format = {
	.name = "firefox",
	.summary = "JSON for the Firefox Profiler, with a timeline for each thread",
	.keys = "pid,tgid,host,time,srcline",
	.frames = CY_FRAMES_BY_LINE,
	.bucket = MICROSECOND,
	.has_one_event = true,
	.needs_samples = true,
	.write = write_firefox,
};
