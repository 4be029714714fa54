// What the reader of a sampler's rings sleeps on: some descriptors of its own, and after them the
// events whose tasks still run.
#pragma once

#include <poll.h>

#include "measure/sampler.h"

CY_DEFINE_VEC(cy_pollfd_vec, struct pollfd);

struct cy_watches {
	struct cy_pollfd_vec all;
	size_t own; // these are -1 until the reader sets them
};

// Needs cy_watches_deinit() even if it fails.
struct cy_error *cy_watches_init(struct cy_watches *watches, size_t own,
				 const struct cy_sampler *sampler);
void cy_watches_deinit(struct cy_watches *watches);

// Sleeps until one is readable, a signal comes, or so many nanoseconds have passed.
struct cy_error *cy_watches_wait(struct cy_watches *watches, uint64_t patience);

static inline bool cy_watches_have_events(const struct cy_watches *watches)
{
	return watches->all.count > watches->own;
}
