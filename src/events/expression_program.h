// Formulas, compiled. A program is an array of steps, each computed from earlier ones, so formulas
// can share a step and running needs no recursion. What constants decide is worked out at once: a
// branch that is not taken is not compiled, and its names are never looked up.
//
// NaN is an unknown value. Whatever is computed from one is unknown too, unless the other side of
// `&` or `|` decides alone.
#pragma once

#include "events/expression.h"

struct cy_step {
	enum cy_operation operation; // CY_OP_NAME reads an input
	uint32_t operands[3];	     // earlier steps, or the input's number
	double value;		     // a number's, or from the last run
};

CY_DEFINE_VEC(cy_step_vec, struct cy_step);

static inline unsigned cy_step_operand_count(const struct cy_step *step)
{
	if (step->operation == CY_OP_NUMBER || step->operation == CY_OP_NAME)
		return 0;
	return step->operation == CY_OP_IF ? 3 : 2;
}

// Zeroed, it is empty.
struct cy_program {
	struct cy_step_vec steps;
	unsigned depth; // of the compiling that is under way
};

enum {
	// Of operations inside operations, counting those in formulas that names stand for.
	CY_PROGRAM_MAX_DEPTH = 1000
};

// Gives the step that a name stands for. It may add steps, and compile other formulas.
struct cy_resolver {
	struct cy_error *(*resolve)(struct cy_resolver *resolver, const struct cy_expression *name,
				    uint32_t *ret);
};

// Each of these gives the index of the step that holds the result.
struct cy_error *cy_program_compile(struct cy_program *program,
				    const struct cy_expression *expression,
				    struct cy_resolver *resolver, uint32_t *ret);
struct cy_error *cy_program_number(struct cy_program *program, double number, uint32_t *ret);
struct cy_error *cy_program_input(struct cy_program *program, uint32_t input, uint32_t *ret);
struct cy_error *cy_program_combine(struct cy_program *program, enum cy_operation operation,
				    uint32_t a, uint32_t b, uint32_t *ret);

// Fills an empty vector with the steps that a result depends on, in order, itself last.
struct cy_error *cy_program_trace(const struct cy_program *program, uint32_t result,
				  struct cy_u32_vec *trace);
// Returns the result that was traced, or NaN if the trace is empty.
double cy_program_run(struct cy_program *program, const struct cy_u32_vec *trace,
		      const double *inputs);

void cy_program_deinit(struct cy_program *program);
