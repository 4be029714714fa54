#include "schedule/constraints.h"

// The bits of an x86 config that filter what an event counts.
#define EDGE CY_BIT(18)
#define ANY_THREAD CY_BIT(21)
#define INVERT CY_BIT(23)
#define CMASK(n) ((uint64_t)(n) << 24)
#define IN_TX CY_BIT(32)
#define IN_TX_CP CY_BIT(33)
#define THRESHOLDS (EDGE | INVERT | CMASK(0xff))

enum {
	NHM = 1 << CY_UARCH_NEHALEM,
	WSM = 1 << CY_UARCH_WESTMERE,
	SNB = 1 << CY_UARCH_SANDY_BRIDGE,
	IVB = 1 << CY_UARCH_IVY_BRIDGE,
	HSW = 1 << CY_UARCH_HASWELL,
	BDW = 1 << CY_UARCH_BROADWELL,
	SKL = 1 << CY_UARCH_SKYLAKE,
	KNL = 1 << CY_UARCH_KNIGHTS_LANDING,
	ICX = 1 << CY_UARCH_ICE_LAKE,
	GLC = 1 << CY_UARCH_GOLDEN_COVE,
	RWC = 1 << CY_UARCH_REDWOOD_COVE,
	GRT = 1 << CY_UARCH_GRACEMONT,
	OTHER_INTEL = 1 << CY_UARCH_INTEL,
	SPR = GLC | RWC,
	BEFORE_ICX = NHM | WSM | SNB | IVB | HSW | BDW | SKL | KNL,
	INTEL = BEFORE_ICX | ICX | SPR | GRT | OTHER_INTEL,
};

// What a row asks of an event's filters.
enum filters {
	WHATEVER,
	UNFILTERED, // none but `any`, which is all that a fixed counter can do
	PLAIN,	    // none at all
	ALWAYS,	    // fewer than 16 in a cycle: the way to count cycles with a retirement event
};

// Events are written in hex, with blanks between them: "d1/08" is event 0xd1 with umask 0x08, "d1"
// has any umask, "d0-d3" is a range, and "a3&08" has that bit in its umask.
struct selector {
	unsigned uarchs;
	const char *events;
	enum filters filters;
};

// In each table the first row that matches decides, and a zeroed row is the last.
struct constraint {
	struct selector when;
	cy_counters counters;
};

#define GP(first, last) CY_GENERAL_RANGE(first, last)
#define ANY_GP CY_ALL_GENERAL

// clang-format off
static const struct constraint counting[] = {
	{ { INTEL, "c0/00", UNFILTERED }, CY_FIXED(0) | ANY_GP },
	{ { INTEL, "3c/00", UNFILTERED }, CY_FIXED(1) | ANY_GP },
	{ { INTEL, "00/03", UNFILTERED }, CY_FIXED(2) },
	{ { INTEL & ~BEFORE_ICX, "00/01", UNFILTERED }, CY_FIXED(0) },
	{ { INTEL & ~BEFORE_ICX, "00/02", UNFILTERED }, CY_FIXED(1) },
	{ { ICX | SPR | OTHER_INTEL, "00/04", UNFILTERED }, CY_FIXED(3) },
	{ { ICX, "c0/01", UNFILTERED }, CY_FIXED(0) | ANY_GP },
	{ { SPR | GRT, "3c/01", UNFILTERED }, CY_FIXED(2) | ANY_GP },

	{ { NHM, "40-43 48 4e 51 63" }, GP(0, 1) },
	{ { WSM, "51 63" }, GP(0, 1) },
	{ { WSM, "60 b3" }, GP(0, 0) },
	{ { SNB | IVB | HSW | SKL, "c0/01" }, GP(1, 1) },
	{ { SNB, "48 a3/02 a3/06" }, GP(2, 2) },
	{ { IVB | HSW, "48/01 a3/08 a3/0c" }, GP(2, 2) },
	{ { BDW, "48/01 a3&08" }, GP(2, 2) },
	{ { SNB | HSW, "cd" }, GP(3, 3) },
	{ { SNB, "a3/04 a3/05 d0-d3" }, GP(0, 3) },
	{ { IVB, "79/02 9c/01 a3/02 a3/04 a3/05 a3/06 d0-d3" }, GP(0, 3) },
	{ { HSW, "a3/04 d0-d3" }, GP(0, 3) },
	{ { BDW, "cd d0-d2" }, GP(0, 3) },
	{ { SKL, "c6 cd d0-d2" }, GP(0, 3) },
	{ { ICX, "a3/04 a3/10 a3/14" }, GP(0, 7) },
	{ { ICX, "03-0a 1f-28 32 48-56 60-8b a3 a8-b0 b7-bd d0-e6 ef-f4" }, GP(0, 3) },
	{ { SPR, "2e 3c" }, GP(0, 7) },
	{ { SPR, "a4/04 a4/08 cd/02 ce" }, GP(0, 0) },
	{ { SPR, "cd/01" }, GP(1, 7) },
	{ { SPR, "01-8f a3/01 a3/02 a3/05 a3/06 a3/08 a3/0c d0-df" }, GP(0, 3) },

	{ { INTEL, "00-ff" }, ANY_GP },
	{ { 0 } },
};

