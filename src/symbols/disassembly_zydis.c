// Decodes x86 with Zydis 4, and spells it as objdump does, which is what perf's users know.
#include "symbols/disassembly.h"

#if __has_include(<Zydis/Disassembler.h>)

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "base/optional.h"

// clang-format off
#define FOR_EACH_CALL(X)                                                          \
	X(ZydisDecoderInit) X(ZydisDecoderDecodeFull) X(ZydisCalcAbsoluteAddress) \
	X(ZydisFormatterInit) X(ZydisFormatterSetProperty) X(ZydisFormatterFormatInstruction) \
	X(ZydisMnemonicGetString)
// clang-format on

static struct {
	bool is_whole;
#define DECLARE(name) __typeof__(name) *(name);
	FOR_EACH_CALL(DECLARE)
#undef DECLARE
} zydis;

// Its structures change with each minor version, so only that of the headers will do.
static void load(void)
{
	char name[32];
	(void)snprintf(name, sizeof(name), "libZydis.so.%u.%u",
		       (unsigned)ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
		       (unsigned)ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
	void *handle = cy_optional_load(name);
	bool whole = handle;
#define FIND(call) whole = whole && (zydis.call = dlsym(handle, #call));
	FOR_EACH_CALL(FIND)
#undef FIND
	zydis.is_whole = whole;
}

struct decoded {
	ZydisDecodedInstruction is;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static void set_style(ZydisFormatter *formatter, bool intel)
{
	static const struct {
		ZydisFormatterProperty property;
		ZyanUPointer value;
	} settings[] = {
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false },
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_UNSIGNED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	zydis.ZydisFormatterInit(formatter,
				 intel ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < CY_COUNT(settings); i++)
		zydis.ZydisFormatterSetProperty(formatter, settings[i].property, settings[i].value);
	zydis.ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, intel);
}

static bool is_branch(const struct decoded *decoded)
{
	ZydisInstructionCategory category = decoded->is.meta.category;
	return category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_COND_BR ||
	       category == ZYDIS_CATEGORY_UNCOND_BR;
}

static void find_reference(const struct decoded *decoded, struct cy_instruction *instruction)
{
	for (size_t i = 0; i < decoded->is.operand_count_visible; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
			instruction->reference = CY_REFERS_TO_CODE;
		else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			 operand->mem.base == ZYDIS_REGISTER_RIP)
			instruction->reference =
				is_branch(decoded) ? CY_REFERS_TO_POINTER : CY_REFERS_TO_DATA;
		else
			continue;
		zydis.ZydisCalcAbsoluteAddress(&decoded->is, operand, instruction->address,
					       &instruction->target);
	}
}

static char size_letter(unsigned bits)
{
	return (char)(bits == 8 ? 'b' : bits == 16 ? 'w' : bits == 32 ? 'l' : 'q');
}

