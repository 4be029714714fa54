#include "base/relay.h"

#include <sched.h>
#include <signal.h>

bool cy_threads_help(void)
{
	cpu_set_t allowed;
	// The call fails where the machine has more CPUs than the set has bits.
	return sched_getaffinity(0, sizeof(allowed), &allowed) != 0 || CPU_COUNT(&allowed) > 1;
}

bool cy_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all, before;
	sigfillset(&all);
	sigdelset(&all, SIGBUS); // if it is blocked, a fault kills without calling the handler
	pthread_sigmask(SIG_SETMASK, &all, &before);
	bool started = pthread_create(thread, NULL, run, argument) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

bool cy_relay_start(struct cy_relay *relay, unsigned slots, void *(*run)(void *), void *argument)
{
	*relay = (struct cy_relay){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.slots = slots,
	};
	return cy_threads_help() && cy_thread_start(&relay->thread, run, argument);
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
