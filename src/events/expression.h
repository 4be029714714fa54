// The syntax of metric formulas. Intel's perfmon and Linux's pmu-events share one grammar here, and
// differ only in what their names stand for. From loosest to tightest:
//
//	a if b else c      |      ^      &      < > <= >= ==      + -      * / %      -a
//	min(a, b)  max(a, b)  d_ratio(a, b)  question(name)  name  name[0]  number
#pragma once

#include "base/arena.h"
#include "base/text.h"

enum cy_operation {
	CY_OP_NUMBER,
	CY_OP_NAME,
	CY_OP_IF, // operands: the condition, then the two branches
	CY_OP_OR,
	CY_OP_XOR,
	CY_OP_AND,
	CY_OP_LESS,
	CY_OP_GREATER,
	CY_OP_AT_MOST,
	CY_OP_AT_LEAST,
	CY_OP_EQUAL,
	CY_OP_ADD,
	CY_OP_SUBTRACT,
	CY_OP_MULTIPLY,
	CY_OP_DIVIDE,
	CY_OP_REMAINDER,
	CY_OP_MIN,
	CY_OP_MAX,
	CY_OP_RATIO, // a division in which dividing by 0 gives 0
};

// What a formula asks about a name.
enum cy_question {
	CY_ASK_VALUE,
	CY_ASK_ONE_SOURCE,   // name[N]: its count on one of the PMUs that have it
	CY_ASK_SOURCE_COUNT, // source_count(name): how many those are
	CY_ASK_HAS_EVENT,
	CY_ASK_SCALE,  // event_scale(name): what sysfs says to multiply its count by
	CY_ASK_IS_CPU, // strcmp_cpuid_str(id)
};

struct cy_expression {
	enum cy_operation operation;
	enum cy_question question;
	double number;	  // or the N of name[N]
	const char *name; // without its backslashes, and with '/' for '@'
	const struct cy_expression *operands[3];
};

enum {
	CY_EXPRESSION_MAX_NESTING = 200,
	CY_EXPRESSION_MAX_LENGTH = 1 << 20
};

struct cy_error *cy_expression_parse(struct cy_arena *arena, const char *formula,
				     const struct cy_expression **ret);

// Whether the whole text is a number, such as "6.1e-5".
bool cy_expression_number(const char *text, double *ret);
