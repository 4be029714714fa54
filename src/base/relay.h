// A relay hands work from one thread to another through a small ring of slots, in order. It holds
// only the slots' numbers: their contents are the caller's, and belong to one side at a time.
//
//	producer: while ((slot = cy_relay_claim(r)) >= 0) { fill(slot); cy_relay_publish(r); }
//	consumer: while ((slot = cy_relay_take(r)) >= 0) { use(slot); cy_relay_release(r); }
//
// One side runs in the relay's own thread. Either may close it: the producer then gets no more
// slots, and the consumer only those already published.
#pragma once

#include "base/workers.h"

struct cy_relay {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	unsigned slots;
	uint64_t published;
	uint64_t released;
	bool closed;
};

// False if a second thread is of no use or cannot be had; the caller then does both sides' work.
bool cy_relay_start(struct cy_relay *relay, unsigned slots, void *(*run)(void *), void *argument);
// Closes the relay and waits for its thread.
void cy_relay_stop(struct cy_relay *relay);
void cy_relay_close(struct cy_relay *relay);

int cy_relay_claim(struct cy_relay *relay);
void cy_relay_publish(struct cy_relay *relay);
int cy_relay_take(struct cy_relay *relay);
void cy_relay_release(struct cy_relay *relay);
