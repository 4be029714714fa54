#include "symbols/host_process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/hash.h"

// The rest of a line such as "Uid:\t0\t0", or nothing.
static struct cy_text field_of(struct cy_text lines, const char *label)
{
	for (struct cy_text line; cy_text_take_line(&lines, &line);)
		if (cy_text_take_prefix(&line, label))
			return line;
	return cy_text_of("");
}

static uint64_t last_number(struct cy_text words, uint64_t otherwise)
{
	uint64_t number = otherwise;
	for (struct cy_text word; cy_text_take_word(&words, &word);)
		if (!cy_text_to_number(word, &number))
			return otherwise;
	return number;
}

int32_t cy_process_number(int32_t pid)
{
	char self[16] = "";
	if (readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	    last_number(cy_text_of(self), 0) == (uint64_t)getpid())
		return pid;
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_AUTO_CLOSE int handle = (int)syscall(SYS_pidfd_open, pid, 0);
	const char *info = cy_read_setting(&arena, "/proc/self/fdinfo/%d", handle);
	return info ? (int32_t)last_number(field_of(cy_text_of(info), "Pid:"), 0) : 0;
}

int cy_process_open(int32_t pid, const char *entry, int flags)
{
	char path[128];
	snprintf(path, sizeof(path), "/proc/%d/%s", cy_process_number(pid), entry);
	return open(path, flags | O_CLOEXEC);
}

uint64_t cy_root_identity(const char *process)
{
	char mounts_path[PATH_MAX], root_path[PATH_MAX];
	snprintf(mounts_path, sizeof(mounts_path), "/proc/%s/ns/mnt", process);
	snprintf(root_path, sizeof(root_path), "/proc/%s/root", process);
	struct stat mounts, root;
	if (stat(mounts_path, &mounts) != 0 || stat(root_path, &root) != 0)
		return 0;
	return cy_hash_mix(cy_hash_mix(cy_hash_integer(mounts.st_ino), root.st_dev), root.st_ino);
}

uint64_t cy_process_root_identity(int32_t pid)
{
	char process[16];
	snprintf(process, sizeof(process), "%d", cy_process_number(pid));
	return cy_root_identity(process);
}

bool cy_process_view(int32_t pid, struct cy_process_view *ret)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *status = cy_read_setting(&arena, "/proc/%d/status", cy_process_number(pid));
	if (!status)
		return false;
	ret->own_pid = (int32_t)last_number(field_of(cy_text_of(status), "NStgid:"), (uint64_t)pid);
	// The last of the four is the one that its files get.
	ret->user = (uid_t)last_number(field_of(cy_text_of(status), "Uid:"), 0);
	return true;
}

int cy_open_in_root(int root, const char *path, int flags)
{
	struct open_how how = { .flags = (unsigned)(O_PATH | O_CLOEXEC | flags),
				.resolve = RESOLVE_IN_ROOT };
	CY_AUTO_CLOSE int found = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	if (found < 0 && (errno == ENOSYS || errno == EPERM)) // before Linux 5.6, or filtered
		found = openat(root, path + strspn(path, "/"), (int)how.flags);
	struct stat status;
	if (found < 0 || fstat(found, &status) != 0)
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = EINVAL;
		return -1;
	}
	char again[32];
	snprintf(again, sizeof(again), "/proc/self/fd/%d", found);
	return cy_open_regular(again);
}

bool cy_is_foreign(int fd, const char *path)
{
	struct stat theirs, ours;
	return fstat(fd, &theirs) == 0 && (stat(path, &ours) != 0 || ours.st_dev != theirs.st_dev ||
					   ours.st_ino != theirs.st_ino);
}
