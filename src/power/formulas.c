#include "power/formulas.h"

#include <math.h>

#define FORMULA(name)                                                   \
	struct cy_power_fraction name(const struct cy_power_span *span, \
				      const struct cy_power_counter *counter)

static struct cy_power_fraction fraction(long double over, long double under)
{
	return (struct cy_power_fraction){ over, under };
}

static bool is_level(const struct cy_power_counter *counter)
{
	if (counter->kind == CY_POWER_ADDED)
		return counter->format == CY_POWER_AVERAGE || counter->format == CY_POWER_RAW;
	return cy_power_kinds[counter->kind].is_level;
}

static uint64_t raw_amount(const struct cy_power_counter *counter, uint64_t before, uint64_t after)
{
	if (is_level(counter))
		return counter->is_32_bits ? (uint32_t)after : after;
	// The kernel's idle time may step back a little. What the user adds may do anything.
	bool stepped_back = (int64_t)(after - before) < 0 && counter->kind != CY_POWER_ADDED;
	return stepped_back ? 0 : after - before;
}

static long double amount(const struct cy_power_span *span, const struct cy_power_counter *counter)
{
	if (!counter->source)
		return 0;
	ptrdiff_t at = counter - span->description->counters.items;
	uint64_t raw = counter->scope == CY_POWER_CORE
			       ? raw_amount(counter, span->core_before[at], span->core_after[at])
			       : raw_amount(counter, span->before[at], span->after[at]);
	return counter->offset + counter->scale * (long double)raw;
}

static long double amount_of(const struct cy_power_span *span, enum cy_power_kind kind)
{
	return amount(span, &span->description->counters.items[kind]);
}

static long double base_ticks(const struct cy_power_span *span)
{
	return amount_of(span, CY_POWER_TSC) * span->description->base_per_tsc;
}

// An E-core goes on counting C6 while it is in C7.
static long double c6_ticks(const struct cy_power_span *span)
{
	long double ticks = amount_of(span, CY_POWER_CORE_C6);
	if (span->cpu->is_e_core)
		ticks -= amount_of(span, CY_POWER_CORE_C7);
	return CY_MAX(ticks, 0);
}

FORMULA(cy_formula_amount)
{
	return fraction(amount(span, counter), 1);
}

FORMULA(cy_formula_rate)
{
	return fraction(amount(span, counter), span->seconds);
}

FORMULA(cy_formula_millions)
{
	return fraction(amount(span, counter) / 1e6, span->seconds);
}

FORMULA(cy_formula_time_share)
{
	return fraction(100 * amount(span, counter), span->seconds);
}

FORMULA(cy_formula_tick_share)
{
	return fraction(100 * amount(span, counter), base_ticks(span));
}

// The base frequency is measured, since the nominal one is wrong where the bus runs fast.
FORMULA(cy_formula_busy_mhz)
{
	long double base_mhz = base_ticks(span) / span->seconds / 1e6;
	return fraction(base_mhz * amount(span, counter), amount_of(span, CY_POWER_MPERF));
}

FORMULA(cy_formula_ipc)
{
	return fraction(amount(span, counter), amount_of(span, CY_POWER_APERF));
}

FORMULA(cy_formula_llc_hits)
{
	long double references = amount_of(span, CY_POWER_LLC_REFERENCES);
	long double hits = references - amount(span, counter);
	return fraction(100 * CY_MAX(hits, 0), references);
}

FORMULA(cy_formula_l2_hits)
{
	return fraction(100 * amount(span, counter), amount_of(span, CY_POWER_L2_REFERENCES));
}

// An interval can be shorter than a tick of the scheduler.
FORMULA(cy_formula_os_busy)
{
	long double busy = amount(span, counter);
	long double ticks = busy + amount_of(span, CY_POWER_OS_IDLE);
	return fraction(ticks > 0 ? 100 * busy : NAN, ticks);
}

// What is left of the time when the thread neither ran nor had its core in a deeper state.
FORMULA(cy_formula_derived_c1)
{
	long double left = base_ticks(span) - amount_of(span, CY_POWER_MPERF) -
			   amount_of(span, CY_POWER_CORE_C3) - c6_ticks(span) -
			   amount_of(span, CY_POWER_CORE_C7);
	return fraction(100 * CY_MAX(left, 0), base_ticks(span));
}

FORMULA(cy_formula_c6)
{
	return fraction(100 * c6_ticks(span), base_ticks(span));
}

FORMULA(cy_formula_read_time)
{
	return fraction(span->reading->took_ns, 1e3);
}

FORMULA(cy_formula_time_of_day)
{
	return fraction(span->reading->wall_ns, 1e9);
}

#define PLACE(name, field)                            \
	FORMULA(name)                                 \
	{                                             \
		return fraction(span->cpu->field, 1); \
	}

PLACE(cy_formula_package, package)
PLACE(cy_formula_die, die)
PLACE(cy_formula_l3, l3)
PLACE(cy_formula_node, node)
PLACE(cy_formula_module, module)
PLACE(cy_formula_core, core)
PLACE(cy_formula_cpu, number)
PLACE(cy_formula_apic, apic)
PLACE(cy_formula_x2apic, x2apic)
