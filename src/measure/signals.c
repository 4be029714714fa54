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
