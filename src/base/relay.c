#include "base/relay.h"

bool cy_relay_start(struct cy_relay *relay, unsigned slots, void *(*run)(void *), void *argument)
{
	*relay = (struct cy_relay){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.slots = slots,
	};
	return cy_worker_count() > 1 && cy_thread_start(&relay->thread, run, argument);
}

void cy_relay_close(struct cy_relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->closed = true;
	pthread_mutex_unlock(&relay->lock);
	pthread_cond_broadcast(&relay->changed);
}

void cy_relay_stop(struct cy_relay *relay)
{
	cy_relay_close(relay);
	pthread_join(relay->thread, NULL);
}

int cy_relay_claim(struct cy_relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	while (!relay->closed && relay->published - relay->released == relay->slots)
		pthread_cond_wait(&relay->changed, &relay->lock);
	int slot = relay->closed ? -1 : (int)(relay->published % relay->slots);
	pthread_mutex_unlock(&relay->lock);
	return slot;
}

int cy_relay_take(struct cy_relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	while (!relay->closed && relay->published == relay->released)
		pthread_cond_wait(&relay->changed, &relay->lock);
	int slot = relay->published == relay->released ? -1 : (int)(relay->released % relay->slots);
	pthread_mutex_unlock(&relay->lock);
	return slot;
}

static void advance(struct cy_relay *relay, uint64_t *counter)
{
	pthread_mutex_lock(&relay->lock);
	++*counter;
	pthread_mutex_unlock(&relay->lock);
	pthread_cond_signal(&relay->changed);
}

void cy_relay_publish(struct cy_relay *relay)
{
	advance(relay, &relay->published);
}

void cy_relay_release(struct cy_relay *relay)
{
	advance(relay, &relay->released);
}
