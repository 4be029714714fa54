#include "base/warnings.h"

#include <stdarg.h>
#include <stdio.h>

void cy_warn(struct cy_warnings *warnings, const char *format, ...)
{
	if (!warnings)
		return;
	char text[2048];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	warnings->say(warnings, text);
}
