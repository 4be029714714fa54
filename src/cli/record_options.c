// The options of commands that record.
#include "cli/record.h"

#define SETS(field) CY_SETS(struct cy_record_settings, field)

static const uint64_t largest_ring = UINT64_C(4) << 30;

static struct cy_sampling *sampling_of(void *settings)
{
	return &((struct cy_record_settings *)settings)->sampling;
}

static struct cy_error *parse_rate(const char *value, uint64_t *ret)
{
	if (!cy_text_to_number(cy_text_of(value), ret) || !*ret || *ret > INT64_MAX)
		return cy_error_usage("'%s' is not a whole number from 1 to 2^63 - 1", value);
	return NULL;
}

struct cy_error *cy_record_set_frequency(void *settings, const char *value)
{
	uint64_t *frequency = &sampling_of(settings)->frequency;
	*frequency = CY_HIGHEST_FREQUENCY;
	return cy_text_is_nocase(cy_text_of(value), "max") ? NULL : parse_rate(value, frequency);
}

struct cy_error *cy_record_set_period(void *settings, const char *value)
{
	return parse_rate(value, &sampling_of(settings)->period);
}

// How many bytes a number with this suffix counts in, or 0.
static uint64_t size_unit(struct cy_text suffix)
{
	static const char *const suffixes[] = { "B", "K", "M", "G" };
	for (unsigned i = 0; i < CY_COUNT(suffixes); i++)
		if (cy_text_is_nocase(suffix, suffixes[i]))
			return CY_BIT(10 * i);
	return suffix.length ? 0 : (uint64_t)getpagesize();
}

// An empty text leaves the default.
static struct cy_error *parse_ring_size(struct cy_text text, size_t *ret)
{
	struct cy_text rest = text;
	uint64_t count;
	if (!text.length)
		return NULL;
	if (!cy_text_take_decimal(&rest, &count) || !count || !size_unit(rest))
		return cy_error_usage("'%.*s' is neither a number of pages nor a size such as 8M",
				      CY_TEXT_ARGS(text));
	if (count > largest_ring / size_unit(rest))
		return cy_error_usage("'%.*s' is more than the limit of 4G", CY_TEXT_ARGS(text));
	*ret = (size_t)getpagesize();
	while (*ret < count * size_unit(rest))
		*ret *= 2;
	return NULL;
}

struct cy_error *cy_record_set_ring_sizes(void *settings, const char *value)
{
	const char *comma = strchrnul(value, ',');
	if (!*value)
		return cy_error_usage("the size is empty");
	CY_TRY(parse_ring_size((struct cy_text){ value, (size_t)(comma - value) },
			       &sampling_of(settings)->ring_size));
	return parse_ring_size(cy_text_of(*comma ? comma + 1 : ""),
			       &sampling_of(settings)->aux_size);
}

static struct cy_error *add_note(struct cy_record_settings *settings, struct cy_event_notes *notes,
				 const char *text)
{
	const struct cy_string_vec *events = &settings->events;
	if (notes->count == CY_COUNT(notes->items))
		return cy_error_usage("it can be given at most %zu times", notes->count);
	notes->items[notes->count++] =
		(struct cy_event_note){ events->count ? events->items[events->count - 1] : NULL,
					text };
	return NULL;
}

static struct cy_error *add_filter(void *settings, const char *value)
{
	return add_note(settings, &sampling_of(settings)->filters, value);
}

static struct cy_error *add_cgroups(void *settings, const char *value)
{
	struct cy_record_settings *own = settings;
	own->target.whole_cpus = true; // the kernel measures a cgroup only CPU by CPU
	return add_note(own, &own->sampling.cgroups, value);
}

const struct cy_option cy_record_target_options[] = { CY_RECORD_TARGET_OPTIONS('p', 't', 'u'),
						      { 0 } };

const struct cy_option cy_record_event_options[] = {
	{ 'e', "event", "EVENT,...", "what to sample (cycles, or else cpu-clock)", SETS(events) },
	{ 0, "filter", "EXPRESSION", "for the tracepoints of the last -e, such as 'count > 8'",
	  CY_CALLS(add_filter) },
	{ 'G', "cgroup", "NAME,...",
	  "a cgroup for each event before this, or one for them all; implies -a",
	  CY_CALLS(add_cgroups) },
	{ 0 },
};

