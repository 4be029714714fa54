#include "events/expression.h"

#include <ctype.h>
#include <math.h>

// Longer signs come before those that begin them. Intel writes "> =".
static const struct infix {
	const char *sign;
	enum cy_operation operation;
	unsigned tightness;
} infixes[] = {
	{ "||", CY_OP_OR, 1 },	     { "|", CY_OP_OR, 1 },	  { "^", CY_OP_XOR, 2 },
	{ "&&", CY_OP_AND, 3 },	     { "&", CY_OP_AND, 3 },	  { "<=", CY_OP_AT_MOST, 4 },
	{ "< =", CY_OP_AT_MOST, 4 }, { ">=", CY_OP_AT_LEAST, 4 }, { "> =", CY_OP_AT_LEAST, 4 },
	{ "==", CY_OP_EQUAL, 4 },    { "<", CY_OP_LESS, 4 },	  { ">", CY_OP_GREATER, 4 },
	{ "+", CY_OP_ADD, 5 },	     { "-", CY_OP_SUBTRACT, 5 },  { "*", CY_OP_MULTIPLY, 6 },
	{ "/", CY_OP_DIVIDE, 6 },    { "%", CY_OP_REMAINDER, 6 },
};

static const struct function {
	const char *name;
	enum cy_operation operation;
	enum cy_question question;
} functions[] = {
	{ "min", CY_OP_MIN },
	{ "max", CY_OP_MAX },
	{ "d_ratio", CY_OP_RATIO },
	{ "source_count", CY_OP_NAME, CY_ASK_SOURCE_COUNT },
	{ "has_event", CY_OP_NAME, CY_ASK_HAS_EVENT },
	{ "event_scale", CY_OP_NAME, CY_ASK_SCALE },
	{ "strcmp_cpuid_str", CY_OP_NAME, CY_ASK_IS_CPU },
};

struct parser {
	struct cy_arena *arena;
	const char *formula;
	const char *at; // never at a blank
	unsigned nesting;
};

static void advance(struct parser *parser, size_t length)
{
	parser->at += length;
	parser->at += strspn(parser->at, " \t\r\n");
}

static bool take_sign(struct parser *parser, const char *sign)
{
	if (!cy_starts_with(parser->at, sign))
		return false;
	advance(parser, strlen(sign));
	return true;
}

static struct cy_error *expected(const struct parser *parser, const char *what)
{
	if (!*parser->at)
		return cy_error_new("expected %s at the end of the formula", what);
	return cy_error_new("expected %s at character %td of the formula, before '%.20s'", what,
			    parser->at - parser->formula + 1, parser->at);
}

static struct cy_error *expect_sign(struct parser *parser, char sign)
{
	if (*parser->at != sign)
		return expected(parser, (char[]){ '\'', sign, '\'', '\0' });
	advance(parser, 1);
	return NULL;
}

static struct cy_text word_at(const char *start)
{
	const char *end = start;
	for (; *end; end++) {
		if (*end == '\\' && end[1])
			end++;
		else if (!isalnum((unsigned char)*end) && !strchr("_.:@#", *end))
			break;
	}
	return (struct cy_text){ start, (size_t)(end - start) };
}

static bool take_keyword(struct parser *parser, const char *keyword)
{
	return cy_text_is(word_at(parser->at), keyword) && take_sign(parser, keyword);
}

// Returns 0 if no number stands there, as in the name "4k_aliasing".
static size_t number_length(const char *start, double *ret)
{
	if (!isdigit((unsigned char)*start) && *start != '.')
		return 0;
	char *end;
	*ret = cy_parse_real(start, &end);
	return word_at(end).length ? 0 : (size_t)(end - start);
}

bool cy_expression_number(const char *text, double *ret)
{
	return *text && !text[number_length(text, ret)];
}

static struct cy_error *make(struct parser *parser, struct cy_expression node,
			     const struct cy_expression **ret)
{
	*ret = cy_arena_copy(parser->arena, &node, sizeof(node));
	return *ret ? NULL : &cy_error_no_memory;
}

static struct cy_error *parse_name(struct parser *parser, const char **ret)
{
	struct cy_text word = word_at(parser->at);
	if (!word.length || cy_text_is(word, "if") || cy_text_is(word, "else"))
		return expected(parser, "a number, a name or '('");
	char *name = CY_ARENA_NEW(parser->arena, char, word.length + 1);
	CY_TRY_ALLOC(name);
	*ret = name;
	for (const char *c = word.start; c < word.start + word.length; c++) {
		if (*c == '\\')
			*name++ = *++c;
		else
			*name++ = (char)(*c == '@' ? '/' : *c);
	}
	advance(parser, word.length);
	return NULL;
}