// Before Ice Lake only these can be precise. From then on, others go where they would if they
// were not.
static const struct constraint precise[] = {
	{ { NHM | WSM, "0b/10 0c/01 0f c0 c4 c5/02 c7 c8/20 cb f7", PLAIN }, GP(0, 3) },
	{ { NHM | WSM, "c2" }, GP(0, 3) },
	{ { WSM, "c5", PLAIN }, GP(0, 3) },
	{ { SNB | IVB | HSW | BDW | SKL, "c0/01", PLAIN }, GP(1, 1) },
	{ { SNB | IVB, "cd/01 cd/02", PLAIN }, GP(3, 3) },
	{ { SNB | IVB, "d0-d3" }, GP(0, 3) },
	{ { SNB | IVB | HSW | BDW | SKL, "00-ff", PLAIN }, GP(0, 3) },
	{ { KNL, "00-ff", PLAIN }, GP(0, 0) },
	{ { NHM | WSM | SKL, "c0/00", ALWAYS }, GP(0, 3) },
	{ { KNL, "c0/00", ALWAYS }, GP(0, 0) },
	{ { SNB | IVB | HSW | BDW, "c2/01", ALWAYS }, GP(0, 3) },
	{ { IVB | HSW | BDW | SKL, "c0/01", ALWAYS }, GP(1, 1) },
	{ { SPR, "c0", PLAIN }, GP(1, 7) },
	{ { GRT, "d0/05", PLAIN }, GP(0, 1) },
	{ { 0 } },
};

// With ppp these rows come first.
static const struct constraint most_precise[] = {
	{ { ICX | SPR, "c0/00", UNFILTERED }, CY_FIXED(0) },
	{ { GRT, "c0/00", UNFILTERED }, CY_FIXED(0) | GP(0, 0) },
	{ { GRT, "00-ff" }, GP(0, 0) },
	{ { 0 } },
};

// The offcore registers are in the table of models, since they differ within a design.
static const struct extra_register {
	struct selector when;
	enum cy_register which;
	uint64_t valid;
} extra_registers[] = {
	{ { NHM | WSM, "0b/10" }, CY_REGISTER_LATENCY, 0xffff },
	{ { SNB | IVB | HSW | BDW | SKL | ICX | SPR, "cd/01" }, CY_REGISTER_LATENCY, 0xffff },
	{ { GRT, "d0/05" }, CY_REGISTER_LATENCY, 0xffff },
	{ { SKL | ICX, "c6/01" }, CY_REGISTER_FRONTEND, 0x7fff17 },
	{ { GLC, "c6/01" }, CY_REGISTER_FRONTEND, 0x7fff1f },
	{ { RWC, "c6/03" }, CY_REGISTER_FRONTEND, 0x7fff1f },
	{ { RWC, "c6/02" }, CY_REGISTER_FRONTEND, 0x9 },
	{ { SPR, "ad/40" }, CY_REGISTER_FRONTEND, 0x7 },
	{ { SPR, "c2/04" }, CY_REGISTER_FRONTEND, 0x8 },
	{ { 0 } },
};

