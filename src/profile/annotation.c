#include "profile/annotation.h"

#include "base/ints.h"
#include "base/map.h"
#include "profile/annotation_source.h"
#include "symbols/disassembly.h"
#include "symbols/source.h"

struct builder {
	struct cy_annotation *annotation;
	struct cy_objects *objects;
	const struct cy_function *function;
	struct cy_disassembly disassembly;
	struct cy_out text, name;
	struct cy_u64_map copies;   // of the objects' texts, by where they lie: an index in `texts`
	struct cy_string_vec texts; // in the order first met
	struct cy_u64_vec line_keys; // for each instruction
	struct cy_annotated_line_vec lines;
};

static void builder_deinit(struct builder *builder)
{
	cy_disassembly_deinit(&builder->disassembly);
	cy_out_deinit(&builder->text);
	cy_out_deinit(&builder->name);
	cy_u64_map_deinit(&builder->copies);
	cy_string_vec_deinit(&builder->texts);
	cy_u64_vec_deinit(&builder->line_keys);
	cy_annotated_line_vec_deinit(&builder->lines);
}

static const char *keep(struct builder *builder, struct cy_text text)
{
	return cy_arena_copy(&builder->annotation->arena, text.start, text.length);
}

// Copies an interned text once, and gives its index in `texts`.
static struct cy_error *keep_once(struct builder *builder, struct cy_text text, uint64_t *ret)
{
	uint64_t *known = cy_u64_map_at(&builder->copies, (uintptr_t)text.start);
	CY_TRY_ALLOC(known);
	if (!*known) {
		const char *copy = keep(builder, text);
		CY_TRY_ALLOC(copy && cy_string_vec_push(&builder->texts, copy));
		*known = builder->texts.count;
	}
	*ret = *known - 1;
	return NULL;
}

