	.file	"sample.c"
	.text
	.p2align 4
	.globl	task
	.type	task, @function
task:
.LFB0:
	.cfi_startproc
#APP
	mov start(%rip), %edx
#NO_APP
	movl	(%rdi), %eax
	cmpl	$1, %edx
	je	.L1
	addl	$1, %eax
	movq	$-131, %r8
	jmp	.L4
	.p2align 6,,40
.L12:
	movl	%ecx, %eax
.L4:
	movl	%edx, %ecx
	andl	$7, %ecx
	btq	%rcx, %r8
	jc	.L7
	addl	$1, 4(%rdi)
.L7:
	leal	1(%rdx,%rdx,2), %ecx
	movl	%edx, %esi
	shrl	%esi
	andl	$1, %edx
	movl	%ecx, %edx
	cmove	%esi, %edx
	leal	1(%rax), %ecx
	cmpl	$1, %edx
	jne	.L12
	movl	%eax, (%rdi)
.L1:
	ret	
	.cfi_endproc
.LFE0:
	.size	task, .-task
	.section	.rodata.str1.1,"aMS",@progbits,1
.LC0:
	.string	"odd"
.LC1:
	.string	"steps"
.LC2:
	.string	"%d %s, %d %s\n"
	.text
	.p2align 4
	.globl	main
	.type	main, @function
main:
.LFB1:
	.cfi_startproc
	subq	$24, %rsp
	.cfi_def_cfa_offset 32
	movq	$0, 8(%rsp)
	leaq	8(%rsp), %rdi
	call	task
	movl	%eax, %edx
	movl	$1, %eax
	cmpl	$500, %edx
	jle	.L21
	addq	$24, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret	
.L21:
	.cfi_restore_state
	movl	12(%rsp), %ecx
	movl	8(%rsp), %esi
	xorl	%eax, %eax
	leaq	.LC0(%rip), %r8
	leaq	.LC1(%rip), %rdx
	leaq	.LC2(%rip), %rdi
	call	*printf@GOTPCREL(%rip)
	xorl	%eax, %eax
	addq	$24, %rsp
	.cfi_def_cfa_offset 8
	ret	
	.cfi_endproc
.LFE1:
	.size	main, .-main
	.data
	.align 4
	.type	start, @object
	.size	start, 4
start:
	.long	27
	.ident	"hunch 0.1.0"
	.section	.note.GNU-stack,"",@progbits
