#include "base/workers.h"

#include <sched.h>
#include <signal.h>

#include "base/text.h"

struct crew {
	struct cy_work *work;
	pthread_mutex_t lock;
	pthread_cond_t turn_passed;
	size_t taken, turn;
	size_t failed_job;
	struct cy_error *failure;
};

struct worker {
	struct crew *crew;
	size_t number;
	pthread_t thread;
};

size_t cy_worker_count(void)
{
	const char *wish = getenv("CYCLOPS_THREADS");
	uint64_t count;
	cpu_set_t allowed;
	if (wish && cy_text_to_number(cy_text_of(wish), &count) && count)
		return CY_MIN(count, (uint64_t)CY_MAX_WORKERS);
	// The call fails where the machine has more CPUs than the set has bits.
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return CY_MAX_WORKERS;
	return (size_t)CY_MIN(CPU_COUNT(&allowed), CY_MAX_WORKERS);
}

bool cy_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all, before;
	sigfillset(&all);
	// If these are blocked, a fault kills without calling the handler.
	sigdelset(&all, SIGBUS);
	sigdelset(&all, SIGSEGV);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	bool started = pthread_create(thread, NULL, run, argument) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

// These two are called with the lock held.
static void note_failure(struct crew *crew, size_t job, struct cy_error *err)
{
	bool is_first = err && (!crew->failure || job < crew->failed_job);
	cy_error_destroy(is_first ? crew->failure : err);
	if (is_first) {
		crew->failure = err;
		crew->failed_job = job;
	}
}

static void deliver_in_turn(struct crew *crew, size_t job, size_t worker)
{
	while (crew->turn != job)
		pthread_cond_wait(&crew->turn_passed, &crew->lock);
	if (!crew->failure || job < crew->failed_job) {
		pthread_mutex_unlock(&crew->lock);
		struct cy_error *err = crew->work->deliver(crew->work, job, worker);
		pthread_mutex_lock(&crew->lock);
		note_failure(crew, job, err);
	}
	crew->turn++;
	pthread_cond_broadcast(&crew->turn_passed);
}

static void *take_jobs(void *argument)
{
	const struct worker *worker = argument;
	struct crew *crew = worker->crew;
	pthread_mutex_lock(&crew->lock);
	while (crew->taken < crew->work->jobs && !crew->failure) {
		size_t job = crew->taken++;
		pthread_mutex_unlock(&crew->lock);
		struct cy_error *err = crew->work->run(crew->work, job, worker->number);
		pthread_mutex_lock(&crew->lock);
		note_failure(crew, job, err);
		if (crew->work->deliver)
			deliver_in_turn(crew, job, worker->number);
	}
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

struct cy_error *cy_work_run(struct cy_work *work)
{
	struct crew crew = { work, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
	struct worker workers[CY_MAX_WORKERS] = { { &crew } };
	size_t wanted = work->jobs > 1 ? CY_MIN(cy_worker_count(), work->jobs) : 1, count = 1;
	for (; count < wanted; count++) {
		workers[count] = (struct worker){ &crew, count };
		if (!cy_thread_start(&workers[count].thread, take_jobs, &workers[count]))
			break;
	}
	take_jobs(workers);
	while (--count)
		pthread_join(workers[count].thread, NULL);
	return crew.failure;
}
