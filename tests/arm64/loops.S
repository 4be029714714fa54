// Runs INSTRUCTIONS instructions in user mode, split 60:30:10 among three functions, and 12 more to
// call them and leave. There is no C library, whose start-up would add an unknown number.

	.macro	function name, percent
	.type	\name, %function
\name:
	ldr	x0, =INSTRUCTIONS / 100 * \percent / 2
1:	subs	x0, x0, #1
	b.ne	1b
	ret
	.size	\name, . - \name
	.endm

	.text
	function sixty, 60
	function thirty, 30
	function ten, 10

	.globl	_start
	.type	_start, %function
_start:
	bl	sixty
	bl	thirty
	bl	ten
	mov	x0, #0
	mov	x8, #93 // exit
	svc	#0
	.size	_start, . - _start
