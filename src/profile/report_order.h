// Which of a report's rows are shown, in which order, and which of those get a graph.
#pragma once

#include "profile/report.h"

// The rows must have all their shares.
struct cy_error *cy_report_arrange(struct cy_report *report);
