#include "cli/stop_signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

static struct {
	int fd;
	bool has_workload, patient;
	volatile sig_atomic_t heard; // the number of the last
	volatile sig_atomic_t told;  // whether `fd` was made readable
} stop = { .fd = -1 };

static int counter_fd;

// Ctrl-C reaches a workload too, whose ending is then counted like the rest of its life. A handler
// is used, and no mask, so that each workload starts with its signals as they should be.
static void hear_signal(int number, siginfo_t *info, void *unused)
{
	stop.heard = number;
	if (stop.has_workload && info->si_code == SI_KERNEL)
		return;
	// A workload that will not end must not hold the user.
	if (stop.told && number == SIGINT && !stop.patient)
		_exit(128 + number);
	stop.told = true;
	eventfd_write(stop.fd, 1);
}

// False under nohup, whose wish is respected.
static bool hangup_stops(void)
{
	struct sigaction hangup;
	return sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN;
}

struct cy_error *cy_catch_stop_signals(bool has_workload, int *ret)
{
	stop.has_workload = has_workload;
	*ret = stop.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (stop.fd < 0)
		return cy_error_system(errno, "cannot catch signals");
	struct sigaction action = { .sa_sigaction = hear_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (hangup_stops())
		sigaction(SIGHUP, &action, NULL);
	return NULL;
}

struct cy_error *cy_hold_stop_signals(int *ret)
{
	stop.patient = true;
	return cy_catch_stop_signals(false, ret);
}

void cy_release_stop_signals(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	if (hangup_stops())
		signal(SIGHUP, SIG_DFL);
}

void cy_obey_stop_signal(void)
{
	cy_release_stop_signals();
	raise(stop.heard);
}

bool cy_stop_was_asked(void)
{
	return stop.heard;
}

static void count_signal(int unused)
{
	eventfd_write(counter_fd, 1);
}

struct cy_error *cy_count_signal(int number, int *ret)
{
	*ret = counter_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (*ret < 0)
		return cy_error_system(errno, "cannot catch signals");
	sigaction(number, &(struct sigaction){ .sa_handler = count_signal, .sa_flags = SA_RESTART },
		  NULL);
	return NULL;
}
