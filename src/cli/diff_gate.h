// Whether a difference can be trusted, and whether it passes --fail-above.
#pragma once

#include "profile/difference.h"

// Says what makes the comparison doubtful, and answers whether anything does.
bool cy_diff_say_doubts(const struct cy_difference *difference, bool quietly);
// Names each row that grew significantly and by more than so many points, and answers whether any
// did.
bool cy_diff_say_regressions(const struct cy_difference *difference, double points);