// The SMT erratum.
static const struct selector
	leaking = { SNB | IVB | HSW, "d0-d3" },
	leaking_if_precise_on_haswell = { HSW, "d0/11 d0/12 d0/21 d0/41 d0/42 d0/81 d0/82 d1-d3" };
// clang-format on

static bool lists_event(const char *events, uint64_t config)
{
	uint64_t event = cy_bits(config, 0, 8), umask = cy_bits(config, 8, 8), first, second;
	struct cy_text rest = cy_text_of(events), word;
	while (cy_text_take_word(&rest, &word) && cy_text_take_hex(&word, &first)) {
		bool range = cy_text_take_prefix(&word, "-");
		bool bit = cy_text_take_prefix(&word, "&");
		bool exact = cy_text_take_prefix(&word, "/");
		if (!cy_text_take_hex(&word, &second))
			second = 0;
		if (first <= event && event <= (range ? second : first) &&
		    (!bit || umask & second) && (!exact || umask == second))
			return true;
	}
	return false;
}

static bool passes(enum filters filters, uint64_t config)
{
	switch (filters) {
	case UNFILTERED:
		return !(config & (THRESHOLDS | IN_TX | IN_TX_CP));
	case PLAIN:
		return !(config & (THRESHOLDS | ANY_THREAD));
	case ALWAYS:
		return (config & (THRESHOLDS | ANY_THREAD)) == (INVERT | CMASK(16));
	default:
		return true;
	}
}

static bool is_one_of(const struct cy_core *core, unsigned uarchs)
{
	return uarchs >> core->uarch & 1;
}

static bool selects(const struct selector *selector, const struct cy_core *core, uint64_t config)
{
	return is_one_of(core, selector->uarchs) && passes(selector->filters, config) &&
	       lists_event(selector->events, config);
}

static cy_counters look_up(const struct constraint *row, const struct cy_core *core,
			   uint64_t config)
{
	while (row->when.uarchs && !selects(&row->when, core, config))
		row++;
	return row->counters;
}

static cy_counters counting_counters(const struct cy_core *core, uint64_t config)
{
	uint64_t metric = cy_bits(config, 8, 8) - 0x80;
	if (!cy_bits(config, 0, 8) && metric < core->metrics && passes(UNFILTERED, config))
		return CY_METRIC(metric);
	return look_up(counting, core, config);
}

// Only retirement could be sampled precisely before Ice Lake, so the kernel swaps cycles for it.
static uint64_t precise_config(const struct cy_core *core, uint64_t config, unsigned precise_ip)
{
	if (!is_one_of(core, BEFORE_ICX) || (config & (THRESHOLDS | 0xffff)) != 0x003c)
		return config;
	uint64_t code = precise_ip == 3				 ? 0x01c0
			: is_one_of(core, SNB | IVB | HSW | BDW) ? 0x01c2
								 : 0x00c0;
	return (config & ANY_THREAD) | code | INVERT | CMASK(16);
}

static const char *precise_counters(const struct cy_core *core, uint64_t config,
				    unsigned precise_ip, cy_counters *ret)
{
	if (config & (IN_TX | IN_TX_CP))
		return "a precise event cannot have in_tx or in_tx_cp";
	if (precise_ip == 3 && (*ret = look_up(most_precise, core, config)))
		return NULL;
	*ret = look_up(precise, core, precise_config(core, config, precise_ip));
	if (!*ret && is_one_of(core, BEFORE_ICX))
		return passes(PLAIN, config)
			       ? "this CPU cannot sample it precisely"
			       : "this CPU cannot sample it precisely with cmask, inv, edge or any";
	if (!*ret)
		*ret = counting_counters(core, config);
	if (precise_ip == 3 && is_one_of(core, SPR) && !(*ret &= CY_GENERAL(0)))
		return "only counter 0 is as precise as ppp asks, and the event may not use it";
	return NULL;
}

