// Many tasks, which fault a known number of times.
//
//   crowd threads N FAULTS    in each round, each of N threads faults so many times
//   crowd processes N FAULTS  in each round, N processes are born, fault, and end
//   crowd relay N FAULTS      in each round, a thread faults and starts its heir, N times over;
//                             the main thread has ended long before
//
// A round is played for each byte of input, and answered with a line. One more comes first, so
// that the faults of starting up are over when the first line is printed.
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STACK_SIZE = 128 << 10,
	PAGES_AT = 0x70000000, // where tests look for the faults
};

static long tasks, faults;
static size_t page_size;
static char *pages;
static pthread_barrier_t barrier;
static pthread_attr_t attr;

static void fault(char *page)
{
	for (long i = 0; i < faults; i++) {
		*(volatile char *)page = 1;
		madvise(page, page_size, MADV_DONTNEED);
	}
}

static bool another_round(void)
{
	char byte;
	return write(STDOUT_FILENO, "\n", 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1;
}

static void start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	if (pthread_create(&thread, &attr, run, argument) != 0)
		_exit(1);
}

static void *play_rounds(void *page)
{
	for (;;) {
		pthread_barrier_wait(&barrier);
		fault(page);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static void run_threads(void)
{
	pthread_barrier_init(&barrier, NULL, (unsigned)tasks + 1);
	for (long i = 0; i < tasks; i++)
		start_thread(play_rounds, pages + (size_t)i * page_size);
	do {
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
	} while (another_round());
}

static void run_processes(void)
{
	do {
		for (long i = 0; i < tasks; i++) {
			if (fork() == 0) {
				fault(pages);
				_exit(0);
			}
			if (wait(NULL) < 0)
				_exit(1);
		}
	} while (another_round());
}

static void *run_leg(void *unused)
{
	static long legs;
	fault(pages);
	if (++legs % tasks == 0 && !another_round())
		_exit(0);
	start_thread(run_leg, NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	tasks = strtol(argv[2], NULL, 10);
	faults = strtol(argv[3], NULL, 10);
	page_size = (size_t)getpagesize();
	size_t size = (size_t)tasks * page_size;
	pages = mmap((void *)PAGES_AT, size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (pages == MAP_FAILED)
		return 1;
	madvise(pages, size, MADV_NOHUGEPAGE);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
	if (strcmp(argv[1], "relay") == 0) {
		start_thread(run_leg, NULL);
		pthread_exit(NULL);
	}
	(strcmp(argv[1], "threads") == 0 ? run_threads : run_processes)();
	_exit(0);
}
