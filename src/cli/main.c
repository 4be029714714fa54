#include "cli/commands.h"
#include "cli/shortages.h"
#include "cli/version.h"

int main(int argc, char **argv)
{
	cy_explain_shortages();
	cy_command_line = (struct cy_args){ argv, (size_t)argc };
	struct cy_args args = { argv + 1, argc ? (size_t)argc - 1 : 0 };
	return cy_is_called("turbostat") ? cy_turbostat_command.run(args) : cy_program.run(args);
}