static struct cy_error *parse_source(struct parser *parser, struct cy_expression *node)
{
	size_t length = number_length(parser->at, &node->number);
	if (!length || node->number != floor(node->number))
		return expected(parser, "a whole number");
	advance(parser, length);
	node->question = CY_ASK_ONE_SOURCE;
	return expect_sign(parser, ']');
}

static struct cy_error *parse_choice(struct parser *parser, const struct cy_expression **ret);

// The node holds the function's name, and becomes the call.
static struct cy_error *parse_arguments(struct parser *parser, struct cy_expression *node)
{
	const struct function *function = functions;
	while (strcasecmp(function->name, node->name) != 0)
		if (++function == functions + CY_COUNT(functions))
			return cy_error_new("there is no function '%s'", node->name);
	*node = (struct cy_expression){ function->operation, function->question };
	if (node->operation == CY_OP_NAME) {
		CY_TRY(parse_name(parser, &node->name));
	} else {
		CY_TRY(parse_choice(parser, &node->operands[0]));
		CY_TRY(expect_sign(parser, ','));
		CY_TRY(parse_choice(parser, &node->operands[1]));
	}
	return expect_sign(parser, ')');
}

static struct cy_error *parse_primary(struct parser *parser, const struct cy_expression **ret)
{
	if (take_sign(parser, "(")) {
		CY_TRY(parse_choice(parser, ret));
		return expect_sign(parser, ')');
	}
	struct cy_expression node = { CY_OP_NUMBER };
	size_t length = number_length(parser->at, &node.number);
	if (length) {
		advance(parser, length);
		return make(parser, node, ret);
	}
	node = (struct cy_expression){ CY_OP_NAME };
	CY_TRY(parse_name(parser, &node.name));
	if (take_sign(parser, "("))
		CY_TRY(parse_arguments(parser, &node));
	else if (take_sign(parser, "["))
		CY_TRY(parse_source(parser, &node));
	return make(parser, node, ret);
}

static struct cy_error *parse_signed(struct parser *parser, const struct cy_expression **ret)
{
	static const struct cy_expression zero = { CY_OP_NUMBER };
	bool negative = false;
	while (take_sign(parser, "-"))
		negative = !negative;
	CY_TRY(parse_primary(parser, ret));
	if (!negative)
		return NULL;
	return make(parser, (struct cy_expression){ CY_OP_SUBTRACT, .operands = { &zero, *ret } },
		    ret);
}

static const struct infix *take_infix(struct parser *parser, unsigned tighter_than)
{
	for (const struct infix *infix = infixes; infix < infixes + CY_COUNT(infixes); infix++)
		if (infix->tightness > tighter_than && take_sign(parser, infix->sign))
			return infix;
	return NULL;
}

static struct cy_error *parse_infixes(struct parser *parser, unsigned tighter_than,
				      const struct cy_expression **ret)
{
	CY_TRY(parse_signed(parser, ret));
	for (const struct infix *infix; (infix = take_infix(parser, tighter_than));) {
		struct cy_expression node = { infix->operation, .operands = { *ret } };
		CY_TRY(parse_infixes(parser, infix->tightness, &node.operands[1]));
		CY_TRY(make(parser, node, ret));
	}
	return NULL;
}

static struct cy_error *parse_choice(struct parser *parser, const struct cy_expression **ret)
{
	if (parser->nesting++ > CY_EXPRESSION_MAX_NESTING)
		return cy_error_new("the formula is nested more than %d deep",
				    CY_EXPRESSION_MAX_NESTING);
	CY_TRY(parse_infixes(parser, 0, ret));
	if (take_keyword(parser, "if")) {
		struct cy_expression node = { CY_OP_IF, .operands = { NULL, *ret } };
		CY_TRY(parse_infixes(parser, 0, &node.operands[0]));
		if (!take_keyword(parser, "else"))
			return expected(parser, "'else'");
		CY_TRY(parse_choice(parser, &node.operands[2]));
		CY_TRY(make(parser, node, ret));
	}
	parser->nesting--;
	return NULL;
}

struct cy_error *cy_expression_parse(struct cy_arena *arena, const char *formula,
				     const struct cy_expression **ret)
{
	if (strlen(formula) > CY_EXPRESSION_MAX_LENGTH)
		return cy_error_new("the formula is longer than %d characters",
				    CY_EXPRESSION_MAX_LENGTH);
	struct parser parser = { arena, formula, formula };
	advance(&parser, 0);
	CY_TRY(parse_choice(&parser, ret));
	return *parser.at ? expected(&parser, "an operator") : NULL;
}
