// What stands around stat's text table: the title, the times, and the reasons for missing counts.
#pragma once

#include "base/out.h"
#include "measure/reasons.h"
#include "measure/times.h"

struct cy_stat_times {
	struct cy_spread elapsed;
	bool repeated;
	struct cy_double_vec runs;   // to be listed one by one; usually empty
	const struct cy_times *used; // by the workload, or null
};

// The command's words end with a null. They are the subject only if the request names no other.
void cy_render_stat_title(struct cy_out *out, const struct cy_target_request *request,
			  char *const *command, uint64_t runs);
void cy_render_stat_times(struct cy_out *out, const struct cy_stat_times *times);
void cy_render_stat_reasons(struct cy_out *out, const struct cy_reasons *reasons);