const struct cy_option cy_record_rate_options[] = {
	{ 'F', "freq", "HZ", "samples a second, or max (4000)", CY_CALLS(cy_record_set_frequency) },
	{ 'c', "count", "N", "one sample every N events", CY_CALLS(cy_record_set_period) },
	{ 'm', "mmap-pages", "SIZE[,SIZE]",
	  "each CPU's buffer, and its second one for SPE, in pages or with K, M or G",
	  CY_CALLS(cy_record_set_ring_sizes) },
	{ 0, "strict-freq", NULL, "fail if the kernel allows less than -F",
	  SETS(sampling.strict_frequency) },
	{ 0, "all-user", NULL, "sample only user code", SETS(sampling.all_user) },
	{ 0, "all-kernel", NULL, "sample only the kernel", SETS(sampling.all_kernel) },
	{ 0 },
};

const struct cy_option cy_record_output_options[] = {
	{ 'o', "output", "FILE", "the recording, or - for standard output (perf.data)",
	  SETS(output) },
	{ 0, "dry-run", NULL, "print each event's attr, and neither open nor run anything",
	  SETS(dry_run) },
	{ 'N', "no-buildid-cache", NULL, "do not keep the sampled binaries in the cache",
	  SETS(no_cache) },
	{ 'q', "quiet", NULL, "print nothing but errors", SETS(quiet) },
	{ 0, "buildid-all", NULL, "the build ids of all mapped code, sampled or not",
	  SETS(sampling.all_build_ids) },
	{ 0, "no-buffering", NULL, "write each sample as soon as it is taken",
	  SETS(sampling.unbuffered) },
	{ 'r', "realtime", "PRIORITY", "write at this SCHED_FIFO priority, from 1 to 99",
	  SETS(priority) },
	{ 'v', "verbose", NULL, "an error always gives its cause; --dry-run shows the attrs",
	  CY_ACCEPTED },
	{ 0, "affinity", "MODE", "the scheduler places the recorder", CY_ACCEPTED },
	{ 0, "mmap-flush", "SIZE", "a buffer is always emptied when it is read", CY_ACCEPTED },
	{ 0, "synth", "KIND,...", "running tasks and their maps are always described",
	  CY_ACCEPTED },
	{ 0, "tail-synthesize", NULL, "names and maps are never overwritten", CY_ACCEPTED },
	{ 0, "num-thread-synthesize", "N", "one thread describes the running tasks", CY_ACCEPTED },
	{ 0, "proc-map-timeout", "MS", "a task's maps are always read to their end", CY_ACCEPTED },
	{ 0, "no-bpf-event", NULL, "BPF programs' code is never recorded", CY_ACCEPTED },
	{ 0, "timestamp-boundary", NULL, "a file always has its first and last times",
	  CY_ACCEPTED },
	{ 'n', "no-samples", CY_REFUSED },
	{ 'S', "snapshot", CY_REFUSED },
	{ 0, "all-cgroups", CY_REFUSED },
	{ 0, "aux-sample", CY_REFUSED },
	{ 0, "clang-opt", CY_REFUSED },
	{ 0, "clang-path", CY_REFUSED },
	CY_REFUSE(0, "debuginfod", "give it to the command that reads the recording"),
	{ 0, "exclude-perf", CY_REFUSED },
	CY_REFUSE(0, "group", "put the events in braces: -e '{a,b}'"),
	{ 0, "kcore", CY_REFUSED },
	{ 0, "latency", CY_REFUSED },
	CY_REFUSE(0, "off-cpu-thresh", "--off-cpu records every wait"),
	{ 0, "setup-filter", CY_REFUSED },
	{ 0, "switch-output-event", CY_REFUSED },
	{ 0, "threads", CY_REFUSED },
	CY_REFUSE(0, "vmlinux", "give it to the command that reads the recording"),
	{ 0 },
};
