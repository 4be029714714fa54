// Objects are never freed one by one. To be rid of some, make a new set that inherits the others,
// and destroy the old one. Files stay open and symbols stay read; functions get new ids.
#pragma once

#include "symbols/object.h"

struct cy_object_counts {
	size_t all, loaded;
};

struct cy_object_counts cy_objects_count(const struct cy_objects *objects);

// From here on, the old set is good only for being inherited from and destroyed.
struct cy_error *cy_objects_create_heirs(struct cy_objects *old, struct cy_objects **ret);
// The same old object always gives the same heir. Null if memory runs out.
struct cy_object *cy_objects_inherit(struct cy_objects *heirs, struct cy_object *old);
