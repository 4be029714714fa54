// The commands. Each is defined in the file of its name, and listed in commands.c.
#pragma once

#include "cli/options.h"

extern const struct cy_command cy_profile_command;
extern const struct cy_command cy_top_command;
extern const struct cy_command cy_record_command;
extern const struct cy_command cy_report_command;
extern const struct cy_command cy_annotate_command;
extern const struct cy_command cy_script_command;
extern const struct cy_command cy_diff_command;
extern const struct cy_command cy_export_command;
extern const struct cy_command cy_pack_command;
extern const struct cy_command cy_mem_command;
extern const struct cy_command cy_turbostat_command;
extern const struct cy_command cy_c2c_command;
extern const struct cy_command cy_evlist_command;
extern const struct cy_command cy_buildid_list_command;
extern const struct cy_command cy_encode_command;
extern const struct cy_command cy_decode_command;
extern const struct cy_command cy_list_command;
extern const struct cy_command cy_events_command;
extern const struct cy_command cy_plan_command;
extern const struct cy_command cy_stat_command;

// A null pointer ends each. The second has perf's other commands, which are refused by name so that
// nobody goes looking for a typing error.
extern const struct cy_command *const cy_commands[];
extern const char *const cy_refused_commands[];

// The program's whole command line, which a recording keeps.
extern struct cy_args cy_command_line;
