#include "profile/stack_account.h"

enum root_mark {
	UNSEEN,
	ROOT,
	NOT_ROOT,
	NO_CODE
};

// The C library seldom keeps frame pointers, so a chain that is as whole as it can be ends at its
// caller of main() or of a thread's function.
static bool starts_threads(struct cy_text name)
{
	static const char roots[] =
		"_start,__libc_start_main,__libc_start_call_main,libc_start_main_stage2,main,"
		"start_thread,thread_start,clone,__clone,clone3,__clone3,_dl_start_user,"
		"runtime.goexit,runtime.goexit.abi0,runtime.mstart.abi0,ret_from_fork,"
		"ret_from_fork_asm,common_startup_64,secondary_startup_64,"
		"secondary_startup_64_no_verify,__primary_switched,__secondary_switched";
	name.length = strcspn(name.start, "@");
	struct cy_text rest = cy_text_of(roots), root;
	while (cy_text_take_item(&rest, ',', &root))
		if (cy_text_equal(root, name))
			return true;
	return false;
}

static enum root_mark mark_of(const struct cy_frame *frame)
{
	if (!frame->object)
		return NO_CODE;
	return frame->function && starts_threads(cy_text_of(frame->function)) ? ROOT : NOT_ROOT;
}

bool cy_stack_account_add(struct cy_stack_account *account, const struct cy_frames *frames,
			  struct cy_words stack, enum cy_stack_end end)
{
	if (end != CY_STACK_END_UNKNOWN || stack.count)
		account->ends[end]++;
	// Past the last frame pointer, a chain often has an entry or two that are no code.
	for (size_t i = stack.count; end == CY_STACK_END_UNKNOWN && i--;) {
		uint32_t *mark = cy_u32_vec_reach(&account->root_marks, stack.items[i]);
		if (!mark)
			return false;
		if (CY_UNLIKELY(*mark == UNSEEN))
			*mark = mark_of(&frames->all.items[stack.items[i]]);
		account->chains_at_root += *mark == ROOT;
		if (*mark != NO_CODE)
			break;
	}
	return true;
}

void cy_stack_account_merge(struct cy_stack_account *sum, const struct cy_stack_account *part)
{
	for (size_t end = 0; end < CY_STACK_END_COUNT; end++)
		sum->ends[end] += part->ends[end];
	sum->chains_at_root += part->chains_at_root;
}

void cy_stack_account_deinit(struct cy_stack_account *account)
{
	cy_u32_vec_deinit(&account->root_marks);
}

uint64_t cy_stack_account_unwound(const struct cy_stack_account *account)
{
	uint64_t sum = 0;
	for (size_t end = CY_STACK_END_ROOT; end < CY_STACK_END_COUNT; end++)
		sum += account->ends[end];
	return sum;
}

uint64_t cy_stack_account_whole(const struct cy_stack_account *account)
{
	return account->ends[CY_STACK_END_ROOT] + account->ends[CY_STACK_END_KERNEL_ONLY];
}
