#include "measure/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "measure/allowances.h"
#include "measure/signals.h"

enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128
};

// The caller's handlers would swallow a signal that was meant for the command.
static void drop_handlers(void)
{
	struct sigaction action;
	for (int number = 1; number < SIGRTMIN; number++)
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
		    action.sa_handler != SIG_DFL)
			signal(number, SIG_DFL);
}

// A successful exec closes the gate; a failed one sends its errno back through it.
__attribute__((noreturn)) static void run_when_told(int gate, char *const *argv, int output,
						    const sigset_t *mask)
{
	drop_handlers();
	cy_restore_file_limit();
	char go;
	if (cy_read_all(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	sigprocmask(SIG_SETMASK, mask, NULL);
	dup2(output, STDOUT_FILENO);
	execvp(argv[0], argv);
	int errnum = errno;
	cy_write_all(gate, &errnum, sizeof(errnum));
	_exit(errnum == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static int watch_for_exit(int pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);
	if (fd >= 0)
		return fd;
	// Before Linux 5.3 there is only the signal.
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

struct cy_error *cy_workload_init(struct cy_workload *workload, char *const *argv, int output)
{
	*workload = CY_NO_WORKLOAD;
	workload->name = argv[0];
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return cy_error_system(errno, "cannot start %s", argv[0]);
	workload->gate = ends[0];
	CY_AUTO_CLOSE int far_end = ends[1];
	sigset_t mask = cy_block_stop_signals();
	int pid = fork(), errnum = errno;
	if (pid == 0) {
		close(workload->gate);
		run_when_told(far_end, argv, output, &mask);
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (pid < 0)
		return cy_error_system(errnum, "cannot start %s", argv[0]);
	workload->pid = pid;
	signal(SIGCHLD, SIG_DFL); // if it were ignored, the kernel would throw the status away
	workload->exit_fd = watch_for_exit(pid);
	return workload->exit_fd < 0 ? cy_error_system(errno, "cannot watch %s", argv[0]) : NULL;
}

static void collect_status(struct cy_workload *workload, int flags)
{
	int status = 0;
	if (!workload->pid ||
	    TEMP_FAILURE_RETRY(wait4(workload->pid, &status, flags, &workload->usage)) == 0)
		return;
	workload->pid = 0;
	workload->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	workload->status =
		workload->signal ? STATUS_SIGNALLED + workload->signal : WEXITSTATUS(status);
}

struct cy_error *cy_workload_start(struct cy_workload *workload)
{
	CY_AUTO_CLOSE int gate = cy_steal_fd(&workload->gate);
	if (send(gate, "", 1, MSG_NOSIGNAL) != 1)
		return cy_error_new("%s was stopped before it could start", workload->name);
	int errnum;
	if (cy_read_all(gate, &errnum, sizeof(errnum)) != sizeof(errnum))
		return NULL;
	collect_status(workload, 0);
	if (errnum == ENOENT && !strchr(workload->name, '/'))
		return cy_error_new("cannot run %s: no such command in PATH", workload->name);
	return cy_error_system(errnum, "cannot run %s", workload->name);
}

bool cy_workload_has_ended(struct cy_workload *workload)
{
	// SIGCHLD also comes when it is merely stopped. A pidfd has nothing to read.
	struct signalfd_siginfo heard;
	cy_read_all(workload->exit_fd, &heard, sizeof(heard));
	collect_status(workload, WNOHANG);
	return !workload->pid;
}

void cy_workload_wait(struct cy_workload *workload)
{
	collect_status(workload, 0);
}

void cy_workload_end(struct cy_workload *workload)
{
	if (!workload->pid)
		return;
	kill(workload->pid, workload->gate < 0 ? SIGTERM : SIGKILL);
	kill(workload->pid, SIGCONT);
	collect_status(workload, 0);
}

void cy_workload_deinit(struct cy_workload *workload)
{
	cy_workload_end(workload);
	cy_close_at(&workload->gate);
	cy_close_at(&workload->exit_fd);
	*workload = CY_NO_WORKLOAD;
}
