// top's sampling: each stretch between two updates becomes a profile, and joins the older ones.
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include "cli/top.h"
#include "measure/times.h"

enum {
	// The default rate shares these among the CPUs, so that a large machine costs no more.
	SAMPLES_A_SECOND = 1000,
	LOWEST_DEFAULT_HZ = 11,
	// A program's names can be read only while its file is there.
	LONGEST_ROUND_MS = 250,
};

// It is odd, so as not to keep step with timers.
static uint64_t default_frequency(const struct cy_target *target)
{
	size_t busy = target->kind == CY_TARGET_CPUS
			      ? target->cpus.count
			      : CY_MIN(target->cpus.count, target->tids.count);
	return (CY_MAX(SAMPLES_A_SECOND / busy, (size_t)LOWEST_DEFAULT_HZ) - 1) | 1;
}

static void name_subject(struct cy_top_session *session, const struct cy_target_request *request)
{
	const char *kind = request->pids   ? "pid "
			   : request->tids ? "tid "
			   : request->user ? "user "
			   : request->cpus ? "CPU "
					   : "all CPUs";
	snprintf(session->subject, sizeof(session->subject), "%s%s", kind,
		 request->pids ?: request->tids ?: request->user ?: request->cpus ?: "");
}

static struct cy_error *sample(struct cy_top_session *session, struct cy_sampling sampling,
			       const struct cy_target_request *request)
{
	cy_target_deinit(&session->target);
	CY_TRY(cy_target_init(&session->target, request, 0));
	name_subject(session, request);
	sampling.events = session->events.specs;
	sampling.default_frequency = default_frequency(&session->target);
	return cy_feed_create(&sampling, &session->target, session->context.warnings,
			      &session->feed);
}

static struct cy_error *sample_what_is_allowed(struct cy_top_session *session,
					       const struct cy_record_settings *settings)
{
	struct cy_target_request request = settings->target;
	bool is_chosen = request.pids || request.tids || request.user || request.cpus ||
			 request.all_cpus || request.whole_cpus;
	CY_AUTO(cy_error) *refusal = sample(session, settings->sampling, &request);
	if (!refusal || is_chosen || refusal->kind == CY_ERROR_USAGE || !geteuid())
		return CY_STEAL(refusal);
	char user[16];
	snprintf(user, sizeof(user), "%u", getuid());
	request.user = user;
	CY_TRY(sample(session, settings->sampling, &request));
	cy_warn(session->context.warnings,
		"only your own processes are shown: the whole machine needs root, CAP_PERFMON, or "
		"kernel.perf_event_paranoid at 0 or less");
	return NULL;
}

static struct cy_error *count_sample(struct cy_visitor *visitor, struct cy_replay *replay,
				     const struct cy_hit *hit)
{
	struct cy_top_session *session = CY_CONTAINER_OF(visitor, struct cy_top_session, visitor);
	struct cy_visitor *profiler = cy_profiler_visitor(session->profiler);
	struct cy_visitor *annotator = cy_annotator_visitor(session->annotator);
	return profiler->sample(profiler, replay, hit) ?: annotator->sample(annotator, replay, hit);
}

static struct cy_error *begin_stretch(struct cy_top_session *session)
{
	if (!session->annotator)
		CY_TRY(cy_annotator_create(session->input.replay, &session->input.filter,
					   &session->annotator));
	session->stretch_start = cy_now();
	CY_TRY(cy_profile_create_empty(&session->plan.profile, "", &session->stretch));
	return cy_profiler_create(session->stretch, session->input.replay, &session->input.filter,
				  &session->profiler);
}

static void drop_stretch(struct cy_top_session *session)
{
	cy_profiler_destroy(CY_STEAL(session->profiler));
	cy_profile_destroy(CY_STEAL(session->stretch));
}

