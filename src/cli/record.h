// Making a recording from the command line, for `record` and for commands that begin with one.
#pragma once

#include "cli/record_file.h"
#include "events/memory.h"
#include "measure/sampling.h"

// Zeroed, these are the defaults of `cyclops record`.
struct cy_record_settings {
	const char *output; // perf.data if null
	struct cy_target_request target;
	struct cy_string_vec events;		// the value of each -e; the caller frees the vector
	const struct cy_memory_request *memory; // more events, or null
	struct cy_sampling sampling;		// all but its events
	struct cy_record_file_settings file;
	uint64_t priority; // the recorder's under SCHED_FIFO, or 0
	bool dry_run;
	bool no_cache;
	bool quiet;	 // nothing but errors
	bool no_summary; // no closing line about the file
};

// Rows for a group whose settings are a struct cy_record_settings.
extern const struct cy_option cy_record_target_options[];  // -p -t -u -a -C
extern const struct cy_option cy_record_event_options[];   // -e -G --filter
extern const struct cy_option cy_record_rate_options[];	   // -F -c -m
extern const struct cy_option cy_record_content_options[]; // -g -d -b and their like
extern const struct cy_option cy_record_output_options[];  // the rest, and those refused

// What -F, -c, -m and --call-graph call, for a command that describes them in its own words.
struct cy_error *cy_record_set_frequency(void *settings, const char *value);
struct cy_error *cy_record_set_period(void *settings, const char *value);
struct cy_error *cy_record_set_ring_sizes(void *settings, const char *value);
struct cy_error *cy_record_set_call_graph(void *settings, const char *value);

#define CY_RECORD_FILE_GROUP                                    \
	{ "When, and into which files", cy_record_file_options, \
	  offsetof(struct cy_record_settings, file) }

// The rows of cy_record_target_options, for a command that has other uses for -p, -t and -u.
#define CY_RECORD_TARGET_OPTIONS(pid, tid, uid)                                                \
	{ pid, "pid", "PID,...", "running processes, and all that they start",                 \
	  CY_SETS(struct cy_record_settings, target.pids) },                                   \
		{ tid, "tid", "TID,...", "running threads",                                    \
		  CY_SETS(struct cy_record_settings, target.tids) },                           \
		{ uid, "uid", "USER", "a user's processes, and all that they start",           \
		  CY_SETS(struct cy_record_settings, target.user) },                           \
		{ 'i', "no-inherit", NULL, "leave out new threads and children",               \
		  CY_SETS(struct cy_record_settings, target.no_children) },                    \
		{ 0, "per-thread", NULL, "a buffer for each thread, not each CPU; implies -i", \
		  CY_SETS(struct cy_record_settings, target.per_thread) },                     \
		{ 'a', "all-cpus", NULL, "everything, on every CPU",                           \
		  CY_SETS(struct cy_record_settings, target.all_cpus) },                       \
	{                                                                                      \
		'C', "cpu", "LIST", "only these CPUs, such as 0-3,8",                          \
			CY_SETS(struct cy_record_settings, target.cpus)                        \
	}

// Records until the command, which may be empty, ends or a signal comes, and says on standard error
// what went wrong. Returns the exit status, which is the command's if all went well. *recorded
// tells whether there is a finished recording. A caller with more to do needs
// cy_release_stop_signals().
int cy_record_run(const struct cy_record_settings *settings, struct cy_args command,
		  bool *recorded);
