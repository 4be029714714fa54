#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"

bool cy_draft_open(struct cy_draft *draft)
{
	int folder_length = (int)(cy_base_name(draft->target) - draft->target);
	if (snprintf(draft->temporary, PATH_MAX, "%.*s.cyclops-XXXXXX", folder_length,
		     draft->target) < PATH_MAX)
		draft->fd = mkostemp(draft->temporary, O_CLOEXEC);
	else
		errno = ENAMETOOLONG;
	if (draft->fd < 0)
		draft->temporary[0] = '\0';
	return draft->fd >= 0;
}

bool cy_draft_publish(struct cy_draft *draft)
{
	if (close(cy_steal_fd(&draft->fd)) != 0 || rename(draft->temporary, draft->target) != 0)
		return false;
	draft->temporary[0] = '\0';
	return true;
}

void cy_draft_deinit(struct cy_draft *draft)
{
	cy_close_at(&draft->fd);
	if (draft->temporary[0])
		unlink(draft->temporary);
}
