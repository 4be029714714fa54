// `mem record` and `c2c record`: `record`, with the events that sample this machine's loads and
// stores.
#pragma once

#include "cli/options.h"
#include "perfdata/header.h"

// What `mem` was told before the word `record`. Zeroed, these are the defaults.
struct cy_mem_record_request {
	bool for_c2c;	     // also physical addresses and CPUs
	const char *type;    // -t: load, store or load,store
	const char *events;  // -e: tags such as ldlat-loads, or list
	const char *latency; // --ldlat
	const char *cpus;    // -C
	bool phys_data;	     // -p
	bool data_page_size;
	bool all_user;	 // -U
	bool all_kernel; // -K
};

// Reads the value of -t as a set of CY_LOADS and CY_STORES.
struct cy_error *cy_mem_parse_type(const char *value, unsigned *ret);

// Fails for a recording without data sources, and advises `command`'s record.
struct cy_error *cy_expect_accesses(const struct cy_header *header, const char *command);

// Takes the words after `record`, and returns the exit status.
int cy_mem_record_run(const struct cy_mem_record_request *request, struct cy_args args);

extern const struct cy_command cy_mem_record_command;
extern const struct cy_command cy_c2c_record_command;
