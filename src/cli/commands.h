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
extern const struct cy_command cy_complete_command;
extern const struct cy_command cy_archive_command;
extern const struct cy_command cy_buildid_cache_command;
extern const struct cy_command cy_inject_command;
extern const struct cy_command cy_doctor_command;
extern const struct cy_command cy_version_command;

extern const struct cy_command *const cy_commands[];	    // a null pointer ends it
const struct cy_command *cy_command_find(const char *name); // or null
// What chooses among them. Its name is empty, and its options are those before a command.
extern const struct cy_command cy_program;

// perf's other commands are refused by name, so that nobody goes looking for a typing error.
struct cy_refused_command {
	const char *name;
	const char *advice; // or null
};

extern const struct cy_refused_command cy_refused_commands[]; // a zeroed row ends it

// The program's whole command line, which a recording keeps.
extern struct cy_args cy_command_line;
