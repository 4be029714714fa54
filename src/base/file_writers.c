#include "base/file_writers.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>

#include "base/file.h"

// These refuse any lease that their server has not delegated.
static bool is_remote(int fd)
{
	static const uint32_t cifs = 0xff534d42, smb2 = 0xfe534d42; // older headers lack them
	struct statfs system;
	if (fstatfs(fd, &system) != 0)
		return true;
	uint32_t type = (uint32_t)system.f_type;
	return type == NFS_SUPER_MAGIC || type == cifs || type == smb2;
}

// The kernel refuses a read lease on such a file. A writer who comes while we hold one causes a
// signal, so that is changed to one that is ignored.
bool cy_file_has_writers(const char *path)
{
	CY_AUTO_CLOSE int fd = cy_open_regular(path);
	return fd >= 0 && !is_remote(fd) && fcntl(fd, F_SETSIG, SIGURG) == 0 &&
	       fcntl(fd, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}
