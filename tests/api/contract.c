// What the headers promise and the examples do not show. The argument is a recording; without
// one, it checks what needs the right to count.
#include <assert.h>
#include <cyclops/counters.h>
#include <cyclops/events.h>
#include <cyclops/power.h>
#include <cyclops/recording.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

static void is_refused(struct cyclops_error *error, const char *words)
{
	assert(error && cyclops_error_get_kind(error) == CYCLOPS_ERROR_USAGE);
	assert(strstr(cyclops_error_get_message(error), words));
	cyclops_error_destroy(error);
}

static void options_may_be_of_another_release(void)
{
	struct {
		struct cyclops_events_options known;
		uint64_t later;
	} options = { { 0, "no such processor" }, 1 };
	struct cyclops_events *events;
	is_refused(cyclops_events_create("cs", &options.known, &events), "sizeof");
	options.known.size = sizeof(options);
	is_refused(cyclops_events_create("cs", &options.known, &events), "does not know");
	options.known.size = sizeof(size_t);
	assert(!cyclops_events_create("cs", &options.known, &events));
	cyclops_events_destroy(events);

	struct cyclops_counters *counters;
	struct cyclops_counters_options flags = { sizeof(flags), 2 };
	is_refused(cyclops_counters_create("cs", &flags, &counters), "flags 0x2");
}

static void a_read_gives_what_is_new(void)
{
	struct cyclops_counters *counters;
	assert(!cyclops_counters_create("duration_time", NULL, &counters));
	cyclops_counters_start(counters);
	cyclops_counters_stop(counters);
	cyclops_counters_read(counters);
	assert(cyclops_counters_get(counters, 0)->value > 0);
	cyclops_counters_read(counters);
	assert(cyclops_counters_get(counters, 0)->value == 0);
	cyclops_counters_destroy(counters);
}

static void *work_20_ms(void *unused)
{
	struct timespec used = { 0 };
	while (!used.tv_sec && used.tv_nsec < 20000000)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return NULL;
}

static double milliseconds_with_a_worker(uint64_t flags)
{
	struct cyclops_counters *counters;
	struct cyclops_counters_options options = { sizeof(options), flags };
	assert(!cyclops_counters_create("task-clock:u", &options, &counters));
	cyclops_counters_start(counters);
	pthread_t worker;
	int failed = pthread_create(&worker, NULL, work_20_ms, NULL) || pthread_join(worker, NULL);
	assert(!failed);
	cyclops_counters_read(counters);
	double value = cyclops_counters_get(counters, 0)->value;
	cyclops_counters_destroy(counters);
	return value;
}

static void other_threads_count_only_for_the_process(void)
{
	double thread = milliseconds_with_a_worker(0);
	double process = milliseconds_with_a_worker(CYCLOPS_COUNTERS_PROCESS);
	assert(thread < 18 && process > 18);
}

static bool stop(void *visits, const struct cyclops_sample *sample)
{
	++*(int *)visits;
	return false;
}

static void reading_can_be_stopped(const char *path)
{
	struct cyclops_recording *recording;
	int visits = 0;
	assert(!cyclops_recording_create(path, NULL, &recording));
	assert(!cyclops_recording_read(recording, stop, &visits));
	assert(visits == 1);
	is_refused(cyclops_recording_read(recording, stop, &visits), "only once");
	cyclops_recording_destroy(recording);
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		other_threads_count_only_for_the_process();
		return 0;
	}
	options_may_be_of_another_release();
	a_read_gives_what_is_new();
	reading_can_be_stopped(argv[1]);
	struct cyclops_power *power;
	struct cyclops_power_options options = { sizeof(options), "PkgWhat" };
	is_refused(cyclops_power_create(&options, &power), "no column 'PkgWhat'");
	return 0;
}
