#include "support/unit.h"

#include <math.h>

#include "base/out.h"
#include "events/expression_program.h"

// The names x, y and z are inputs 0 to 2, and any other is an error.
struct names {
	struct cy_resolver resolver;
	struct cy_program program;
};

static struct cy_error *resolve(struct cy_resolver *resolver, const struct cy_expression *name,
				uint32_t *ret)
{
	struct names *names = CY_CONTAINER_OF(resolver, struct names, resolver);
	if (name->name[0] < 'x' || name->name[0] > 'z' || name->name[1])
		return cy_error_new("looked up %s", name->name);
	return cy_program_input(&names->program, (uint32_t)(name->name[0] - 'x'), ret);
}

static struct cy_error *evaluate(const char *formula, double *ret)
{
	static const double inputs[] = { 6, 4, NAN };
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_u32_vec) trace = { 0 };
	const struct cy_expression *expression;
	CY_TRY(cy_expression_parse(&arena, formula, &expression));
	struct names names = { { resolve } };
	uint32_t result = 0;
	struct cy_error *err =
		cy_program_compile(&names.program, expression, &names.resolver, &result);
	if (!err)
		err = cy_program_trace(&names.program, result, &trace);
	*ret = cy_program_run(&names.program, &trace, inputs);
	cy_program_deinit(&names.program);
	return err;
}

static void check_value(const char *formula, double expected)
{
	double value = 0;
	CY_AUTO(cy_error) *err = evaluate(formula, &value);
	if (err)
		fail_msg("%s: %s", formula, err->message);
	if (isnan(expected) ? !isnan(value) : value != expected)
		fail_msg("%s is %g, not %g", formula, value, expected);
}

static void check_error(const char *formula, const char *words)
{
	double value;
	CY_AUTO(cy_error) *err = evaluate(formula, &value);
	if (!err || !strstr(err->message, words))
		fail_msg("%.60s: %s", formula, err ? err->message : "no error");
}

static void operators_bind_as_the_lists_expect(void **state)
{
	check_value("x - y - 1", 1);
	check_value("x + y * 2", 14);
	check_value("x / y / 3", 0.5);
	check_value("-x * - -y + 1e2", 76);
	check_value("7.9 % y + .5 + 0x10", 19.5);
	check_value("x > y + 1", 1);
	check_value("x > = 6 & y <= 4 && x == 6", 1);
	check_value("1 | 1 ^ 1", 1);
	check_value("1 ^ 1 & 0", 1);
	check_value("x ^ y", 0);
	check_value("1 + 1 if x < y else 3 if x < 5 else 4 + 1", 5);
	check_value(" min ( x ,\r\n y ) + MAX(x, y if y else 9)", 10);
}

static void what_cannot_be_computed_is_never_zero(void **state)
{
	static const char *const formulas[] = {
		"x / 0", "x % 0",	  "0 * z",	   "min(z, 1)", "max(0, z)",	 "z < 1",
		"z | 0", "1 if z else 0", "d_ratio(z, 0)", "z & 1",	"1e308 * 1e308",
	};
	for (size_t i = 0; i < CY_COUNT(formulas); i++)
		check_value(formulas[i], NAN);
	check_value("d_ratio(x, y - 4)", 0);
	check_value("z | x", 1);
	check_value("z & x < y", 0);
	check_value("x if y else z", 6);
}

static void a_branch_ruled_out_is_not_looked_up(void **state)
{
	check_value("absent if 2 < 1 else x", 6);
	check_value("x if (0 | 1) else absent", 6);
	check_value("0 & absent", 0);
	check_error("x if y else absent", "looked up absent");
}

static void names_lose_their_escapes(void **state)
{
	check_error("pmu@some\\-thing\\,cmask\\=1@k", "looked up pmu/some-thing,cmask=1/k");
	check_error("4k_things.all:u", "looked up 4k_things.all:u");
	check_error("iffy", "looked up iffy");
}

static void mistakes_are_placed(void **state)
{
	check_error("", "at the end");
	check_error("x + * y", "at character 5");
	check_error("x y", "expected an operator");
	check_error("(x", "expected ')'");
	check_error("x if y", "expected 'else'");
	check_error("min(x)", "expected ','");
	check_error("sqrt(x)", "no function 'sqrt'");
	check_error("x[1.5]", "a whole number");
	check_error("x\\", "expected an operator");
}

static void endless_formulas_are_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "(", "nested more than 200" },
		{ "1 if x else ", "nested more than 200" },
		{ "x+", "chains more than 1000" },
		{ "x                              +", "longer than" },
	};
	for (size_t i = 0; i < CY_COUNT(cases); i++) {
		CY_SCOPED(cy_out) text;
		cy_out_init_memory(&text);
		for (int n = 0; n < 50000; n++)
			cy_out_string(&text, cases[i][0]);
		cy_out_char(&text, 'x');
		check_error(cy_out_contents(&text).start, cases[i][1]);
	}
}

// Writes a random formula, and returns what it must come to.
static double invent(struct cy_out *out, uint64_t *seed, unsigned depth)
{
	static const char *const leaves[] = { "0", "1", "2", "3", "y", "5", "x" };
	static const char *const signs[] = { "+", "-", "*", "<", "&", "|", " if " };
	size_t pick = random_below(seed, 7);
	if (!depth || !random_below(seed, 5)) {
		cy_out_string(out, leaves[pick]);
		return (double)pick;
	}
	cy_out_char(out, '(');
	double a = invent(out, seed, depth - 1), c = 0;
	cy_out_string(out, signs[pick]);
	double b = invent(out, seed, depth - 1);
	if (pick == 6) {
		cy_out_string(out, " else ");
		c = invent(out, seed, depth - 1);
	}
	cy_out_char(out, ')');
	const double results[] = {
		a + b, a - b, a * b, a < b, a != 0 && b != 0, a != 0 || b != 0, b != 0 ? a : c
	};
	return results[pick];
}

static void folding_constants_changes_no_value(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 2000; round++) {
		CY_SCOPED(cy_out) text;
		cy_out_init_memory(&text);
		double expected = invent(&text, &seed, 4);
		check_value(cy_out_contents(&text).start, expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_bind_as_the_lists_expect),
		cmocka_unit_test(what_cannot_be_computed_is_never_zero),
		cmocka_unit_test(a_branch_ruled_out_is_not_looked_up),
		cmocka_unit_test(names_lose_their_escapes),
		cmocka_unit_test(mistakes_are_placed),
		cmocka_unit_test(endless_formulas_are_refused),
		cmocka_unit_test(folding_constants_changes_no_value),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
