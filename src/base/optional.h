// Optional libraries are loaded on first use, so that the absence of one costs only its feature.
// A static program loads none: they would bring a second C library into it.
#pragma once

#include "base/error.h"

#ifdef CY_STATIC
#define CY_IS_STATIC true
#else
#define CY_IS_STATIC false
#endif

// A handle for dlsym, or null. The library stays for the life of the process.
void *cy_optional_load(const char *library);

// The error for a feature whose library did not load. `package` is what to install.
CY_MUST_USE struct cy_error *cy_optional_missing(const char *feature, const char *library,
						 const char *package);
