#include "symbols/object_heirs.h"

#include "symbols/object_state.h"

struct cy_object_counts cy_objects_count(const struct cy_objects *objects)
{
	struct cy_object_counts counts = { .all = objects->known.count };
	CY_MAP_FOR_EACH(slot, &objects->known)
		counts.loaded += slot->value->symbols != NULL;
	return counts;
}

struct cy_error *cy_objects_create_heirs(struct cy_objects *old, struct cy_objects **ret)
{
	CY_TRY(cy_objects_create(&old->options, ret));
	// The names of the kernel's symbols lie in its lists.
	struct cy_kernel_lists unread = (*ret)->kernel_lists;
	(*ret)->kernel_lists = old->kernel_lists;
	(*ret)->kernel_lists.options = unread.options;
	(*ret)->kernel_lists.kernel = NULL;
	old->kernel_lists = unread;
	return NULL;
}

static void forget_functions(struct cy_listing *listing)
{
	if (listing->functions)
		memset(listing->functions, 0, listing->table.count * sizeof(*listing->functions));
}

struct cy_object *cy_objects_inherit(struct cy_objects *heirs, struct cy_object *old)
{
	struct cy_object *heir = NULL;
	cy_error_destroy(cy_objects_get(heirs, &old->is, &heir));
	// The symbols of these two point into the old set, and are read again.
	bool starts_afresh = old->is.kind == CY_OBJECT_JIT || old->is.kind == CY_OBJECT_KSYMBOL;
	if (!heir || !old->symbols || starts_afresh)
		return heir;
	struct cy_object_symbols *symbols = cy_object_symbols_of(heirs, heir);
	if (!symbols)
		return NULL;
	*symbols = *CY_STEAL(old->symbols);
	cy_object_source_destroy(CY_STEAL(symbols->source));
	forget_functions(&symbols->own);
	forget_functions(&symbols->stubs);
	return heir;
}
