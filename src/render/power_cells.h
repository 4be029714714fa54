// What the views for programs share: names that can be keys, and cells that hold a measurement.
#pragma once

#include "base/out.h"
#include "power/interval.h"

// The column's name, printable, and with "#2" after it if it is taken: an added counter or an idle
// state can have any name. The result lies in `scratch`, an output to memory, until that is next
// used.
const char *cy_power_unique_name(struct cy_out *scratch, const struct cy_power_interval *interval,
				 size_t index);
// The same, but an idle state's columns all have the state's name.
const char *cy_power_unique_label(struct cy_out *scratch, const struct cy_power_interval *interval,
				  size_t index);

// The cell, or null if it holds nothing. A register has no summary, though the table shows zeros.
const struct cy_power_cell *cy_power_measured(const struct cy_power_interval *interval,
					      const struct cy_power_row *row, size_t index);
