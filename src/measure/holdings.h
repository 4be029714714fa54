// A container's files vanish with it, so the recorder holds them open from when it hears of them
// until they can be copied to the cache. The same goes for a JIT's map or dump that a reader could
// not find, or could not know to trust, once its process has ended. Holding is a best effort: what
// cannot be opened, or would take too many descriptors, is let go.
#pragma once

#include "measure/census.h"

struct cy_holdings;

struct cy_error *cy_holdings_create(struct cy_holdings **ret);
void cy_holdings_destroy(struct cy_holdings *holdings);

// Takes note of a map of code. `binary` is what it maps.
struct cy_error *cy_holdings_note(struct cy_holdings *holdings, const struct cy_mmap_record *map,
				  const struct cy_binary *binary);
// Looks for the JIT files that containers had not yet written.
void cy_holdings_look_again(struct cy_holdings *holdings);
bool cy_holdings_saw_containers(const struct cy_holdings *holdings);

// Gives the binaries that are held their `held_at` and their ids, and appends the JIT files.
struct cy_error *cy_holdings_list(struct cy_holdings *holdings, struct cy_binary_vec *binaries);
