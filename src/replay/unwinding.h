// What a replay keeps for the sake of stacks: the rules that it has found, and the tally.
#pragma once

struct cy_unwinding;

void cy_unwinding_destroy(struct cy_unwinding *unwinding);
