#include "base/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/file.h"

// The alternate screen, without a cursor or wrapping: the window may shrink under a picture.
static const char take_sequence[] = "\033[?1049h\033[?25l\033[?7l";
static const char give_back_sequence[] = "\033[m\033[?7h\033[?25h\033[?1049l";

// These are handed to a thread, which waits until a picture is whole before it acts on them.
static const int deferred_signals[] = { SIGWINCH, SIGCONT, SIGTSTP, SIGINT,  SIGTERM, SIGHUP,
					SIGQUIT,  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGPIPE };
static const int fault_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

static struct {
	int fd, keyboard;
	bool reads_keys;
	cy_screen_painter *paint;
	void *context;
	pthread_mutex_t lock;
	pthread_t listener;
	int heard[2]; // a pipe of signal numbers
	struct sigaction earlier[NSIG];
	struct termios modes;
	atomic_bool taken;
	bool ending;
} screen = { .lock = PTHREAD_MUTEX_INITIALIZER };

bool cy_is_in_background(int terminal)
{
	pid_t foreground = tcgetpgrp(terminal);
	return foreground > 0 && foreground != getpgrp();
}

static void take(void)
{
	tcgetattr(screen.keyboard, &screen.modes);
	struct termios silent = screen.modes;
	silent.c_lflag &= ~(tcflag_t)ECHO;
	silent.c_lflag |= NOFLSH; // or Ctrl-C could cut an escape sequence in two
	if (screen.reads_keys) {
		silent.c_lflag &= ~(tcflag_t)(ICANON | IEXTEN);
		silent.c_cc[VINTR] = _POSIX_VDISABLE;
		silent.c_cc[VMIN] = 1;
		silent.c_cc[VTIME] = 0;
	}
	screen.taken = true;
	tcsetattr(screen.keyboard, TCSANOW, &silent);
	cy_write_all(screen.fd, take_sequence, sizeof(take_sequence) - 1);
}

static void give_back(void)
{
	if (!atomic_exchange(&screen.taken, false))
		return;
	cy_write_all(screen.fd, give_back_sequence, sizeof(give_back_sequence) - 1);
	// What was typed unseen must not reach the shell.
	tcflush(screen.keyboard, TCIFLUSH);
	tcsetattr(screen.keyboard, TCSANOW, &screen.modes);
}

void cy_screen_size(int *width, int *height)
{
	struct winsize window;
	if (ioctl(screen.fd, TIOCGWINSZ, &window) != 0 || !window.ws_col || !window.ws_row)
		window = (struct winsize){ .ws_col = 80, .ws_row = 24 };
	*width = window.ws_col;
	*height = window.ws_row;
}

static struct cy_error *draw(void)
{
	if (screen.ending)
		return NULL;
	if (cy_is_in_background(screen.fd)) {
		// A shell tells only a stopped job that it is in the foreground again.
		if (screen.reads_keys)
			kill(getpid(), SIGTTOU);
		return NULL;
	}
	if (!screen.taken)
		take();

	int width, height;
	cy_screen_size(&width, &height);
	CY_SCOPED(cy_out) picture;
	cy_out_init_memory(&picture);
	screen.paint(screen.context, &picture, width, height);
	CY_TRY(cy_out_flush(&picture));

	// Clearing each line just before it is written, and not the screen, avoids a flicker.
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, screen.fd);
	const char *line = cy_out_contents(&picture).start;
	for (int row = 1; row <= height; row++) {
		size_t length = strcspn(line, "\n");
		cy_out_printf(&out, "\033[%dH\033[K", row);
		cy_out_bytes(&out, line, length);
		line += length + (line[length] != '\0');
	}
	return cy_out_flush(&out);
}

static void pass_on(int number)
{
	sigaction(number, &screen.earlier[number], NULL);
	kill(getpid(), number);
}

static void act_on(int number)
{
	if (number == SIGWINCH || number == SIGCONT) {
		cy_error_destroy(draw()); // the next cy_screen_unlock() will meet the same error
		return;
	}
	give_back();
	if (number == SIGTSTP) {
		raise(SIGSTOP);
	} else {
		screen.ending = true;
		pass_on(number);
	}
}

static void *listen_for_signals(void *unused)
{
	for (uint8_t number; cy_read_all(screen.heard[0], &number, 1) == 1;) {
		pthread_mutex_lock(&screen.lock);
		act_on(number);
		pthread_mutex_unlock(&screen.lock);
	}
	return NULL;
}

static void defer(int number)
{
	int saved = errno;
	cy_write_all(screen.heard[1], &(uint8_t){ (uint8_t)number }, 1);
	errno = saved;
}

static void end_for_fault(int number)
{
	give_back();
	sigaction(number, &screen.earlier[number], NULL);
	raise(number);
}

static void catch_signals(const int *numbers, size_t count, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };
	for (size_t i = 0; i < count; i++) {
		struct sigaction *earlier = &screen.earlier[numbers[i]];
		if (sigaction(numbers[i], NULL, earlier) == 0 && earlier->sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	}
}

static void release_signals(const int *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sigaction(numbers[i], &screen.earlier[numbers[i]], NULL);
}

// The listener blocks every signal, so that those it passes on interrupt the thread that waits.
static int start_listener(void)
{
	if (pipe2(screen.heard, O_CLOEXEC) != 0)
		return errno;
	fcntl(screen.heard[1], F_SETFL, O_NONBLOCK);
	sigset_t all, usual;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	int errnum = pthread_create(&screen.listener, NULL, listen_for_signals, NULL);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	if (errnum) {
		close(screen.heard[0]);
		close(screen.heard[1]);
	}
	return errnum;
}

struct cy_error *cy_screen_open(int fd, cy_screen_painter *paint, void *context)
{
	return cy_screen_open_with_keys(fd, -1, paint, context);
}

struct cy_error *cy_screen_open_with_keys(int fd, int keys, cy_screen_painter *paint, void *context)
{
	screen.fd = fd;
	screen.reads_keys = keys >= 0;
	screen.keyboard = screen.reads_keys ? keys : fd;
	screen.paint = paint;
	screen.context = context;
	screen.ending = false;
	int errnum = start_listener();
	if (errnum)
		return cy_error_system(errnum, "cannot follow the terminal's size");
	catch_signals(deferred_signals, CY_COUNT(deferred_signals), defer);
	catch_signals(fault_signals, CY_COUNT(fault_signals), end_for_fault);

	cy_screen_lock();
	struct cy_error *err = cy_screen_unlock();
	if (err)
		cy_screen_close();
	return err;
}

void cy_screen_close(void)
{
	pthread_mutex_lock(&screen.lock);
	screen.ending = true;
	give_back();
	pthread_mutex_unlock(&screen.lock);

	release_signals(deferred_signals, CY_COUNT(deferred_signals));
	release_signals(fault_signals, CY_COUNT(fault_signals));
	close(screen.heard[1]);
	pthread_join(screen.listener, NULL);
	close(screen.heard[0]);
}

void cy_screen_lock(void)
{
	pthread_mutex_lock(&screen.lock);
}

struct cy_error *cy_screen_unlock(void)
{
	struct cy_error *err = draw();
	pthread_mutex_unlock(&screen.lock);
	return err;
}