static struct cy_error *begin_replay(struct cy_top_session *session,
				     const struct cy_input_settings *settings)
{
	struct cy_input *input = &session->input;
	input->source = cy_feed_source(session->feed);
	input->header = input->source->header;
	CY_TRY(cy_filter_init(&input->filter, &settings->filter, input->header));
	struct cy_replay_options options = { settings->symbols, settings->max_stack,
					     .is_endless = true };
	options.symbols.mangled = settings->demangle == CY_SWITCH_OFF;
	options.symbols.warnings = options.warnings = session->context.warnings;
	return cy_replay_create(input->source, &options, &input->replay);
}

struct cy_error *cy_top_session_init(struct cy_top_session *session,
				     const struct cy_top_settings *settings,
				     struct cy_warnings *warnings)
{
	session->context.warnings = warnings;
	session->visitor.sample = count_sample;
	CY_FOR_EACH(text, &settings->record.events)
		CY_TRY(cy_event_list_parse(&session->events, &session->context, *text));
	if (!session->events.specs.count)
		CY_TRY(cy_add_default_sampled_event(&session->events, &session->context));
	CY_TRY(sample_what_is_allowed(session, &settings->record));
	CY_TRY(begin_replay(session, &settings->report.input));
	CY_TRY(cy_report_plan(&settings->report, &session->input, &session->plan));
	// Stripped code and broken chains would give thousands of rows of a sample each.
	session->plan.profile.pools_nameless = !settings->addresses;
	return begin_stretch(session);
}

void cy_top_session_deinit(struct cy_top_session *session)
{
	cy_decay_deinit(&session->decay);
	drop_stretch(session);
	cy_annotator_destroy(session->annotator);
	session->input.source = NULL;
	cy_input_deinit(&session->input);
	cy_feed_destroy(session->feed);
	cy_target_deinit(&session->target);
	cy_event_list_deinit(&session->events);
	cy_event_context_deinit(&session->context);
}

struct cy_error *cy_top_session_follow(struct cy_top_session *session, int other_fd, uint64_t due)
{
	uint64_t now = cy_now();
	uint64_t patience = CY_MIN(CY_MAX(due, now) - now, LONGEST_ROUND_MS * CY_NS_PER_MS);
	CY_TRY(cy_feed_wait(session->feed, other_fd, patience));
	return cy_replay_catch_up(session->input.replay, &session->visitor);
}

// The kernel is asked, since the record of a thread's end may have been lost.
static bool is_running(int32_t tid)
{
	return tid <= 0 || sched_getscheduler(tid) >= 0 || errno != ESRCH;
}

static void describe_stretch(struct cy_top_session *session)
{
	const struct cy_attr *attr = &session->input.header->events.items[0]->attr;
	double seconds = (double)(cy_now() - session->stretch_start) / 1e9;
	snprintf(session->status, sizeof(session->status),
		 "%s%s, %s%" PRIu64 "%s: %.0f samples/s, %" PRIu64 " lost", session->subject,
		 cy_feed_has_ended(session->feed) ? " (ended)" : "", attr->freq ? "" : "period ",
		 (uint64_t)attr->sample_period, attr->freq ? " Hz" : "",
		 (double)session->stretch->origins.items->samples / seconds,
		 session->stretch->lost_samples);
}

struct cy_error *cy_top_session_update(struct cy_top_session *session, bool zero)
{
	// The second round releases what the first held back.
	for (int round = 0; round < 2; round++)
		CY_TRY(cy_top_session_follow(session, -1, 0));
	CY_TRY(cy_profiler_finish(session->profiler));
	describe_stretch(session);
	if (zero)
		cy_decay_deinit(&session->decay);
	CY_TRY(cy_decay_add(&session->decay, session->stretch));
	return cy_top_session_skip(session);
}

struct cy_error *cy_top_session_skip(struct cy_top_session *session)
{
	drop_stretch(session);
	bool objects_are_new;
	CY_TRY(cy_replay_sweep(session->input.replay, is_running, &objects_are_new));
	if (objects_are_new)
		cy_annotator_destroy(CY_STEAL(session->annotator));
	return begin_stretch(session);
}
