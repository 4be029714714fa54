// perf.data in the layouts of a file and of a pipe, and the SPE packets in it.
#include "fuzz.h"
#include "perfdata/features.h"
#include "perfdata/off_cpu.h"
#include "perfdata/record_counts.h"
#include "perfdata/spe_sample.h"
#include "perfdata/tracing.h"
#include "profile/profile.h"

static const char path[] = "perf.data";

static struct cy_error *read_header(const struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events)
		fuzz_read_string((*event)->name);
	CY_SCOPED(cy_features) features = { 0 };
	CY_TRY(cy_features_init(&features, header));
	CY_SCOPED(cy_tracing) tracing = { 0 };
	cy_error_destroy(cy_tracing_init(&tracing, header));
	CY_FOR_EACH(format, &tracing.formats)
		for (struct cy_text rest = format->text, name;
		     cy_tracepoint_take_field(&rest, &name);)
			fuzz_read(name);
	return NULL;
}

static struct cy_error *count_records(void)
{
	CY_AUTO(cy_source) *source = NULL;
	CY_TRY(cy_recording_open(path, &source));
	CY_SCOPED(cy_record_counts) counts = { 0 };
	cy_error_destroy(cy_record_counts_take(&counts, source));
	return read_header(source->header);
}

static bool has_dots(const void *bytes, size_t size)
{
	return size && memmem(bytes, size, "..", 2);
}

// Binaries are sought only under a scratch folder, which a path with ".." could leave.
static bool may_leave_folder(struct cy_source *source)
{
	for (;;) {
		struct cy_batch batch = { 0 };
		CY_AUTO(cy_error) *err = source->next(source, &batch);
		if (err || !batch.count)
			break;
		for (size_t i = 0; i < batch.count; i++) {
			struct cy_record record =
				cy_record_at(batch.items[i], source->header->swapped);
			if (has_dots(record.body.at, record.body.left))
				return true;
		}
	}
	struct cy_cursor build_ids = source->header->features[CY_FEATURE_BUILD_ID];
	return has_dots(build_ids.at, build_ids.left);
}

static struct cy_error *make_profile(enum cy_profile_kind kind, size_t *found)
{
	struct cy_profile_options options = { kind, .with_stacks = true, .time_quantum = 1000 };
	for (const struct cy_key *key = cy_keys; key->name; key++)
		if (options.key_count < CY_MAX_KEYS &&
		    !(key->traits & CY_KEY_BRANCH) == (kind != CY_PROFILE_BRANCHES))
			options.keys[options.key_count++] = key;
	struct cy_replay_options how = { .symbols = { "root", .warnings = &fuzz_warnings },
					 .warnings = &fuzz_warnings };
	CY_TRY(cy_itrace_parse("", &how.itrace));
	CY_AUTO(cy_source) *source = NULL;
	CY_TRY(cy_recording_open(path, &source));
	CY_TRY(cy_off_cpu_interpose(&source, &fuzz_warnings));
	CY_AUTO(cy_replay) *replay = NULL;
	CY_TRY(cy_replay_create(source, &how, &replay));
	CY_AUTO(cy_profile) *profile = NULL;
	CY_TRY(cy_profile_create(&options, replay, &(struct cy_filter){ 0 }, &profile));
	CY_FOR_EACH(event, &profile->events)
		*found += event->samples;
	return NULL;
}

// The input may end in a jitdump, which is the one file that the recording can find.
static void write_jitdump(struct cy_text input)
{
	const char *end = input.start + input.length;
	const char *start = memmem(input.start, input.length, "DTiJ", 4) ?: end;
	fuzz_write("root/jit-100.dump", (struct cy_text){ start, (size_t)(end - start) });
}

struct cy_error *fuzz_perf_data(struct cy_text input, size_t *found)
{
	fuzz_write(path, input);
	CY_TRY(count_records());
	CY_AUTO(cy_source) *source = NULL;
	CY_TRY(cy_recording_open(path, &source));
	if (may_leave_folder(source))
		return cy_error_new("not replayed, since a path may lead out of the folder");
	write_jitdump(input);
	if (cy_header_has(source->header, CY_FEATURE_BRANCH_STACK))
		cy_error_destroy(make_profile(CY_PROFILE_BRANCHES, found));
	return make_profile(CY_PROFILE_SAMPLES, found);
}

static void interpret(const struct cy_spe_record *record)
{
	static const uint32_t models[] = { 0, CY_SPE_NEOVERSE_N1, CY_SPE_MODEL(0xc0, 0xac3),
					   CY_SPE_MODEL(0x48, 0xd06) };
	for (size_t i = 0; i < CY_COUNT(models); i++) {
		struct cy_spe_sources sources =
			cy_spe_sources_of((struct cy_spe_core){ models[i], record->events });
		cy_spe_data_src(record, &sources);
	}
	struct cy_branch branches[CY_SPE_MAX_BRANCHES];
	cy_spe_branches(record, branches);
	cy_spe_describe_operation(record, &(struct cy_sample){ 0 });
}

// The first byte is the size of the first of two buffers.
struct cy_error *fuzz_spe(struct cy_text input, size_t *found)
{
	struct cy_cursor rest = fuzz_cursor(input);
	size_t size = cy_cursor_u8(&rest);
	struct cy_cursor first = cy_cursor_split(&rest, CY_MIN(size, rest.left));
	struct cy_spe_decoder decoder = { 0 };
	struct cy_spe_damage damage = { 0 };
	for (int i = 0; i < 2; i++) {
		cy_spe_decoder_feed(&decoder, i ? rest : first);
		for (; cy_spe_decoder_next(&decoder, &damage); ++*found)
			interpret(&decoder.record);
	}
	cy_spe_decoder_finish(&decoder, &damage);
	return NULL;
}
