#include "measure/live.h"

#include "measure/live_queue.h"
#include "replay/rewrite.h"

struct cy_live {
	struct cy_header header; // with the kernel's attrs
	struct cy_live_queue queue;
	struct cy_rewriter *rewriter;
	struct cy_rewrite_sink sink;
	bool running;

	pthread_mutex_t lock;	  // of the rest
	struct cy_out outputs[2]; // the thread fills one while the recorder writes the other
	unsigned filling;
	struct cy_error *failure;
};

static struct cy_error *keep(struct cy_rewrite_sink *sink, const struct cy_record *record)
{
	struct cy_live *live = CY_CONTAINER_OF(sink, struct cy_live, sink);
	pthread_mutex_lock(&live->lock);
	cy_out_bytes(&live->outputs[live->filling], cy_record_bytes(record), record->size);
	pthread_mutex_unlock(&live->lock);
	return NULL;
}

static void *unwind(void *argument)
{
	struct cy_live *live = argument;
	struct cy_error *err = cy_rewriter_run(live->rewriter, &live->sink);
	pthread_mutex_lock(&live->lock);
	live->failure = err ? cy_error_wrap(err, "cannot unwind stacks") : NULL;
	pthread_mutex_unlock(&live->lock);
	cy_relay_close(&live->queue.relay);
	return NULL;
}

struct cy_error *cy_live_create(struct cy_header *header, struct cy_warnings *warnings,
				struct cy_live **ret)
{
	CY_AUTO(cy_live) *live = calloc(1, sizeof(*live));
	CY_TRY_ALLOC(live);
	live->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	live->sink.keep = keep;
	cy_out_init_memory(&live->outputs[0]);
	cy_out_init_memory(&live->outputs[1]);
	cy_live_queue_init(&live->queue, &live->header);
	CY_TRY(cy_header_copy(&live->header, header));
	CY_FOR_EACH(event, &header->events)
		cy_rewrite_attr(&(*event)->attr);

	struct cy_replay_options options = { .symbols = { .nameless = true,
							  .warnings = warnings } };
	CY_TRY(cy_rewriter_create(&live->queue.source, &options, &live->rewriter));
	// The thread is wanted even on one CPU, so that the rings are emptied in time.
	struct cy_relay *relay = &live->queue.relay;
	live->running = cy_relay_start(relay, CY_LIVE_BLOCKS, unwind, live) ||
			cy_thread_start(&relay->thread, unwind, live);
	if (!live->running)
		return cy_error_advise(cy_error_new("cannot start a thread to unwind stacks"),
				       "--call-graph dwarf and fp need none");
	*ret = CY_STEAL(live);
	return NULL;
}

static void stop(struct cy_live *live)
{
	if (live->running)
		cy_relay_stop(&live->queue.relay);
	live->running = false;
}

void cy_live_destroy(struct cy_live *live)
{
	if (!live)
		return;
	stop(live);
	cy_rewriter_destroy(live->rewriter);
	cy_live_queue_deinit(&live->queue);
	cy_header_deinit(&live->header);
	cy_out_deinit(&live->outputs[0]);
	cy_out_deinit(&live->outputs[1]);
	cy_error_destroy(live->failure);
	free(live);
}

struct cy_error *cy_live_add(struct cy_live *live, const struct cy_record *record)
{
	return cy_live_queue_add(&live->queue, record);
}

struct cy_error *cy_live_end_round(struct cy_live *live)
{
	return cy_live_queue_end_round(&live->queue);
}

struct cy_error *cy_live_finish(struct cy_live *live)
{
	cy_live_queue_flush(&live->queue);
	stop(live);
	return CY_STEAL(live->failure);
}

struct cy_error *cy_live_take(struct cy_live *live, struct cy_text *ret)
{
	pthread_mutex_lock(&live->lock);
	struct cy_out *ready = &live->outputs[live->filling];
	live->filling ^= 1;
	cy_out_clear(&live->outputs[live->filling]);
	struct cy_error *failure = CY_STEAL(live->failure);
	pthread_mutex_unlock(&live->lock);
	*ret = cy_out_contents(ready);
	CY_TRY(failure);
	CY_TRY_ALLOC(!ready->errnum);
	return NULL;
}
