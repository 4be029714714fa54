#include "render/script_branches.h"

#include "abi/branch.h"
#include "render/script_places.h"

enum {
	KIND_WIDTH = 21
};

// Of the three forms of a branch stack, only one is written.
static uint64_t branch_form(uint64_t fields)
{
	fields &= CY_FIELD(BRSTACK) | CY_FIELD(BRSTACKSYM) | CY_FIELD(BRSTACKOFF);
	return fields & -fields;
}

// The kernel's offsets are its addresses everywhere but here.
static uint64_t branch_offset(const struct cy_place *place)
{
	if (place->map && place->map->object->is.kind == CY_OBJECT_KERNEL)
		return place->address - place->map->start;
	return cy_place_offset(place);
}

static void write_end(struct cy_script_line *line, const struct cy_hit *hit, uint64_t address)
{
	uint64_t fields = line->layout->fields, form = branch_form(fields);
	struct cy_place place = cy_replay_place(line->replay, hit, address);
	if (form == CY_FIELD(BRSTACKSYM)) {
		cy_script_write_function(line->out, &place, true);
	} else {
		cy_out_string(line->out, "0x");
		cy_out_hex(line->out, form == CY_FIELD(BRSTACK) ? address : branch_offset(&place),
			   0);
	}
	cy_script_write_object(line->out, &place, fields);
	cy_out_char(line->out, '/');
}

typedef uint8_t eight_bytes __attribute__((vector_size(8)));
typedef uint16_t eight_pairs __attribute__((vector_size(16)));
typedef int8_t sixteen_bytes __attribute__((vector_size(16)));

// As cy_put_hex() without padding, but all digits at once: addresses are most of this output.
CY_INLINE char *put_address(char *at, uint64_t address)
{
	unsigned zeros = (unsigned)__builtin_clzll(address | 1) / 4;
	eight_bytes bytes = (eight_bytes)__builtin_bswap64(address << 4 * zeros);
	eight_pairs pairs = __builtin_convertvector(bytes, eight_pairs);
	sixteen_bytes digits = (sixteen_bytes)(pairs >> 4 | pairs << 8) & 0xf;
	digits += '0' + ((digits > 9) & ('a' - '0' - 10));
	memcpy(at, &digits, sizeof(digits));
	return at + sizeof(digits) - zeros;
}

CY_INLINE void write_addresses(struct cy_out *out, const struct cy_branch *branch)
{
	char *at = cy_out_room(out, 2 * (size_t)CY_DIGITS_ROOM);
	at = put_address(mempcpy(at, " 0x", 3), branch->from);
	at = put_address(mempcpy(at, "/0x", 3), branch->to);
	*at++ = '/';
	out->at = at;
}

__attribute__((noinline)) static void spell_flags(struct cy_script_line *line, uint64_t flags,
						  struct cy_flags_text *ret)
{
	struct cy_out *draft = &line->draft;
	cy_out_clear(draft);
	cy_branch_write_prediction(draft, flags);
	cy_out_string(draft, flags & CY_BRANCH_IN_TRANSACTION ? "/X" : "/-");
	cy_out_string(draft, flags & CY_BRANCH_ABORT ? "/A/" : "/-/");
	*ret = (struct cy_flags_text){ flags, (uint8_t)cy_out_contents(draft).length };
	cy_out_char(draft, '/');
	cy_branch_write_type(draft, flags, line->architecture);
	cy_out_char(draft, '/');
	cy_branch_write_speculation(draft, flags);
	struct cy_text text = cy_out_contents(draft);
	memcpy(ret->head, text.start, ret->head_length);
	ret->tail_length = (uint8_t)CY_MIN(text.length - ret->head_length, sizeof(ret->tail));
	memcpy(ret->tail, text.start + ret->head_length, ret->tail_length);
}

// Their lengths follow no pattern, so a test on the length would itself be mispredicted.
CY_INLINE char *put_cycles(char *at, unsigned cycles)
{
	uint16_t middle, last;
	memcpy(&middle, &cy_digit_pairs[(size_t)(cycles / 100 % 100) * 2], 2);
	memcpy(&last, &cy_digit_pairs[(size_t)(cycles % 100) * 2], 2);
	uint64_t digits = ('0' + cycles / 10000) | (uint64_t)middle << 8 | (uint64_t)last << 24;
	unsigned zeros = (unsigned)__builtin_ctzll((digits ^ 0x30303030) | CY_BIT(32)) / 8;
	digits >>= 8 * zeros;
	memcpy(at, &digits, sizeof(digits));
	return at + 5 - zeros;
}

CY_INLINE void write_flags(struct cy_script_line *line, uint64_t flags)
{
	uint64_t rest = flags & ~CY_BRANCH_CYCLES;
	struct cy_flags_text *text = &line->flags[cy_hash_integer(rest) % CY_COUNT(line->flags)];
	if (CY_UNLIKELY(text->flags != rest || !text->head_length))
		spell_flags(line, rest, text);
	char *at = cy_out_room(line->out, sizeof(*text) + CY_DIGITS_ROOM);
	memcpy(at, text->head, sizeof(text->head));
	at = put_cycles(at + text->head_length, cy_branch_cycles(flags));
	memcpy(at, text->tail, sizeof(text->tail));
	line->out->at = at + text->tail_length;
}

void cy_script_write_branches(struct cy_script_line *line, const struct cy_hit *hit)
{
	struct cy_out *out = line->out;
	const struct cy_sample *sample = &hit->sample;
	uint64_t fields = line->layout->fields;
	bool is_bare = fields & CY_FIELD(BRSTACK) && !(fields & (CY_FIELD(DSO) | CY_FIELD(DSOFF)));
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct cy_branch *branch = &sample->branches[i];
		if (is_bare) {
			write_addresses(out, branch);
		} else {
			// perf puts no space before a name.
			if (branch_form(fields) != CY_FIELD(BRSTACKSYM))
				cy_out_char(out, ' ');
			write_end(line, hit, branch->from);
			write_end(line, hit, branch->to);
		}
		write_flags(line, branch->flags);
		if (fields & CY_FIELD(BRCNTR) && sample->branch_counters) {
			cy_out_char(out, '/');
			cy_write_branch_counters(out, line->layout->counters,
						 sample->branch_counters[i]);
		}
		cy_out_char(out, ' ');
	}
}

static const char *kind_of(unsigned operation)
{
	if (!operation)
		return "";
	if (operation & (CY_OP_CALL | CY_OP_RETURN))
		return operation & CY_OP_CALL ? "call" : "return";
	return operation & CY_OP_CONDITIONAL ? "jcc" : "jmp";
}

static const char *outcome_of(unsigned operation)
{
	if (operation & CY_OP_MISPREDICTED)
		return operation & CY_OP_NOT_TAKEN ? "/miss,not_taken/" : "/miss/";
	return operation & CY_OP_NOT_TAKEN ? "/not_taken/" : "";
}

void cy_script_write_flags(struct cy_script_line *line, const struct cy_hit *hit)
{
	unsigned operation = hit->sample.operation & CY_OP_BRANCH ? hit->sample.operation : 0;
	const char *kind = kind_of(operation), *outcome = outcome_of(operation);
	const char *state = operation & CY_OP_IN_TRANSACTION ? " (x)" : "";
	cy_out_string(line->out, "  ");
	cy_out_string(line->out, kind);
	cy_out_string(line->out, outcome);
	cy_out_repeat(line->out, ' ',
		      KIND_WIDTH - (ptrdiff_t)(strlen(kind) + strlen(outcome) + strlen(state)));
	cy_out_string(line->out, state);
	cy_out_char(line->out, ' ');
}
