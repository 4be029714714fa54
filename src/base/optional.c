#include "base/optional.h"

#include <dlfcn.h>

void *cy_optional_load(const char *library)
{
#ifdef CY_STATIC
	return NULL;
#else
	return dlopen(library, RTLD_NOW | RTLD_LOCAL);
#endif
}

struct cy_error *cy_optional_missing(const char *feature, const char *library, const char *package)
{
	if (CY_IS_STATIC)
		return cy_error_advise(
			cy_error_new("this cyclops is static, so it cannot load %s for %s", library,
				     feature),
			"use one that is installed from the package or from source");
	return cy_error_advise(cy_error_new("%s needs %s", feature, library), "install %s",
			       package);
}
