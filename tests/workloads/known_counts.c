// Does COUNT times each of: fault in a page, call `called`, store to `stored`, and getppid().
//
//   known_counts COUNT              does it once
//   known_counts COUNT family       in itself, in a thread and in a child
//   known_counts COUNT CONTROL ACK  three times, with counting on for the second alone
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long stored;
static long count;

static __attribute__((noinline)) void called(void)
{
	getppid();
}

static void *work(void *unused)
{
	long page = sysconf(_SC_PAGESIZE);
	size_t size = (size_t)(count * page);
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		abort();
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++) {
		pages[i * page] = 1;
		stored = i;
		called();
	}
	return NULL;
}

static void work_as_family(void)
{
	if (fork() == 0) {
		work(NULL);
		_exit(0);
	}
	pthread_t thread;
	if (pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL))
		abort();
	wait(NULL);
}

static void tell(int control, int ack, const char *command)
{
	char answer[16];
	if (write(control, command, strlen(command)) < 0 || read(ack, answer, sizeof(answer)) <= 0)
		abort();
}

// The first round also faults in the code and stack that the second needs.
static void work_under_control(int control, int ack)
{
	work(NULL);
	tell(control, ack, "disable\n");
	tell(control, ack, "enable\n");
	work(NULL);
	tell(control, ack, "disable\n");
}

int main(int argc, char **argv)
{
	count = strtol(argv[1], NULL, 10);
	if (argc == 3)
		work_as_family();
	if (argc == 4)
		work_under_control(open(argv[2], O_WRONLY), open(argv[3], O_RDONLY));
	work(NULL);
	return 0;
}
