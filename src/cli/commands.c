#include "cli/commands.h"

const struct cy_command *const cy_commands[] = {
	&cy_profile_command,	   &cy_top_command,	 &cy_record_command,
	&cy_report_command,	   &cy_annotate_command, &cy_script_command,
	&cy_diff_command,	   &cy_export_command,	 &cy_pack_command,
	&cy_mem_command,	   &cy_c2c_command,	 &cy_evlist_command,
	&cy_buildid_list_command,  &cy_stat_command,	 &cy_turbostat_command,
	&cy_list_command,	   &cy_plan_command,	 &cy_encode_command,
	&cy_decode_command,	   &cy_events_command,	 &cy_archive_command,
	&cy_buildid_cache_command, &cy_inject_command,	 &cy_doctor_command,
	&cy_complete_command,	   &cy_version_command,	 NULL,
};

const struct cy_refused_command cy_refused_commands[] = {
	{ "bench" },
	{ "check", "'cyclops version --build-options' lists the features" },
	{ "config", "no file of settings is read" },
	{ "daemon", "'cyclops record --switch-output' records without end" },
	{ "data", "'cyclops export' converts a recording" },
	{ "ftrace" },
	{ "iostat" },
	{ "kallsyms" },
	{ "kmem" },
	{ "kvm" },
	{ "kwork" },
	{ "lock", "'cyclops record --off-cpu' shows where threads wait" },
	{ "probe", "a probe that tracefs already has is recorded like any tracepoint" },
	{ "sched", "'cyclops record --off-cpu' shows where threads wait" },
	{ "test", "'cyclops doctor' tries what this machine can measure" },
	{ "timechart" },
	{ "trace", "'cyclops record -e raw_syscalls:sys_enter' records system calls" },
	{ 0 },
};

struct cy_args cy_command_line;

const struct cy_command *cy_command_find(const char *name)
{
	for (size_t i = 0; cy_commands[i]; i++)
		if (strcmp(name, cy_commands[i]->name) == 0)
			return cy_commands[i];
	return NULL;
}

const char *cy_verb_find(const struct cy_command *command, const char *word)
{
	for (const char *const *verb = command->verbs; word && verb && *verb; verb++)
		if (strlen(word) >= 3 && cy_starts_with(*verb, word))
			return *verb;
	return "";
}

const struct cy_command *cy_subcommand_find(const struct cy_command *command, const char *word)
{
	const char *verb = cy_verb_find(command, word);
	for (const struct cy_command *const *each = command->subcommands; each && *each; each++)
		if (strcmp(strchr((*each)->name, ' ') + 1, verb) == 0)
			return *each;
	return NULL;
}
