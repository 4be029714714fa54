// What a report and a summary say beside their rows: how whole the stacks are, and each thread's
// time on and off the CPU. Each writes nothing if the profile has nothing of the kind.
#pragma once

#include "base/json.h"
#include "profile/profile.h"

// Each line starts with the margin.
void cy_render_stack_account(struct cy_out *out, const struct cy_stack_account *account,
			     const char *margin);
void cy_render_thread_times(struct cy_out *out, const struct cy_thread_times *times,
			    const char *margin);

// The members "stacks" and "threads".
void cy_render_stack_account_json(struct cy_json *json, const struct cy_stack_account *account);
void cy_render_thread_times_json(struct cy_json *json, const struct cy_thread_times *times);