// The instruction that holds an address, or null. A jump may skip a prefix, and so may a sample.
static struct cy_annotated_instruction *instruction_at(const struct builder *builder,
						       uint64_t address)
{
	const struct cy_annotated_instruction_vec *all = &builder->annotation->instructions;
	size_t low = 0, high = builder->disassembly.instructions.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (all->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	struct cy_annotated_instruction *last = low ? &all->items[low - 1] : NULL;
	return last && address - last->address < last->bytes.length ? last : NULL;
}

static struct cy_error *lay_out(struct builder *builder)
{
	const struct cy_code *code = &builder->disassembly.code;
	const struct cy_instruction_vec *all = &builder->disassembly.instructions;
	const char *bytes = all->count ? keep(builder, code->bytes) : "";
	CY_TRY_ALLOC(bytes);
	for (size_t i = 0; i < all->count; i++) {
		uint64_t start = all->items[i].address - code->address;
		uint64_t end = i + 1 < all->count ? all->items[i + 1].address - code->address
						  : code->bytes.length;
		struct cy_annotated_instruction instruction = {
			all->items[i].address, .bytes = { bytes + start, end - start }
		};
		CY_TRY_ALLOC(cy_annotated_instruction_vec_push(&builder->annotation->instructions,
							       instruction));
	}
	return NULL;
}

// A sample where no instruction is known gets one without a text.
static struct cy_error *charge(struct builder *builder, const struct cy_address_cost *sampled)
{
	uint64_t address =
		sampled->offset - builder->function->start + builder->disassembly.code.address;
	struct cy_annotated_instruction *instruction = instruction_at(builder, address);
	if (!instruction) {
		CY_TRY_ALLOC(instruction = cy_annotated_instruction_vec_extend(
				     &builder->annotation->instructions, 1));
		*instruction = (struct cy_annotated_instruction){ address, "" };
	}
	cy_cost_add(&instruction->cost, sampled->cost);
	cy_cost_add(&builder->annotation->cost, sampled->cost);
	return NULL;
}

// Leaves the name in the builder.
static struct cy_error *follow(struct builder *builder, const struct cy_instruction *decoded,
			       struct cy_annotated_instruction *instruction)
{
	struct cy_object *object = builder->function->object;
	cy_out_clear(&builder->name);
	if (decoded->reference == CY_REFERS_TO_POINTER)
		CY_TRY(cy_objects_name_pointee(builder->objects, object, decoded->target,
					       &builder->name));
	bool names_code =
		decoded->reference == CY_REFERS_TO_CODE || cy_out_contents(&builder->name).length;
	if (!cy_out_contents(&builder->name).length)
		CY_TRY(cy_objects_name_address(builder->objects, object, decoded->target,
					       &builder->name));
	struct cy_annotated_instruction *target = decoded->reference == CY_REFERS_TO_CODE
							  ? instruction_at(builder, decoded->target)
							  : NULL;
	struct cy_text name = cy_out_contents(&builder->name);
	// To go to its own start is for a function to call itself.
	if (target && target != builder->annotation->instructions.items) {
		target->is_jump_target = true;
		instruction->jumps_to = target;
	} else if (names_code && name.length) {
		CY_TRY_ALLOC(instruction->callee = keep(builder, name));
	}
	return NULL;
}

static struct cy_error *spell(struct builder *builder, const struct cy_instruction *decoded,
			      struct cy_annotated_instruction *instruction)
{
	struct cy_out *out = &builder->text;
	cy_out_clear(out);
	cy_out_string(out, decoded->text);
	if (decoded->reference != CY_REFERS_TO_NOTHING) {
		CY_TRY(follow(builder, decoded, instruction));
		struct cy_text name = cy_out_contents(&builder->name);
		cy_out_string(out, decoded->reference == CY_REFERS_TO_CODE ? "" : "        # ");
		cy_out_hex(out, decoded->target, 0);
		if (name.length)
			cy_out_printf(out, " <%s>", name.start);
	}
	CY_TRY_ALLOC(!out->errnum && (instruction->text = keep(builder, cy_out_contents(out))));
	return NULL;
}

// A line's key is the index of its file above its number, so keys sort as lines are shown; 0 is
// none.
static struct cy_error *locate(struct builder *builder,
			       struct cy_annotated_instruction *instruction, uint64_t *line_key)
{
	uint64_t offset =
		instruction->address - builder->disassembly.code.address + builder->function->start;
	struct cy_source_chain chain;
	CY_TRY(cy_objects_find_source(builder->objects, builder->function->object, offset, &chain));
	if (!chain.count)
		return NULL;
	const struct cy_source_frame *inner = chain.frames, *own = &chain.frames[chain.count - 1];
	uint64_t file, name;
	if (own->line && own->file.length) {
		CY_TRY(keep_once(builder, own->file, &file));
		*line_key = file << 32 | own->line;
	}
	if (inner == own || !inner->function)
		return NULL;
	CY_TRY(keep_once(builder, inner->function->name, &name));
	CY_TRY(keep_once(builder, inner->file, &file));
	instruction->inlined = builder->texts.items[name];
	instruction->inlined_file = builder->texts.items[file];
	instruction->inlined_line = inner->line;
	return NULL;
}

static struct cy_error *list_lines(struct builder *builder, struct cy_u64_vec *distinct)
{
	CY_FOR_EACH(key, &builder->line_keys)
		if (*key && (!distinct->count || *key != distinct->items[distinct->count - 1]))
			CY_TRY_ALLOC(cy_u64_vec_push(distinct, *key));
	cy_u64_vec_sort(distinct, cy_compare_u64s);
	size_t count = 0;
	CY_FOR_EACH(key, distinct) {
		if (count && *key == distinct->items[count - 1])
			continue;
		distinct->items[count++] = *key;
		struct cy_annotated_line line = { builder->texts.items[*key >> 32], (uint32_t)*key,
						  .has_code = true };
		CY_TRY_ALLOC(cy_annotated_line_vec_push(&builder->lines, line));
	}
	distinct->count = count;
	return NULL;
}

static struct cy_error *add_lines(struct builder *builder,
				  const struct cy_annotation_options *options)
{
	struct cy_annotation *annotation = builder->annotation;
	struct cy_annotated_instruction_vec *instructions = &annotation->instructions;
	uint64_t *keys = cy_u64_vec_extend(&builder->line_keys, instructions->count);
	CY_TRY_ALLOC(keys);
	for (size_t i = 0; i < instructions->count; i++)
		CY_TRY(locate(builder, &instructions->items[i], &keys[i]));
	CY_SCOPED(cy_u64_vec) distinct = { 0 };
	CY_TRY(list_lines(builder, &distinct));
	if (!distinct.count)
		return NULL;
	const struct cy_elf *binary = builder->disassembly.code.binary;
	CY_TRY(cy_annotation_add_source(annotation, &builder->lines, binary ? binary->path : NULL,
					options));

	CY_SCOPED(cy_u64_map) line_of_key = { 0 };
	for (size_t i = 0, with_code = 0; i < annotation->lines.count; i++)
		if (annotation->lines.items[i].has_code)
			CY_TRY_ALLOC(cy_u64_map_set(&line_of_key, distinct.items[with_code++], i));
	for (size_t i = 0; i < instructions->count; i++) {
		const uint64_t *index = cy_u64_map_find(&line_of_key, keys[i]);
		if (!index)
			continue;
		instructions->items[i].line = &annotation->lines.items[*index];
		cy_cost_add(&annotation->lines.items[*index].cost, instructions->items[i].cost);
	}
	return NULL;
}

static struct cy_error *decode(struct builder *builder)
{
	struct cy_annotation *annotation = builder->annotation;
	CY_AUTO(cy_error) *err = cy_objects_find_code(builder->objects, builder->function,
						      &builder->disassembly.code);
	if (!err)
		err = cy_disassemble(&builder->disassembly);
	if (!err || err == &cy_error_no_memory)
		return CY_STEAL(err);
	CY_TRY_ALLOC(annotation->problem =
			     cy_arena_printf(&annotation->arena, "%s%s%s", err->message,
					     err->advice ? "; " : "", err->advice ?: ""));
	return NULL;
}

struct cy_error *cy_annotation_create(struct cy_objects *objects,
				      const struct cy_function_costs *costs,
				      const struct cy_annotation_options *options,
				      struct cy_annotation **ret)
{
	CY_AUTO(cy_annotation) *annotation = calloc(1, sizeof(*annotation));
	CY_TRY_ALLOC(annotation);
	const struct cy_object *object = costs->function->object;
	CY_SCOPED(builder) builder = { annotation,
				       objects,
				       costs->function,
				       { .intel_syntax = options->intel_syntax,
					 .objdump = options->objdump } };
	cy_out_init_memory(&builder.text);
	cy_out_init_memory(&builder.name);
	annotation->build_id = object->is.build_id;
	annotation->event_cost = costs->event_cost;
	annotation->function = keep(&builder, costs->function->name);
	annotation->object = keep(&builder, object->name);
	annotation->path = keep(&builder, object->path);
	annotation->event = keep(&builder, cy_text_of(costs->event));
	CY_TRY_ALLOC(annotation->function && annotation->object && annotation->path &&
		     annotation->event);

	CY_TRY(decode(&builder));
	CY_TRY(lay_out(&builder));
	CY_FOR_EACH(sampled, &costs->addresses)
		CY_TRY(charge(&builder, sampled));
	for (size_t i = 0; i < builder.disassembly.instructions.count; i++)
		CY_TRY(spell(&builder, &builder.disassembly.instructions.items[i],
			     &annotation->instructions.items[i]));
	CY_TRY(add_lines(&builder, options));
	*ret = CY_STEAL(annotation);
	return NULL;
}

void cy_annotation_destroy(struct cy_annotation *annotation)
{
	if (!annotation)
		return;
	cy_annotated_instruction_vec_deinit(&annotation->instructions);
	cy_annotated_line_vec_deinit(&annotation->lines);
	cy_arena_deinit(&annotation->arena);
	free(annotation);
}
