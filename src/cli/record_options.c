// The options of commands that record.
#include "cli/record.h"
#include "measure/sampler.h"

#define SETS(field) CY_SETS(struct cy_record_settings, field)

static const uint64_t largest_ring = UINT64_C(4) << 30;

static struct cy_error *add_events(void *settings, const char *value)
{
	CY_TRY_ALLOC(cy_string_vec_push(&((struct cy_record_settings *)settings)->events, value));
	return NULL;
}

static struct cy_error *parse_rate(const char *value, uint64_t *ret)
{
	if (!cy_text_to_number(cy_text_of(value), ret) || !*ret || *ret > INT64_MAX)
		return cy_error_usage("'%s' is not a whole number from 1 to 2^63 - 1", value);
	return NULL;
}

static struct cy_error *set_frequency(void *settings, const char *value)
{
	uint64_t *frequency = &((struct cy_record_settings *)settings)->frequency;
	*frequency = CY_HIGHEST_FREQUENCY;
	return cy_text_is_nocase(cy_text_of(value), "max") ? NULL : parse_rate(value, frequency);
}

static struct cy_error *set_period(void *settings, const char *value)
{
	return parse_rate(value, &((struct cy_record_settings *)settings)->period);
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

static struct cy_error *set_ring_size(void *settings, const char *value)
{
	struct cy_text rest = cy_text_of(value);
	uint64_t count;
	if (!cy_text_take_decimal(&rest, &count) || !count || !size_unit(rest))
		return cy_error_usage("'%s' is neither a number of pages nor a size such as 8M",
				      value);
	if (count > largest_ring / size_unit(rest))
		return cy_error_usage("'%s' is more than the limit of 4G", value);
	size_t size = (size_t)getpagesize();
	while (size < count * size_unit(rest))
		size *= 2;
	((struct cy_record_settings *)settings)->ring_size = size;
	return NULL;
}

static struct cy_error *set_call_graph(void *settings, const char *value)
{
	bool frame_pointers = strcmp(value, "fp") == 0;
	if (!frame_pointers && strcmp(value, "none") != 0)
		return cy_error_advise(cy_error_usage("'%s' is not supported", value),
				       "use fp, and build with -fno-omit-frame-pointer");
	((struct cy_record_settings *)settings)->call_chains = frame_pointers;
	return NULL;
}

const struct cy_option cy_record_target_options[] = {
	{ 'p', "pid", "PID,...", "running processes, and all that they start", SETS(target.pids) },
	{ 't', "tid", "TID,...", "running threads", SETS(target.tids) },
	{ 'a', "all-cpus", NULL, "everything, on every CPU", SETS(target.all_cpus) },
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0-3,8", SETS(target.cpus) },
	{ 0 },
};

const struct cy_option cy_record_sampling_options[] = {
	{ 'e', "event", "EVENT,...", "what to sample (cycles, or else cpu-clock)",
	  CY_CALLS(add_events) },
	{ 'F', "freq", "HZ", "samples a second, or max (4000)", CY_CALLS(set_frequency) },
	{ 'c', "count", "N", "one sample every N events", CY_CALLS(set_period) },
	{ 'm', "mmap-pages", "SIZE", "each CPU's buffer, in pages or with K, M or G",
	  CY_CALLS(set_ring_size) },
	{ 0 },
};

const struct cy_option cy_record_output_options[] = {
	{ 'o', "output", "FILE", "the recording, or - for standard output (perf.data)",
	  SETS(output) },
	{ 'g', NULL, NULL, "record call stacks, by frame pointers", SETS(call_chains) },
	{ 0, "call-graph", "fp|none", "fp is the same as -g", CY_CALLS(set_call_graph) },
	{ 'N', "no-buildid-cache", NULL, "do not keep the sampled binaries in the cache",
	  SETS(no_cache) },
	{ 'q', "quiet", NULL, "print nothing but errors", SETS(quiet) },
	{ 0, "no-bpf-event", NULL, "BPF programs' code is never recorded", CY_ACCEPTED },
	{ 0, "timestamp-boundary", NULL, "a file always has its first and last times",
	  CY_ACCEPTED },
	{ 'T', "timestamp", .help = "samples always have their times", CY_REFUSED },
	{ 'b', "branch-any", CY_REFUSED },
	{ 'B', "no-buildid",
	  .help = "-N leaves the cache alone; the ids themselves cost next to nothing",
	  CY_REFUSED },
	{ 'd', "data", CY_REFUSED },
	{ 'D', "delay", CY_REFUSED },
	{ 'G', "cgroup", CY_REFUSED },
	{ 'I', "intr-regs", CY_REFUSED },
	{ 'i', "no-inherit", CY_REFUSED },
	{ 'j', "branch-filter", CY_REFUSED },
	{ 'k', "clockid", CY_REFUSED },
	{ 'n', "no-samples", CY_REFUSED },
	{ 'P', "period", CY_REFUSED },
	{ 'R', "raw-samples", CY_REFUSED },
	{ 'r', "realtime", CY_REFUSED },
	{ 'S', "snapshot", CY_REFUSED },
	{ 's', "stat", CY_REFUSED },
	{ 'u', "uid", CY_REFUSED },
	{ 'v', "verbose", CY_REFUSED },
	{ 'W', "weight", CY_REFUSED },
	{ 'z', "compression-level", CY_REFUSED },
	{ 0, "affinity", CY_REFUSED },
	{ 0, "aio", CY_REFUSED },
	{ 0, "all-cgroups", CY_REFUSED },
	{ 0, "all-kernel", .help = "add :k to the event, as in -e cycles:k", CY_REFUSED },
	{ 0, "all-user", .help = "add :u to the event, as in -e cycles:u", CY_REFUSED },
	{ 0, "aux-sample", CY_REFUSED },
	{ 0, "buildid-all", CY_REFUSED },
	{ 0, "buildid-mmap", CY_REFUSED },
	{ 0, "code-page-size", CY_REFUSED },
	{ 0, "control", CY_REFUSED },
	{ 0, "data-mmap", CY_REFUSED },
	{ 0, "data-page-size", CY_REFUSED },
	{ 0, "debuginfod", CY_REFUSED },
	{ 0, "dry-run", CY_REFUSED },
	{ 0, "exclude-perf", CY_REFUSED },
	{ 0, "filter", CY_REFUSED },
	{ 0, "group", CY_REFUSED },
	{ 0, "kcore", CY_REFUSED },
	{ 0, "kernel-callchains", CY_REFUSED },
	{ 0, "latency", CY_REFUSED },
	{ 0, "max-size", CY_REFUSED },
	{ 0, "mmap-flush", CY_REFUSED },
	{ 0, "namespaces", CY_REFUSED },
	{ 0, "no-buffering", CY_REFUSED },
	{ 0, "num-thread-synthesize", CY_REFUSED },
	{ 0, "off-cpu", CY_REFUSED },
	{ 0, "off-cpu-thresh", CY_REFUSED },
	{ 0, "overwrite", CY_REFUSED },
	{ 0, "per-thread", CY_REFUSED },
	{ 0, "phys-data", CY_REFUSED },
	{ 0, "proc-map-timeout", CY_REFUSED },
	{ 0, "running-time", CY_REFUSED },
	{ 0, "sample-cpu", CY_REFUSED },
	{ 0, "sample-identifier", CY_REFUSED },
	{ 0, "sample-mem-info", CY_REFUSED },
	{ 0, "setup-filter", CY_REFUSED },
	{ 0, "strict-freq", CY_REFUSED },
	{ 0, "switch-events", CY_REFUSED },
	{ 0, "switch-max-files", CY_REFUSED },
	{ 0, "switch-output", CY_REFUSED },
	{ 0, "switch-output-event", CY_REFUSED },
	{ 0, "synth", CY_REFUSED },
	{ 0, "tail-synthesize", CY_REFUSED },
	{ 0, "threads", CY_REFUSED },
	{ 0, "timestamp-filename", CY_REFUSED },
	{ 0, "transaction", CY_REFUSED },
	{ 0, "user-callchains", CY_REFUSED },
	{ 0, "user-regs", CY_REFUSED },
	{ 0, "vmlinux", CY_REFUSED },
	{ 0 },
};
