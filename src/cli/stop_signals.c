#include "cli/stop_signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

static struct {
	int fd;
	bool has_workload;
	volatile sig_atomic_t heard, told;
} stop = { .fd = -1 };

// Ctrl-C reaches a workload too, whose ending is then counted like the rest of its life. A handler
// is used, and no mask, so that each workload starts with its signals as they should be.
static void hear_signal(int number, siginfo_t *info, void *unused)
{
	stop.heard = true;
	if (stop.has_workload && info->si_code == SI_KERNEL)
		return;
	if (stop.told && number == SIGINT) // a workload that will not end must not hold the user
		_exit(128 + number);
	stop.told = true;
	eventfd_write(stop.fd, 1);
}

bool cy_hangup_stops(void)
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
	if (cy_hangup_stops())
		sigaction(SIGHUP, &action, NULL);
	return NULL;
}

bool cy_stop_was_asked(void)
{
	return stop.heard;
}
