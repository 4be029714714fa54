#include "render/report_notes.h"

#include <inttypes.h>
#include <math.h>

enum {
	MOST_THREADS = 20,
	FEW_CHAINS_AT_ROOT = 90 // percent
};

// The ends at which something is missing.
static const struct cut {
	enum cy_stack_end end;
	const char *key, *reason, *advice;
} cuts[] = {
	{ CY_STACK_END_SHORT_DUMP, "short_dump", "were deeper than the copy of the stack",
	  "copy more, up to --call-graph live,65528" },
	{ CY_STACK_END_LARGEST_DUMP, "largest_dump",
	  "were deeper than the most that the kernel copies",
	  "build with -fno-omit-frame-pointer, and record with --call-graph fp" },
	{ CY_STACK_END_NO_RULES, "no_rules", "met code without unwind tables or frame pointers",
	  "build it with -fasynchronous-unwind-tables" },
	{ CY_STACK_END_NO_BINARY, "no_binary", "met a binary that is missing or was rebuilt",
	  "give its copy with --symfs, or record with --call-graph live" },
	{ CY_STACK_END_DEPTH_LIMIT, "depth_limit", "had more frames than the limit",
	  "raise --max-stack" },
	{ CY_STACK_END_BAD_FRAME, "bad_frame", "led to where there is no code or no stack",
	  "look for assembly with wrong unwind tables, or code that switches stacks" },
	{ CY_STACK_END_NO_DUMP, "no_dump", "had no stack that the kernel could copy",
	  "this is usual while a process starts or exits, or its stack grows" },
};

// Rounded down, so that only all of them are 100%.
static double share_of(uint64_t part, uint64_t whole)
{
	return floor(1e4 * (double)part / (double)whole) / 100;
}

static void write_unwound(struct cy_out *out, const struct cy_stack_account *account,
			  const char *margin)
{
	uint64_t all = cy_stack_account_unwound(account);
	if (!all)
		return;
	cy_out_printf(out, "%sStacks: %.2f%% of %" PRIu64 " reached the root\n", margin,
		      share_of(cy_stack_account_whole(account), all), all);
	for (const struct cut *cut = cuts; cut < cuts + CY_COUNT(cuts); cut++) {
		uint64_t count = account->ends[cut->end];
		if (count)
			cy_out_printf(out, "%s  %.2f%% (%" PRIu64 ") %s: %s\n", margin,
				      cy_percentage(count, all), count, cut->reason, cut->advice);
	}
}

void cy_render_stack_account(struct cy_out *out, const struct cy_stack_account *account,
			     const char *margin)
{
	write_unwound(out, account, margin);
	uint64_t chains = account->ends[CY_STACK_END_UNKNOWN];
	if (!chains)
		return;
	double share = share_of(account->chains_at_root, chains);
	cy_out_printf(out,
		      "%sStacks: %.2f%% of %" PRIu64
		      " call chains end in a function that is known to start a thread\n",
		      margin, share, chains);
	if (share < FEW_CHAINS_AT_ROOT)
		cy_out_printf(
			out,
			"%s  The others may be cut: record with --call-graph live, or build with -fno-omit-frame-pointer\n",
			margin);
}

void cy_render_stack_account_json(struct cy_json *json, const struct cy_stack_account *account)
{
	uint64_t unwound = cy_stack_account_unwound(account);
	if (!unwound && !account->ends[CY_STACK_END_UNKNOWN])
		return;
	cy_json_begin_object(json, "stacks");
	cy_json_unsigned(json, "unwound", unwound);
	cy_json_unsigned(json, "whole", cy_stack_account_whole(account));
	cy_json_begin_object(json, "cut");
	for (const struct cut *cut = cuts; cut < cuts + CY_COUNT(cuts); cut++)
		cy_json_unsigned(json, cut->key, account->ends[cut->end]);
	cy_json_end_object(json);
	cy_json_unsigned(json, "chains", account->ends[CY_STACK_END_UNKNOWN]);
	cy_json_unsigned(json, "chains_at_root", account->chains_at_root);
	cy_json_end_object(json);
}

static void write_thread(struct cy_out *out, const struct cy_thread_time *thread, bool has_clock)
{
	uint64_t both = thread->on_cpu + thread->off_cpu;
	if (has_clock)
		cy_out_printf(out, "%6.2f%%  %6.2f%%  %9.3f s  ",
			      cy_percentage(thread->on_cpu, both),
			      cy_percentage(thread->off_cpu, both), (double)thread->on_cpu / 1e9);
	cy_out_printf(out, "%9.3f s  %7d:%s\n", (double)thread->off_cpu / 1e9, thread->tid,
		      thread->name);
}