// These four answer false, and write nothing, if the mnemonic is not of their kind.
static bool write_conditional(struct cy_out *out, const struct decoded *decoded)
{
	static const char *const conditions[] = { "o", "no", "b", "ae", "e", "ne", "be", "a",
						  "s", "ns", "p", "np", "l", "ge", "le", "g" };
	const ZydisDecodedInstruction *is = &decoded->is;
	unsigned row = is->opcode >> 4;
	bool is_escaped = is->opcode_map == ZYDIS_OPCODE_MAP_0F;
	if (is->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return false;
	if (is->meta.category == ZYDIS_CATEGORY_COND_BR && row == (is_escaped ? 8 : 7))
		cy_out_string(out, "j");
	else if (is_escaped && (row == 4 || row == 9))
		cy_out_string(out, row == 4 ? "cmov" : "set");
	else
		return false;
	cy_out_string(out, conditions[is->opcode & 15]);
	return true;
}

static bool write_att_widening(struct cy_out *out, const struct decoded *decoded)
{
	ZydisMnemonic mnemonic = decoded->is.mnemonic;
	if (mnemonic != ZYDIS_MNEMONIC_MOVZX && mnemonic != ZYDIS_MNEMONIC_MOVSX &&
	    mnemonic != ZYDIS_MNEMONIC_MOVSXD)
		return false;
	cy_out_string(out, mnemonic == ZYDIS_MNEMONIC_MOVZX ? "movz" : "movs");
	cy_out_char(out, size_letter(decoded->operands[1].size));
	cy_out_char(out, size_letter(decoded->operands[0].size));
	return true;
}

static bool write_att_alias(struct cy_out *out, const struct decoded *decoded)
{
	static const struct {
		ZydisMnemonic mnemonic;
		const char *name;
	} aliases[] = {
		{ ZYDIS_MNEMONIC_CBW, "cbtw" },	 { ZYDIS_MNEMONIC_CWDE, "cwtl" },
		{ ZYDIS_MNEMONIC_CDQE, "cltq" }, { ZYDIS_MNEMONIC_CWD, "cwtd" },
		{ ZYDIS_MNEMONIC_CDQ, "cltd" },	 { ZYDIS_MNEMONIC_CQO, "cqto" },
	};
	const char *name = NULL;
	for (size_t i = 0; i < CY_COUNT(aliases); i++)
		if (aliases[i].mnemonic == decoded->is.mnemonic)
			name = aliases[i].name;
	if (decoded->is.mnemonic == ZYDIS_MNEMONIC_MOV && decoded->is.raw.imm[0].size == 64)
		name = "movabs";
	cy_out_string(out, name ?: "");
	return name;
}

static const char *x87_suffix(const ZydisDecodedOperand *memory)
{
	if (memory->element_type == ZYDIS_ELEMENT_TYPE_INT)
		return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
	return memory->size == 32 ? "s" : memory->size == 64 ? "l" : memory->size == 80 ? "t" : "";
}

// Zydis gives the size of memory where a vector register implies it, and not where nothing does.
static bool write_att_sized(struct cy_out *out, const struct decoded *decoded)
{
	const ZydisDecodedOperand *first = decoded->operands;
	ZydisInstructionCategory category = decoded->is.meta.category;
	bool is_only_memory =
		decoded->is.operand_count_visible == 1 && first->type == ZYDIS_OPERAND_TYPE_MEMORY;
	bool is_vector = first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 first->reg.value >= ZYDIS_REGISTER_MM0 &&
			 first->reg.value <= ZYDIS_REGISTER_ZMM31 &&
			 category != ZYDIS_CATEGORY_CONVERT;
	if (!is_only_memory && !is_vector)
		return false;
	cy_out_string(out, zydis.ZydisMnemonicGetString(decoded->is.mnemonic));
	if (is_only_memory && category == ZYDIS_CATEGORY_X87_ALU)
		cy_out_string(out, x87_suffix(first));
	else if (is_only_memory &&
		 (category == ZYDIS_CATEGORY_BINARY || category == ZYDIS_CATEGORY_LOGICAL ||
		  category == ZYDIS_CATEGORY_WIDENOP))
		cy_out_char(out, size_letter(first->size));
	return true;
}

static bool is_prefix(struct cy_text word)
{
	static const char *const prefixes[] = { "lock", "rep",	   "repe",     "repne",
						"bnd",	"notrack", "xacquire", "xrelease" };
	for (size_t i = 0; i < CY_COUNT(prefixes); i++)
		if (cy_text_is(word, prefixes[i]))
			return true;
	return false;
}

static void respell(struct cy_out *out, struct cy_text text, const struct decoded *decoded,
		    enum cy_reference reference, bool intel)
{
	struct cy_text word = { 0 };
	while (cy_text_take_word(&text, &word) && is_prefix(word)) {
		cy_out_text(out, word);
		cy_out_char(out, ' ');
	}
	if (!write_conditional(out, decoded) &&
	    (intel || !(write_att_widening(out, decoded) || write_att_alias(out, decoded) ||
			write_att_sized(out, decoded))))
		cy_out_text(out, word);
	text = cy_text_trim(text);
	if (text.length)
		cy_out_repeat(out, ' ', CY_MAX(7 - (out->at - out->start), 1));
	if (reference == CY_REFERS_TO_CODE)
		return;
	if (!intel && is_branch(decoded) && text.length && text.start[0] != '*')
		cy_out_char(out, '*');
	for (size_t i = 0; i < text.length; i++)
		if (!i || text.start[i] != ' ' || text.start[i - 1] != ',')
			cy_out_char(out, text.start[i]);
}

static bool decode(const ZydisDecoder *decoder, struct cy_text bytes, size_t at,
		   struct decoded *ret)
{
	if (ZYAN_FAILED(zydis.ZydisDecoderDecodeFull(decoder, bytes.start + at, bytes.length - at,
						     &ret->is, ret->operands)))
		return false;
	// A long nop encodes a register too, which means nothing.
	if (ret->is.mnemonic == ZYDIS_MNEMONIC_NOP && ret->is.operand_count_visible > 1)
		ret->is.operand_count_visible = 1;
	return true;
}

static struct cy_error *disassemble(struct cy_disassembly *disassembly, bool is_64)
{
	const struct cy_code *code = &disassembly->code;
	ZydisDecoder decoder;
	zydis.ZydisDecoderInit(&decoder,
			       is_64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			       is_64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisFormatter formatter;
	set_style(&formatter, disassembly->intel_syntax);
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (size_t at = 0; at < code->bytes.length;) {
		struct cy_instruction *instruction =
			cy_instruction_vec_extend(&disassembly->instructions, 1);
		CY_TRY_ALLOC(instruction);
		*instruction = (struct cy_instruction){ code->address + at, "(bad)" };
		struct decoded decoded;
		char text[256];
		if (!decode(&decoder, code->bytes, at, &decoded) ||
		    ZYAN_FAILED(zydis.ZydisFormatterFormatInstruction(
			    &formatter, &decoded.is, decoded.operands,
			    decoded.is.operand_count_visible, text, sizeof(text),
			    instruction->address, NULL))) {
			at++;
			continue;
		}
		at += decoded.is.length;
		find_reference(&decoded, instruction);
		cy_out_clear(&out);
		respell(&out, cy_text_of(text), &decoded, instruction->reference,
			disassembly->intel_syntax);
		CY_TRY_ALLOC(instruction->text = cy_arena_strdup(&disassembly->arena,
								 cy_out_contents(&out).start));
	}
	return NULL;
}

struct cy_error *cy_disassemble_with_zydis(struct cy_disassembly *disassembly)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uint16_t machine = disassembly->code.binary->header.e_machine;
	if (machine != EM_X86_64 && machine != EM_386)
		return NULL;
	pthread_once(&once, load);
	return zydis.is_whole ? disassemble(disassembly, machine == EM_X86_64) : NULL;
}

#else

struct cy_error *cy_disassemble_with_zydis(struct cy_disassembly *disassembly)
{
	return NULL;
}

#endif
