// What a report and a summary say beside their rows: the totals, how whole the stacks are, and each
// thread's time on and off the CPU. What the profile has nothing of is left out.
#pragma once

#include "base/json.h"
#include "profile/report.h"

// The comments above all of a report's tables, and above one.
void cy_render_report_preamble(struct cy_out *out, const struct cy_profile *profile);
void cy_render_table_totals(struct cy_out *out, const struct cy_report *report,
			    const struct cy_table *table);

// Each line starts with the margin.
void cy_render_stack_account(struct cy_out *out, const struct cy_stack_account *account,
			     const char *margin);
void cy_render_thread_times(struct cy_out *out, const struct cy_thread_times *times,
			    const char *margin);

// The members "stacks" and "threads".
void cy_render_stack_account_json(struct cy_json *json, const struct cy_stack_account *account);
void cy_render_thread_times_json(struct cy_json *json, const struct cy_thread_times *times);
