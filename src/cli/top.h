// What the parts of `top` share: top.c has the options, top_session.c turns samples into a profile
// of the recent past, and top_views.c shows that again and again.
#pragma once

#include "cli/record.h"
#include "cli/report.h"
#include "measure/feed.h"
#include "profile/annotator.h"
#include "profile/counting.h"
#include "profile/decay.h"

struct cy_top_settings {
	struct cy_record_settings record;
	struct cy_report_settings report;
	double delay; // seconds
	uint64_t entries, iterations;
	bool zero, stdio, addresses;
};

struct cy_top_session {
	struct cy_event_context context;
	struct cy_event_list events;
	struct cy_target target;
	struct cy_feed *feed;
	struct cy_input input; // its source is the feed's
	struct cy_report_plan plan;
	char subject[96]; // what is sampled, in words

	struct cy_visitor visitor;	// for the profiler and the annotator
	struct cy_annotator *annotator; // lasts as long as the replay's objects
	struct cy_profile *stretch;	// the samples since the last update
	struct cy_profiler *profiler;
	uint64_t stretch_start;

	struct cy_decay decay;
	char status[192]; // of the last update
};

// The session is zeroed, and needs cy_top_session_deinit() even if this fails.
struct cy_error *cy_top_session_init(struct cy_top_session *session,
				     const struct cy_top_settings *settings,
				     struct cy_warnings *warnings);
void cy_top_session_deinit(struct cy_top_session *session);
// Counts samples for a moment: no later than `due`, by cy_now(), nor once `other_fd` is readable.
struct cy_error *cy_top_session_follow(struct cy_top_session *session, int other_fd, uint64_t due);
// Replaces `decay.recent`. With `zero`, it has nothing from before the last update.
struct cy_error *cy_top_session_update(struct cy_top_session *session, bool zero);
// Throws away the samples since the last update, and leaves `decay.recent` as it is.
struct cy_error *cy_top_session_skip(struct cy_top_session *session);

struct cy_error *cy_top_run(const struct cy_top_settings *settings);
