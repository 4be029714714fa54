// Decides what each name in a formula is: an alias, a constant, another metric or an event.
#include "events/metric_compiler.h"

#include <math.h>

#include "base/intern.h"

// The formula of one metric, or its threshold, while it is compiled.
struct scope {
	struct cy_resolver resolver;
	struct cy_metric_compiler *compiler;
	struct cy_metric_definition *definition;
	bool is_threshold;
	bool in_translation;	  // inside the Linux formula that a perfmon name became
	struct cy_text_map known; // the steps of names' values: a formula may repeat one 100 times
};

static struct cy_metric_definition *find_metric(const struct scope *scope, const char *name,
						bool by_legacy_name)
{
	struct cy_metric_compiler *compiler = scope->compiler;
	struct cy_metric_definition *asker = scope->definition;
	const char *pmu = cy_metric_hybrid_pmu(asker);
	CY_FOR_EACH(other, asker->builtin ? &compiler->builtin : &compiler->listed) {
		const char *other_name =
			by_legacy_name ? other->text.legacy_name : other->text.name;
		const char *other_pmu = cy_metric_hybrid_pmu(other);
		if (other_name && strcasecmp(other_name, name) == 0 &&
		    (!pmu || !other_pmu || strcmp(pmu, other_pmu) == 0))
			return other;
	}
	return NULL;
}

static struct cy_error *resolve_metric(struct scope *scope, struct cy_metric_definition *metric,
				       uint32_t *ret)
{
	if (metric->state == CY_DEFINITION_COMPILING)
		return cy_error_new("%s is defined in terms of itself", metric->text.name);
	struct cy_error *err = cy_metric_compile(scope->compiler, metric, ret);
	// Naming each metric of a long chain would bury the cause.
	return err && strlen(err->message) < 200 ? cy_error_wrap(err, "%s", metric->text.name)
						 : err;
}

static struct cy_error *resolve_linux(struct scope *scope, const struct cy_expression *name,
				      uint32_t *ret)
{
	struct cy_metric_compiler *compiler = scope->compiler;
	if (name->question == CY_ASK_IS_CPU) {
		bool is;
		CY_TRY(cy_metric_is_cpu(compiler, name->name, &is));
		return cy_program_number(&compiler->program, is, ret);
	}
	if (name->name[0] == '#') {
		double number;
		CY_TRY(cy_metric_constant(compiler, name->name + 1, &number));
		return cy_program_number(&compiler->program, number, ret);
	}
	if (name->question == CY_ASK_VALUE && !scope->in_translation) {
		struct cy_metric_definition *metric = find_metric(scope, name->name, false);
		if (metric)
			return resolve_metric(scope, metric, ret);
	}
	return cy_metric_ask_event(compiler, scope->definition, name, ret);
}

static struct cy_error *resolve_perfmon(struct scope *scope, const struct cy_expression *name,
					uint32_t *ret)
{
	struct cy_metric_compiler *compiler = scope->compiler;
	const char *formula;
	const struct cy_expression *meaning;
	CY_TRY(cy_perfmon_translate(&compiler->arena, &scope->definition->text, name->name,
				    &formula));
	CY_TRY(cy_expression_parse(&compiler->arena, formula, &meaning));
	struct cy_expression asked = *meaning;
	if (name->question != CY_ASK_VALUE) {
		if (asked.operation != CY_OP_NAME)
			return cy_error_new("'%s' is not an event", name->name);
		asked.question = name->question;
		asked.number = name->number;
	}
	scope->in_translation = true;
	struct cy_error *err =
		cy_program_compile(&compiler->program, &asked, &scope->resolver, ret);
	scope->in_translation = false;
	return err;
}

static struct cy_error *resolve_threshold_alias(struct scope *scope, const char *alias,
						uint32_t *ret)
{
	CY_FOR_EACH(item, &scope->definition->text.threshold_metrics) {
		if (strcmp(item->alias, alias) != 0)
			continue;
		struct cy_metric_definition *metric = find_metric(scope, item->name, true);
		if (metric || (metric = find_metric(scope, item->name, false)))
			return resolve_metric(scope, metric, ret);
	}
	return cy_error_new("'%s' is no metric", alias);
}

static struct cy_error *resolve_afresh(struct scope *scope, const struct cy_expression *name,
				       uint32_t *ret)
{
	if (scope->definition->text.language == CY_METRIC_LINUX || scope->in_translation)
		return resolve_linux(scope, name, ret);
	if (scope->is_threshold)
		return resolve_threshold_alias(scope, name->name, ret);
	return resolve_perfmon(scope, name, ret);
}

static struct cy_error *resolve(struct cy_resolver *resolver, const struct cy_expression *name,
				uint32_t *ret)
{
	struct scope *scope = CY_CONTAINER_OF(resolver, struct scope, resolver);
	bool memorable = name->question == CY_ASK_VALUE && !scope->in_translation;
	struct cy_text key = cy_text_of(name->name);
	const uint32_t *known = memorable ? cy_text_map_find(&scope->known, key) : NULL;
	if (known) {
		*ret = *known;
		return NULL;
	}
	struct cy_error *err = resolve_afresh(scope, name, ret);
	// The rest of a threshold may decide without the metric that this machine lacks.
	if (err && err != &cy_error_no_memory && scope->is_threshold) {
		cy_error_destroy(err);
		err = cy_program_number(&scope->compiler->program, NAN, ret);
	}
	if (!err && memorable)
		CY_TRY_ALLOC(cy_text_map_set(&scope->known, key, *ret));
	return err;
}

static struct cy_error *compile(struct scope scope, const char *formula, uint32_t *ret)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const struct cy_expression *expression;
	CY_TRY(cy_expression_parse(&arena, formula, &expression));
	scope.resolver.resolve = resolve;
	struct cy_error *err =
		cy_program_compile(&scope.compiler->program, expression, &scope.resolver, ret);
	cy_text_map_deinit(&scope.known);
	return err;
}

struct cy_error *cy_metric_compile(struct cy_metric_compiler *compiler,
				   struct cy_metric_definition *definition, uint32_t *ret)
{
	if (definition->state != CY_DEFINITION_COMPILED) {
		struct scope scope = { .compiler = compiler, .definition = definition };
		definition->state = CY_DEFINITION_COMPILING;
		struct cy_error *err = compile(scope, definition->text.formula, &definition->step);
		definition->state = err ? CY_DEFINITION_UNTOUCHED : CY_DEFINITION_COMPILED;
		CY_TRY(err);
	}
	*ret = definition->step;
	return NULL;
}

struct cy_error *cy_metric_compile_threshold(struct cy_metric_compiler *compiler,
					     struct cy_metric_definition *definition, uint32_t *ret)
{
	struct scope scope = { .compiler = compiler,
			       .definition = definition,
			       .is_threshold = true };
	return compile(scope, definition->text.threshold, ret);
}
