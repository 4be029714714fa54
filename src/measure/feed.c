#include "measure/feed.h"

#include <errno.h>
#include <poll.h>

#include "measure/host_features.h"
#include "measure/sampler.h"
#include "measure/startup.h"
#include "perfdata/order.h"

enum {
	BATCH_RECORDS = 1024,
	NS_PER_SECOND = 1000000000,
};

CY_DEFINE_VEC(poll_vec, struct pollfd);

struct cy_feed {
	struct cy_source source;
	struct cy_header header;
	struct cy_sampler sampler;
	struct poll_vec
		watches; // the owner's descriptor, and then the events that have not hung up
	// No record waits for more than one round, so two copies of the rings take turns.
	struct cy_out copies[2];
	size_t rounds;
	struct cy_order order;
	const void *batch[BATCH_RECORDS];
};

static struct cy_error *next_batch(struct cy_source *source, struct cy_batch *ret)
{
	struct cy_feed *feed = CY_CONTAINER_OF(source, struct cy_feed, source);
	*ret = (struct cy_batch){ .items = feed->batch };
	if (feed->order.merging)
		ret->count = cy_order_take(&feed->order, feed->batch, BATCH_RECORDS);
	return NULL;
}

static struct cy_out *begin_round(struct cy_feed *feed)
{
	struct cy_out *copy = &feed->copies[feed->rounds++ % 2];
	cy_out_deinit(copy);
	cy_out_init_memory(copy);
	return copy;
}

// Every ring was emptied once since the round before, so nothing from before that can follow.
static struct cy_error *end_round(struct cy_feed *feed, struct cy_out *copy)
{
	CY_TRY_ALLOC(!copy->errnum);
	uint64_t safe_time = feed->order.newest;
	struct cy_text records = cy_out_contents(copy);
	for (size_t at = 0; at < records.length;) {
		struct cy_record record = cy_record_at(records.start + at, false);
		const struct cy_event *event = cy_header_event_of(&feed->header, &record);
		uint64_t time = event ? cy_record_field(&record, event->time_place) : 0;
		CY_TRY_ALLOC(cy_order_add(&feed->order, time, records.start + at));
		at += record.size;
	}
	cy_order_release(&feed->order, safe_time);
	return NULL;
}

static struct cy_error *describe_the_present(struct cy_feed *feed, const struct cy_target *target,
					     struct cy_warnings *warnings)
{
	const struct cy_attr *attr = &feed->header.events.items[0]->attr;
	struct cy_encoder encoder = { begin_round(feed), cy_attr_trailer_size(attr) };
	bool kernel_found;
	CY_TRY(cy_describe_kernel(encoder, &kernel_found));
	if (!kernel_found && !attr->exclude_kernel)
		cy_warn_of_hidden_kernel(warnings);
	CY_TRY(cy_describe_tasks(encoder, target, false));
	return end_round(feed, encoder.out);
}

static struct cy_error *watch_events(struct cy_feed *feed)
{
	const struct cy_counter *tracker = &feed->sampler.counters.items[feed->sampler.tracker];
	CY_TRY_ALLOC(poll_vec_push(&feed->watches, (struct pollfd){ -1, POLLIN }));
	CY_FOR_EACH(descriptor, &tracker->descriptors)
		CY_TRY_ALLOC(
			poll_vec_push(&feed->watches, (struct pollfd){ descriptor->fd, POLLIN }));
	return NULL;
}

struct cy_error *cy_feed_create(const struct cy_sampling *sampling, const struct cy_target *target,
				struct cy_warnings *warnings, struct cy_feed **ret)
{
	CY_FOR_EACH(event, &sampling->events)
		if (event->pmu && cy_pmu_is_spe(event->pmu))
			return cy_error_usage("an SPE trace can be recorded, but not shown live");
	CY_AUTO(cy_feed) *feed = calloc(1, sizeof(*feed));
	CY_TRY_ALLOC(feed);
	feed->source = (struct cy_source){ .header = &feed->header, .next = next_batch };
	cy_out_init_memory(&feed->copies[0]);
	cy_out_init_memory(&feed->copies[1]);
	CY_TRY(cy_add_host_features(&feed->header, (char *[]){ program_invocation_name, NULL }));
	CY_TRY(cy_sampler_init(&feed->sampler, sampling, target, warnings));
	CY_TRY(cy_sampler_describe(&feed->sampler, &feed->header));
	CY_TRY(watch_events(feed));
	// Before /proc is read, so that whatever changes meanwhile is in one or the other.
	cy_sampler_switch(&feed->sampler, true);
	CY_TRY(describe_the_present(feed, target, warnings));
	*ret = CY_STEAL(feed);
	return NULL;
}

void cy_feed_destroy(struct cy_feed *feed)
{
	if (!feed)
		return;
	cy_order_deinit(&feed->order);
	cy_out_deinit(&feed->copies[0]);
	cy_out_deinit(&feed->copies[1]);
	poll_vec_deinit(&feed->watches);
	cy_sampler_deinit(&feed->sampler);
	cy_header_deinit(&feed->header);
	free(feed);
}

struct cy_source *cy_feed_source(struct cy_feed *feed)
{
	return &feed->source;
}

static struct cy_error *empty_rings(struct cy_feed *feed)
{
	struct cy_out *copy = begin_round(feed);
	CY_FOR_EACH(ring, &feed->sampler.rings) {
		if (!ring->control)
			continue;
		struct cy_ring_span span = cy_ring_peek(ring);
		cy_out_bytes(copy, span.first, span.first_size);
		cy_out_bytes(copy, span.second, span.second_size);
		cy_ring_release(ring, span);
	}
	return end_round(feed, copy);
}

struct cy_error *cy_feed_wait(struct cy_feed *feed, int other_fd, uint64_t patience)
{
	if (feed->order.merging) // there are batches to take
		return NULL;
	struct poll_vec *watches = &feed->watches;
	struct timespec timeout = { (time_t)(patience / NS_PER_SECOND),
				    (long)(patience % NS_PER_SECOND) };
	watches->items[0].fd = other_fd;
	if (ppoll(watches->items, watches->count, &timeout, NULL) < 0 && errno != EINTR)
		return cy_error_system(errno, "cannot wait for samples");
	for (size_t i = watches->count; --i;)
		if (watches->items[i].revents & (POLLHUP | POLLERR))
			watches->items[i] = watches->items[--watches->count];
	return empty_rings(feed);
}

bool cy_feed_has_ended(const struct cy_feed *feed)
{
	return feed->watches.count == 1;
}
