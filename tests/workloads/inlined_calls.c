// Never run: tests make up samples at its labels, and find its lines by their comments.
#define INLINE static inline __attribute__((always_inline))

__attribute__((noinline)) void holder(void);

INLINE void inner(void)
{
	__asm__ volatile(".globl in_inner\nin_inner: nop"); // line: inner
}

INLINE void middle(void)
{
	inner(); // line: middle
}

void holder(void)
{
	middle(); // line: holder
}

INLINE void via(void)
{
	holder(); // line: via
}

int main(void)
{
	via(); // line: main
	__asm__ volatile(".globl after_call\nafter_call: nop");
	return 0;
}