void cy_render_thread_times(struct cy_out *out, const struct cy_thread_times *times,
			    const char *margin)
{
	size_t count = times->threads.count;
	if (!count)
		return;
	cy_out_printf(out, "%s%s    Blocked      Tid:Command\n", margin,
		      times->has_clock ? " On CPU  Off CPU      Running  " : "");
	for (size_t i = 0; i < CY_MIN(count, MOST_THREADS); i++) {
		cy_out_string(out, margin);
		write_thread(out, &times->threads.items[i], times->has_clock);
	}
	if (count > MOST_THREADS)
		cy_out_printf(out, "%s... and %zu more threads, which 'report --json' lists\n",
			      margin, count - MOST_THREADS);
	if (!times->has_clock)
		cy_out_printf(out, "%sFor the time on the CPU too, record with -e cpu-clock\n",
			      margin);
	bool was_blocked = false;
	CY_FOR_EACH(thread, &times->threads)
		was_blocked |= thread->off_cpu > 0;
	if (was_blocked && !times->has_stacks)
		cy_out_printf(out, "%sThe stacks at which threads blocked need CAP_PERFMON\n",
			      margin);
}

void cy_render_thread_times_json(struct cy_json *json, const struct cy_thread_times *times)
{
	if (!times->threads.count)
		return;
	cy_json_begin_array(json, "threads");
	CY_FOR_EACH(thread, &times->threads) {
		cy_json_begin_object(json, NULL);
		if (thread->host)
			cy_json_string(json, "host", thread->host);
		cy_json_signed(json, "pid", thread->pid);
		cy_json_signed(json, "tid", thread->tid);
		cy_json_string(json, "comm", thread->name);
		if (times->has_clock)
			cy_json_unsigned(json, "on_cpu_ns", thread->on_cpu);
		cy_json_unsigned(json, "off_cpu_ns", thread->off_cpu);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

void cy_render_report_preamble(struct cy_out *out, const struct cy_profile *profile)
{
	cy_out_printf(out, "#\n# Total Lost Samples: %" PRIu64 "\n", profile->lost_samples);
	cy_render_stack_account(out, &profile->stacks, "# ");
	cy_out_string(out, profile->times.threads.count ? "#\n" : "");
	cy_render_thread_times(out, &profile->times, "# ");
	cy_out_string(out, "#\n");
}

static void write_event_names(struct cy_out *out, const struct cy_report *report,
			      const struct cy_table *table)
{
	const struct cy_profile_event *leader = table->leader;
	bool braces =
		leader && leader->group_size > 1 && report->options.grouping != CY_GROUPS_NONE;
	cy_out_string(out, braces || table->event_count > 1 ? "events '" : "event '");
	if (braces)
		cy_out_printf(out, "%s { ", leader->group_name ?: "anon group");
	for (size_t i = 0; i < table->event_count; i++)
		cy_out_printf(out, "%s%s", i ? ", " : "", table->events[i]->name);
	cy_out_string(out, braces ? " }'\n" : "'\n");
}

void cy_render_table_totals(struct cy_out *out, const struct cy_report *report,
			    const struct cy_table *table)
{
	const struct cy_profile_options *options = &report->profile->options;
	uint64_t samples = 0, weight = 0;
	for (size_t i = 0; i < table->event_count; i++) {
		samples += table->events[i]->samples;
		weight += table->events[i]->weight;
	}
	const char *unit = " KMG";
	for (; samples > 1000 && unit[1]; samples /= 1000)
		unit++;
	cy_out_printf(out, "# Samples: %" PRIu64 "%c of ", samples, *unit);
	write_event_names(out, report, table);
	if (options->kind != CY_PROFILE_MEMORY) {
		cy_out_printf(out, "# Event count (approx.): %" PRIu64 "\n#\n", weight);
		return;
	}
	cy_out_printf(out, "# Total weight : %" PRIu64 "\n# Sort order   : ", weight);
	for (size_t key = 0; key < options->key_count; key++)
		cy_out_printf(out, "%s%s", key ? "," : "", options->keys[key]->name);
	cy_out_string(out, "\n#\n");
}
