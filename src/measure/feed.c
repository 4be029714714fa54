#include "measure/feed.h"

#include <errno.h>

#include "measure/host_features.h"
#include "measure/sampler.h"
#include "measure/startup.h"
#include "measure/times.h"
#include "measure/watches.h"
#include "perfdata/order.h"

enum {
	BATCH_RECORDS = 1024
};

struct cy_feed {
	struct cy_source source;
	struct cy_header header;
	struct cy_sampler sampler;
	struct cy_watches watches;
	// No record waits for more than one round, so two copies of the rings take turns.
	struct cy_out copies[2];
	size_t rounds;
	bool may_have_lost; // since `lost` was counted
	uint64_t lost;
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

static struct cy_encoder encoder_for(const struct cy_feed *feed, struct cy_out *copy)
{
	return (struct cy_encoder){ copy,
				    cy_attr_trailer_size(&feed->header.events.items[0]->attr) };
}

static struct cy_error *describe_the_present(struct cy_feed *feed, const struct cy_target *target,
					     struct cy_warnings *warnings)
{
	const struct cy_attr *attr = &feed->header.events.items[0]->attr;
	struct cy_encoder encoder = encoder_for(feed, begin_round(feed));
	bool kernel_found;
	CY_TRY(cy_describe_kernel(encoder, &kernel_found));
	if (!kernel_found && !attr->exclude_kernel)
		cy_warn_of_hidden_kernel(warnings);
	CY_TRY(cy_describe_tasks(encoder, target, false));
	return end_round(feed, encoder.out);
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
	CY_TRY(cy_watches_init(&feed->watches, 1, &feed->sampler));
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
	cy_watches_deinit(&feed->watches);
	cy_sampler_deinit(&feed->sampler);
	cy_header_deinit(&feed->header);
	free(feed);
}

struct cy_source *cy_feed_source(struct cy_feed *feed)
{
	return &feed->source;
}

// The kernel tells of a loss only with the next record that fits, which may never come. Readers
// prefer these records to those.
static void count_losses(struct cy_feed *feed, struct cy_out *copy)
{
	uint64_t lost = cy_sampler_lost(&feed->sampler);
	if (lost > feed->lost) {
		cy_encode_lost_samples(encoder_for(feed, copy), lost - feed->lost);
		feed->lost = lost;
	}
	feed->may_have_lost = false;
}

static struct cy_error *empty_rings(struct cy_feed *feed, bool with_losses)
{
	struct cy_out *copy = begin_round(feed);
	CY_FOR_EACH(ring, &feed->sampler.rings) {
		if (!ring->control)
			continue;
		struct cy_ring_span span = cy_ring_peek(ring);
		cy_out_bytes(copy, span.first, span.first_size);
		cy_out_bytes(copy, span.second, span.second_size);
		cy_ring_release(ring, span);
		feed->may_have_lost |= span.first_size + span.second_size > ring->size / 4;
	}
	if (with_losses && feed->may_have_lost)
		count_losses(feed, copy);
	return end_round(feed, copy);
}

struct cy_error *cy_feed_wait(struct cy_feed *feed, int other_fd, uint64_t patience)
{
	if (feed->order.merging) // there are batches to take
		return NULL;
	feed->watches.all.items[0].fd = other_fd;
	CY_TRY(cy_watches_wait(&feed->watches, patience));
	return empty_rings(feed, !patience);
}

bool cy_feed_has_ended(const struct cy_feed *feed)
{
	return !cy_watches_have_events(&feed->watches);
}
