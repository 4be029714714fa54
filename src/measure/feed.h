// A feed is a sampler's rings as a source, with no file between. Its owner alternates: wait, which
// empties the rings once, and then take batches until one is empty. More may follow after that.
#pragma once

#include "measure/sampling.h"
#include "perfdata/source.h"

struct cy_feed;

// Starts sampling. The first batches describe the kernel and the tasks that already run.
struct cy_error *cy_feed_create(const struct cy_sampling *sampling, const struct cy_target *target,
				struct cy_warnings *warnings, struct cy_feed **ret);
void cy_feed_destroy(struct cy_feed *feed);
CY_DEFINE_AUTO(cy_feed);

// It stays the feed's.
struct cy_source *cy_feed_source(struct cy_feed *feed);

// Sleeps until a ring fills, a signal comes, `other_fd` is readable, or so many nanoseconds have
// passed. A record comes out after this wait or the next, once no earlier one can follow.
// With no patience, as before an update, the count of lost samples is brought up to date too.
struct cy_error *cy_feed_wait(struct cy_feed *feed, int other_fd, uint64_t patience);
// Whether all the sampled tasks have ended.
bool cy_feed_has_ended(const struct cy_feed *feed);
