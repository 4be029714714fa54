// The packets of Arm's Statistical Profiling Extension, as text.
#pragma once

#include "abi/record.h"
#include "base/out.h"

// Whether an AUXTRACE_INFO record announces that the recording's traces are SPE.
bool cy_spe_is_announced(const struct cy_record *info);
// The packets that follow an AUXTRACE record, a line for each, as `report -D` shows them.
void cy_spe_write_packets(struct cy_out *out, const struct cy_record *auxtrace);