static const char *intel_counters(const struct cy_core *core, uint64_t config, unsigned precise_ip,
				  cy_counters *ret)
{
	if (!(core->terms & CY_TERMS_TSX))
		config &= ~(IN_TX | IN_TX_CP);
	if (precise_ip)
		return precise_counters(core, config, precise_ip, ret);
	if (config & ANY_THREAD && config & (IN_TX | IN_TX_CP))
		return "a counter cannot combine any with in_tx or in_tx_cp";
	*ret = counting_counters(core, config);
	if (config & IN_TX_CP && !(*ret &= CY_GENERAL(2)))
		return "only counter 2 has in_tx_cp, and the event may not use it";
	return NULL;
}

// Returns the bits of config1 that the event's register does not take.
static uint64_t choose_registers(const struct cy_core *core, struct cy_raw_code code,
				 struct cy_demand *demand)
{
	demand->value = code.config1;
	int named = cy_core_offcore_index(core, code.config);
	if (named >= 0) {
		const struct cy_offcore_register *spare = &core->offcore[!named];
		demand->named = named ? CY_REGISTER_OFFCORE_1 : CY_REGISTER_OFFCORE_0;
		if (spare->code && !(code.config1 & ~spare->valid))
			demand->spare = named ? CY_REGISTER_OFFCORE_0 : CY_REGISTER_OFFCORE_1;
		return code.config1 & ~core->offcore[named].valid;
	}
	for (const struct extra_register *row = extra_registers; row->which; row++)
		if (selects(&row->when, core, code.config)) {
			demand->named = row->which;
			return code.config1 & ~row->valid;
		}
	return 0;
}

static struct cy_verdict constrain_intel(const struct cy_bank *bank, struct cy_raw_code code,
					 unsigned precise_ip, struct cy_demand *demand)
{
	const struct cy_core *core = bank->core;
	uint64_t bad_bits = choose_registers(core, code, demand);
	const char *refusal =
		demand->spare ? "config1 has bits that only the other offcore register takes"
			      : "config1 has bits that are reserved on this CPU";
	if (bad_bits)
		return (struct cy_verdict){ refusal, bad_bits };
	bool narrower = precise_ip && is_one_of(core, HSW);
	demand->leaks = bank->smt && selects(narrower ? &leaking_if_precise_on_haswell : &leaking,
					     core, code.config);
	return (struct cy_verdict){ intel_counters(core, code.config, precise_ip,
						   &demand->allowed) };
}

static const char *constrain_zen(uint64_t config, unsigned precise_ip, struct cy_demand *demand)
{
	enum {
		RETIRED_FLOPS = 0x003,
		CYCLES = 0x076,
		RETIRED_OPS = 0x0c1
	};
	// The kernel hands these two to instruction-based sampling, which takes no counter.
	if (precise_ip)
		return config == CYCLES || config == RETIRED_OPS
			       ? NULL
			       : "this CPU can sample only cycles and retired ops (r0c1) precisely";
	demand->paired = (cy_bits(config, 32, 4) << 8 | cy_bits(config, 0, 8)) == RETIRED_FLOPS;
	demand->allowed = demand->paired ? CY_GENERAL(0) | CY_GENERAL(2) | CY_GENERAL(4) : ANY_GP;
	return NULL;
}

struct cy_verdict cy_constrain(const struct cy_bank *bank, struct cy_raw_code code,
			       unsigned precise_ip, struct cy_demand *demand)
{
	enum {
		ARM_CYCLES = 0x11
	};
	const struct cy_core *core = bank->core;
	struct cy_verdict verdict = { 0 };
	if (precise_ip > core->most_precise)
		verdict.refusal = "this CPU is no more precise than pp";
	else if (is_one_of(core, INTEL))
		verdict = constrain_intel(bank, code, precise_ip, demand);
	else if (core->uarch == CY_UARCH_ZEN)
		verdict.refusal = constrain_zen(code.config, precise_ip, demand);
	else if (core->uarch == CY_UARCH_ARM && code.config == ARM_CYCLES)
		demand->allowed = CY_FIXED(0) | ANY_GP;
	else
		demand->allowed = ANY_GP;

	bool wants_counter = demand->allowed && bank->counters;
	demand->allowed &= bank->counters & bank->counters >> demand->paired;
	if (!verdict.refusal && wants_counter && !demand->allowed)
		verdict.refusal = "it needs a counter that this machine does not offer";
	if (verdict.refusal)
		demand->allowed = 0;
	return verdict;
}
