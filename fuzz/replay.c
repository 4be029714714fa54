// Runs a target on files, with no fuzzing engine. For each it prints how many things were
// understood, and the error if there was one.
#include <err.h>
#include <stdio.h>

#include "base/file.h"
#include "fuzz.h"

static void replay(fuzz_target *target, const char *path)
{
	CY_SCOPED(cy_file) file = { 0 };
	CY_AUTO(cy_error) *unread = cy_file_init(&file, path);
	if (unread)
		errx(2, "%s", unread->message);
	// A sanitizer knows where an allocation ends, but not where a mapped file does.
	CY_AUTO_FREE char *copy = malloc(CY_MAX(file.size, 1));
	if (!copy)
		err(2, "cannot read %s", path);
	memcpy(copy, file.bytes ?: "", file.size);
	size_t found = 0;
	CY_AUTO(cy_error) *outcome = target((struct cy_text){ copy, file.size }, &found);
	const char *message = outcome ? outcome->message : "";
	printf("%zu %.*s\n", found, (int)strcspn(message, "\n"), message);
}

int main(int count, char **arguments)
{
	if (count < 3)
		errx(2, "give a target, and the absolute paths of its inputs");
	fuzz_target *target = fuzz_start(arguments[1]);
	for (int i = 2; i < count; i++)
		replay(target, arguments[i]);
	return 0;
}
