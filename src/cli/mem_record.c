#include "cli/mem_record.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/record.h"
#include "machine/access.h"

struct settings {
	struct cy_record_settings record; // first, so that record's options apply as they are
	struct cy_memory_request memory;
	bool list;
};

#define SETS(field) CY_SETS(struct settings, field)

static struct cy_error *add_tags(void *settings, const char *value)
{
	struct settings *own = settings;
	if (cy_text_is_nocase(cy_text_of(value), "list"))
		own->list = true;
	else
		CY_TRY_ALLOC(cy_string_vec_push(&own->memory.tags, value));
	return NULL;
}

struct cy_error *cy_mem_parse_type(const char *value, unsigned *ret)
{
	unsigned operations = 0;
	for (struct cy_text rest = cy_text_of(value), word; cy_text_take_item(&rest, ',', &word);) {
		if (cy_text_is_nocase(word, "load"))
			operations |= CY_LOADS;
		else if (cy_text_is_nocase(word, "store"))
			operations |= CY_STORES;
		else
			return cy_error_usage("'%.*s' is neither load nor store",
					      CY_TEXT_ARGS(word));
	}
	*ret = operations;
	return NULL;
}

static struct cy_error *set_operations(void *settings, const char *value)
{
	return cy_mem_parse_type(value, &((struct settings *)settings)->memory.operations);
}

static struct cy_error *set_latency(void *settings, const char *value)
{
	struct cy_memory_request *memory = &((struct settings *)settings)->memory;
	memory->has_latency = true;
	if (!cy_text_to_number(cy_text_of(value), &memory->latency))
		return cy_error_usage("'%s' is not a number of cycles", value);
	return NULL;
}

// The two commands have the same options, under the letters that perf gave each.
#define ACCESS_OPTIONS(type, latency, user, kernel)                                              \
	{ 'e', "event", "TAG,...", "the memory events; 'list' shows this machine's",             \
	  CY_CALLS(add_tags) },                                                                  \
		{ type, "type", "load,store", "the accesses to sample (both)",                   \
		  CY_CALLS(set_operations) },                                                    \
		{ latency, "ldlat", "CYCLES", "leave out faster loads (30; on AMD, 0)",          \
		  CY_CALLS(set_latency) },                                                       \
		{ 'f', "force", NULL, "no effect: an earlier recording is always moved aside",   \
		  CY_ACCEPTED },                                                                 \
		{ user, NULL, NULL, "the same as --all-user", SETS(record.sampling.all_user) },  \
	{                                                                                        \
		kernel, NULL, NULL, "the same as --all-kernel", SETS(record.sampling.all_kernel) \
	}

static const struct cy_option mem_options[] = {
	ACCESS_OPTIONS('t', 0, 'U', 'K'),
	{ 'p', NULL, NULL, "the same as --phys-data", SETS(record.sampling.physical_addresses) },
	{ 0 },
};

static const struct cy_option c2c_options[] = { ACCESS_OPTIONS(0, 'l', 'u', 'k'), { 0 } };

static const struct cy_option mem_target_options[] = { CY_RECORD_TARGET_OPTIONS(0, 0, 0), { 0 } };
static const struct cy_option c2c_target_options[] = { CY_RECORD_TARGET_OPTIONS('p', 't', 0),
						       { 0 } };

#define GROUPS(own, target)                                                                        \
	(const struct cy_option_group[])                                                           \
	{                                                                                          \
		{ "Which accesses", own }, { "What to sample", target },                           \
			{ "How to sample", cy_record_rate_options },                               \
			{ "What a sample holds", cy_record_content_options },                      \
			CY_RECORD_FILE_GROUP, { "What to write", cy_record_output_options }, { 0 } \
	}

const struct cy_command cy_mem_record_command = {
	.name = "mem record",
	.summary = "sample loads and stores",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Samples loads and stores, with their addresses, their latencies and the level that\n"
		"served them, for 'mem report'. It takes Intel's PEBS, AMD's IBS or Arm's SPE.",
	.examples = "cyclops mem record -- ./program\n"
		    "cyclops mem record -t load --ldlat 100 --pid 1234 -- sleep 10\n"
		    "cyclops mem record -e list\n",
	.groups = GROUPS(mem_options, mem_target_options),
	.takes_words = true,
};

const struct cy_command cy_c2c_record_command = {
	.name = "c2c record",
	.summary = "sample loads and stores, to find contended cache lines",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Samples loads and stores, with their physical addresses and CPUs, for 'c2c report'.\n"
		"It takes Intel's PEBS, AMD's IBS or Arm's SPE.",
	.examples = "cyclops c2c record -- ./program\n"
		    "cyclops c2c record -a -u --ldlat 50 -- sleep 10\n",
	.groups = GROUPS(c2c_options, c2c_target_options),
	.takes_words = true,
};

static struct cy_error *parse(const struct cy_mem_record_request *request, struct cy_args *args,
			      struct settings *settings)
{
	settings->record.sampling = (struct cy_sampling){
		.data_addresses = true,
		.physical_addresses = request->phys_data,
		.data_page_sizes = request->data_page_size,
		.cpus = request->for_c2c,
		.all_user = request->all_user,
		.all_kernel = request->all_kernel,
	};
	settings->record.target.cpus = request->cpus;
	if (request->type)
		CY_TRY(set_operations(settings, request->type));
	if (request->events)
		CY_TRY(add_tags(settings, request->events));
	if (request->latency)
		CY_TRY(set_latency(settings, request->latency));
	CY_TRY(cy_options_parse(request->for_c2c ? &cy_c2c_record_command : &cy_mem_record_command,
				args, settings));
	// As in perf, options that follow "--" are those of `record`.
	return cy_options_parse(&cy_record_command, args, &settings->record);
}

static struct cy_error *list_events(const struct cy_memory_request *memory)
{
	CY_SCOPED(cy_event_context) context = { .warnings = &cy_stderr_warnings };
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	return cy_list_memory_events(&out, &context, memory) ?: cy_out_flush(&out);
}

static int record(struct settings *settings, bool for_c2c, struct cy_args command)
{
	struct cy_access access = cy_access_of_this_process();
	settings->memory.physical_hidden = !cy_access_sees_the_kernel(&access);
	if (settings->list)
		return cy_exit_status(list_events(&settings->memory));
	if (for_c2c && !settings->memory.physical_hidden)
		settings->record.sampling.physical_addresses = true;
	else if (for_c2c && !settings->record.quiet)
		cy_warn(&cy_stderr_warnings, "lines will have no nodes: physical addresses need "
					     "root, or kernel.perf_event_paranoid at 1 or less");
	settings->record.memory = &settings->memory;
	bool recorded;
	return cy_record_run(&settings->record, command, &recorded);
}

struct cy_error *cy_expect_accesses(const struct cy_header *header, const char *command)
{
	CY_FOR_EACH(event, &header->events)
		if ((*event)->attr.sample_type & PERF_SAMPLE_DATA_SRC)
			return NULL;
	return cy_error_advise(cy_error_new("the recording has no memory accesses"),
			       "'cyclops %s record -- PROGRAM' samples them", command);
}

int cy_mem_record_run(const struct cy_mem_record_request *request, struct cy_args args)
{
	struct settings settings = { 0 };
	int status = cy_exit_status(parse(request, &args, &settings))
			     ?: record(&settings, request->for_c2c, args);
	cy_string_vec_deinit(&settings.record.events);
	cy_string_vec_deinit(&settings.memory.tags);
	return status;
}
