// What libFuzzer calls. FUZZ_TARGET names the target, and paths in its flags must be absolute.
#include "fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static fuzz_target *target;

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature.
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
	target = fuzz_start(getenv("FUZZ_TARGET") ?: "");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	size_t found = 0;
	cy_error_destroy(target((struct cy_text){ (const char *)bytes, size }, &found));
	return 0;
}
