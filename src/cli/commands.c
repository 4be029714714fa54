#include "cli/commands.h"

const struct cy_command *const cy_commands[] = {
	&cy_profile_command,	  &cy_top_command,	&cy_record_command,
	&cy_report_command,	  &cy_annotate_command, &cy_script_command,
	&cy_diff_command,	  &cy_export_command,	&cy_pack_command,
	&cy_mem_command,	  &cy_c2c_command,	&cy_evlist_command,
	&cy_buildid_list_command, &cy_stat_command,	&cy_turbostat_command,
	&cy_list_command,	  &cy_plan_command,	&cy_encode_command,
	&cy_decode_command,	  &cy_events_command,	NULL,
};

const char *const cy_refused_commands[] = {
	"archive", "bench",  "buildid-cache", "check",	  "config",    "daemon", "data",
	"ftrace",  "inject", "iostat",	      "kallsyms", "kmem",      "kvm",	 "kwork",
	"lock",	   "probe",  "sched",	      "test",	  "timechart", "trace",	 NULL,
};

struct cy_args cy_command_line;
