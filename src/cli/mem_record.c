#include "cli/mem_record.h"

#include "cli/commands.h"

int cy_mem_record_run(const struct cy_mem_record_request *request, struct cy_args args)
{
	(void)request;
	return cy_record_command.run(args);
}
