#include "base/duration.h"

#include "base/text.h"

struct cy_error *cy_parse_duration(const char *text, uint64_t *ret)
{
	static const struct unit {
		const char *name;
		uint64_t nanoseconds;
	} units[] = {
		{ "ns", 1 },	     { "us", 1000 },	   { "ms", 1000000 },
		{ "s", 1000000000 }, { "m", 60000000000 }, { "h", 3600000000000 },
	};
	struct cy_text rest = cy_text_of(text);
	uint64_t count = 0;
	cy_text_take_decimal(&rest, &count);
	for (const struct unit *unit = units; count && unit < units + CY_COUNT(units); unit++)
		if (cy_text_is(cy_text_trim(rest), unit->name) &&
		    !__builtin_mul_overflow(count, unit->nanoseconds, ret))
			return NULL;
	return cy_error_usage("'%s' is not a time such as 100ms (h, m, s, ms, us or ns)", text);
}
