#include "events/expression_program.h"

#include <math.h>

static bool is_true(double value)
{
	return value != 0 && !isnan(value);
}

static double apply(enum cy_operation operation, double a, double b)
{
	if (operation == CY_OP_OR && (is_true(a) || is_true(b)))
		return 1;
	if (operation == CY_OP_AND && (a == 0 || b == 0))
		return 0;
	if (isnan(a) || isnan(b))
		return NAN;
	switch (operation) {
	case CY_OP_OR:
		return 0;
	case CY_OP_AND:
		return 1;
	case CY_OP_XOR:
		return is_true(a) != is_true(b);
	case CY_OP_LESS:
		return a < b;
	case CY_OP_GREATER:
		return a > b;
	case CY_OP_AT_MOST:
		return a <= b;
	case CY_OP_AT_LEAST:
		return a >= b;
	case CY_OP_EQUAL:
		return a == b;
	case CY_OP_ADD:
		return a + b;
	case CY_OP_SUBTRACT:
		return a - b;
	case CY_OP_MULTIPLY:
		return a * b;
	case CY_OP_DIVIDE:
		return b != 0 ? a / b : NAN;
	case CY_OP_RATIO:
		return b != 0 ? a / b : 0;
	case CY_OP_REMAINDER:
		return fmod(trunc(a), trunc(b));
	case CY_OP_MIN:
		return CY_MIN(a, b);
	case CY_OP_MAX:
		return CY_MAX(a, b);
	default:
		return NAN;
	}
}

static struct cy_error *add_step(struct cy_program *program, struct cy_step step, uint32_t *ret)
{
	*ret = (uint32_t)program->steps.count;
	CY_TRY_ALLOC(cy_step_vec_push(&program->steps, step));
	return NULL;
}

struct cy_error *cy_program_number(struct cy_program *program, double number, uint32_t *ret)
{
	return add_step(program, (struct cy_step){ CY_OP_NUMBER, .value = number }, ret);
}

struct cy_error *cy_program_input(struct cy_program *program, uint32_t input, uint32_t *ret)
{
	return add_step(program, (struct cy_step){ CY_OP_NAME, { input } }, ret);
}

// NaN if it is not known before a run.
static double constant(const struct cy_program *program, uint32_t index)
{
	const struct cy_step *step = &program->steps.items[index];
	return step->operation == CY_OP_NUMBER ? step->value : NAN;
}

struct cy_error *cy_program_combine(struct cy_program *program, enum cy_operation operation,
				    uint32_t a, uint32_t b, uint32_t *ret)
{
	double known = apply(operation, constant(program, a), constant(program, b));
	if (!isnan(known))
		return cy_program_number(program, known, ret);
	return add_step(program, (struct cy_step){ operation, { a, b } }, ret);
}

static struct cy_error *compile_choice(struct cy_program *program,
				       const struct cy_expression *const *operands,
				       struct cy_resolver *resolver, uint32_t *ret)
{
	struct cy_step step = { CY_OP_IF };
	CY_TRY(cy_program_compile(program, operands[0], resolver, &step.operands[0]));
	double condition = constant(program, step.operands[0]);
	if (!isnan(condition))
		return cy_program_compile(program, operands[condition != 0 ? 1 : 2], resolver, ret);
	CY_TRY(cy_program_compile(program, operands[1], resolver, &step.operands[1]));
	CY_TRY(cy_program_compile(program, operands[2], resolver, &step.operands[2]));
	return add_step(program, step, ret);
}

static struct cy_error *compile(struct cy_program *program, const struct cy_expression *expression,
				struct cy_resolver *resolver, uint32_t *ret)
{
	if (expression->operation == CY_OP_NUMBER)
		return cy_program_number(program, expression->number, ret);
	if (expression->operation == CY_OP_NAME)
		return resolver->resolve(resolver, expression, ret);
	if (expression->operation == CY_OP_IF)
		return compile_choice(program, expression->operands, resolver, ret);

	uint32_t a = 0, b = 0;
	CY_TRY(cy_program_compile(program, expression->operands[0], resolver, &a));
	// `has_event(x) & x > 0` must not look x up if the left side has decided.
	double decided = apply(expression->operation, constant(program, a), NAN);
	if (!isnan(decided))
		return cy_program_number(program, decided, ret);
	CY_TRY(cy_program_compile(program, expression->operands[1], resolver, &b));
	return cy_program_combine(program, expression->operation, a, b, ret);
}

struct cy_error *cy_program_compile(struct cy_program *program,
				    const struct cy_expression *expression,
				    struct cy_resolver *resolver, uint32_t *ret)
{
	if (program->depth == CY_PROGRAM_MAX_DEPTH)
		return cy_error_new("the formula chains more than %d operations",
				    CY_PROGRAM_MAX_DEPTH);
	program->depth++;
	struct cy_error *err = compile(program, expression, resolver, ret);
	program->depth--;
	return err;
}

struct cy_error *cy_program_trace(const struct cy_program *program, uint32_t result,
				  struct cy_u32_vec *trace)
{
	CY_AUTO_FREE bool *needed = calloc((size_t)result + 1, sizeof(*needed));
	CY_TRY_ALLOC(needed);
	needed[result] = true;
	for (uint32_t index = result; index > 0; index--) {
		const struct cy_step *step = &program->steps.items[index];
		for (unsigned i = 0; needed[index] && i < cy_step_operand_count(step); i++)
			needed[step->operands[i]] = true;
	}
	for (uint32_t index = 0; index <= result; index++)
		if (needed[index])
			CY_TRY_ALLOC(cy_u32_vec_push(trace, index));
	return NULL;
}

static double compute(const struct cy_step *steps, const struct cy_step *step, const double *inputs)
{
	const uint32_t *operands = step->operands;
	if (step->operation == CY_OP_NUMBER)
		return step->value;
	if (step->operation == CY_OP_NAME)
		return inputs[operands[0]];
	double first = steps[operands[0]].value;
	if (step->operation == CY_OP_IF)
		return isnan(first) ? NAN : steps[operands[first != 0 ? 1 : 2]].value;
	return apply(step->operation, first, steps[operands[1]].value);
}

double cy_program_run(struct cy_program *program, const struct cy_u32_vec *trace,
		      const double *inputs)
{
	struct cy_step *steps = program->steps.items;
	double result = NAN;
	CY_FOR_EACH(index, trace)
		result = steps[*index].value = compute(steps, &steps[*index], inputs);
	return isfinite(result) ? result : NAN;
}

void cy_program_deinit(struct cy_program *program)
{
	cy_step_vec_deinit(&program->steps);
}
