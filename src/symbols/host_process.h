// A running process's view of the machine, which in a container is not ours: it has another root
// folder, and knows itself by another pid.
#pragma once

#include <sys/types.h>

#include "base/macros.h"

struct cy_process_view {
	int32_t own_pid; // in its innermost PID namespace
	uid_t user;
};

// Its number in /proc, which may be mounted for an outer PID namespace.
int32_t cy_process_number(int32_t pid);
// Equal for processes with the same mounts and root folder; 0 if it has ended or is not ours to
// see.
uint64_t cy_process_root_identity(int32_t pid);
// The same by the name of its folder in /proc.
uint64_t cy_root_identity(const char *process);
// False if the process has ended.
bool cy_process_view(int32_t pid, struct cy_process_view *ret);
// Opens an entry of /proc/PID, or returns -1.
int cy_process_open(int32_t pid, const char *entry, int flags);
// Opens a regular file as a process with that root folder would: no link leads out of it. With
// O_NOFOLLOW for `flags`, the file itself may not be a link. Returns -1, with errno set, if it
// fails.
int cy_open_in_root(int root, const char *path, int flags);
// Whether an open file is another than the one that we see at the path.
bool cy_is_foreign(int fd, const char *path);
