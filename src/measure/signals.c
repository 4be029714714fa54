#include "measure/signals.h"

#include "base/macros.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

sigset_t cy_block_stop_signals(void)
{
	sigset_t signals, before;
	sigemptyset(&signals);
	for (size_t i = 0; i < CY_COUNT(stop_signals); i++)
		sigaddset(&signals, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &before);
	return before;
}

bool cy_stop_signal_is_due(const sigset_t *mask)
{
	sigset_t pending;
	sigpending(&pending);
	for (size_t i = 0; i < CY_COUNT(stop_signals); i++) {
		int number = stop_signals[i];
		struct sigaction action;
		if (sigismember(&pending, number) && !sigismember(mask, number) &&
		    sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
			return true;
	}
	return false;
}
