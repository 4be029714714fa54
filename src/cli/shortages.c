#include "cli/shortages.h"

#include <errno.h>
#include <signal.h>

#include "base/file.h"
#include "cli/messages.h"

// Unlike SIG_IGN, a handler is not inherited through exec.
static void let_write_fail(int number)
{
}

static void end_if_out_of_memory(int number)
{
	static const char message[] = "cyclops: out of memory, which led to a crash\n";
	if (errno == ENOMEM) {
		cy_write_all(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(CY_EXIT_FAILED);
	}
	signal(number, SIG_DFL);
	raise(number);
}

// What the caller ignores stays ignored, and a sanitizer keeps its handlers.
static void catch_if_default(int number, void (*handler)(int))
{
	struct sigaction action;
	if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
		signal(number, handler);
}

void cy_explain_shortages(void)
{
	catch_if_default(SIGXFSZ, let_write_fail);
	catch_if_default(SIGSEGV, end_if_out_of_memory);
	catch_if_default(SIGABRT, end_if_out_of_memory);
}
