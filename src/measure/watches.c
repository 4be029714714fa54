#include "measure/watches.h"

#include <errno.h>

#include "measure/times.h"

struct cy_error *cy_watches_init(struct cy_watches *watches, size_t own,
				 const struct cy_sampler *sampler)
{
	*watches = (struct cy_watches){ .own = own };
	for (size_t i = 0; i < own; i++)
		CY_TRY_ALLOC(cy_pollfd_vec_push(&watches->all, (struct pollfd){ -1, POLLIN }));
	CY_FOR_EACH(at, &sampler->counters.items[sampler->tracker].descriptors)
		CY_TRY_ALLOC(cy_pollfd_vec_push(&watches->all, (struct pollfd){ at->fd, POLLIN }));
	return NULL;
}

void cy_watches_deinit(struct cy_watches *watches)
{
	cy_pollfd_vec_deinit(&watches->all);
}

struct cy_error *cy_watches_wait(struct cy_watches *watches, uint64_t patience)
{
	struct cy_pollfd_vec *all = &watches->all;
	struct timespec timeout = cy_timespec_of(patience);
	if (ppoll(all->items, all->count, &timeout, NULL) < 0 && errno != EINTR)
		return cy_error_system(errno, "cannot wait for samples");
	// An event hangs up when its thread and all that inherited it have ended. Its ring goes on,
	// and wakes the other events that share it.
	for (size_t i = all->count; i-- > watches->own;)
		if (all->items[i].revents & (POLLHUP | POLLERR))
			all->items[i] = all->items[--all->count];
	return NULL;
}
