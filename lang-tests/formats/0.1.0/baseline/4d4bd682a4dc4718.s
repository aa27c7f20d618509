	.file	"sample.c"
	.text
	.type	next, @function
next:
.LFB0:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register 6
	movl	%edi, -20(%rbp)
	movl	-20(%rbp), %eax
	movl	%eax, -4(%rbp)
	movl	-4(%rbp), %eax
	andl	$1, %eax
	testl	%eax, %eax
	je	.L4
	movl	-4(%rbp), %edx
	movl	%edx, %eax
	addl	%eax, %eax
	addl	%edx, %eax
	addl	$1, %eax
	movl	%eax, -8(%rbp)
	jmp	.L6
.L4:
	movl	-4(%rbp), %eax
	shrl	%eax
	movl	%eax, -8(%rbp)
.L6:
	movl	-8(%rbp), %eax
	popq	%rbp
	.cfi_def_cfa 7, 8
	ret
	.cfi_endproc
.LFE0:
	.size	next, .-next
	.type	count, @function
count:
.LFB1:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register 6
	movq	%rdi, -40(%rbp)
	movl	%esi, -44(%rbp)
	movq	-40(%rbp), %rax
	movq	%rax, -24(%rbp)
	movl	-44(%rbp), %eax
	movl	%eax, -28(%rbp)
	movq	-24(%rbp), %rax
	movq	%rax, -8(%rbp)
	movq	-8(%rbp), %rax
	movl	(%rax), %eax
	addl	$1, %eax
	movl	%eax, %edx
	movq	-8(%rbp), %rax
	movl	%edx, (%rax)
	movl	-28(%rbp), %eax
	andl	$7, %eax
	cmpl	$1, %eax
	je	.L12
	cmpl	$7, %eax
	jne	.L7
.L12:
	movq	-24(%rbp), %rax
	addq	$4, %rax
	movq	%rax, -16(%rbp)
	movq	-16(%rbp), %rax
	movl	(%rax), %eax
	addl	$1, %eax
	movl	%eax, %edx
	movq	-16(%rbp), %rax
	movl	%edx, (%rax)
.L7:
	popq	%rbp
	.cfi_def_cfa 7, 8
	ret
	.cfi_endproc
.LFE1:
	.size	count, .-count
	.globl	task
	.type	task, @function
task:
.LFB2:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register 6
	subq	$40, %rsp
	movq	%rdi, -40(%rbp)
	movq	-40(%rbp), %rax
	movq	%rax, -24(%rbp)
	leaq	start(%rip), %rax
#APP
	mov (%rax), %eax
#NO_APP
	movl	%eax, -4(%rbp)
	movl	-4(%rbp), %eax
	movl	%eax, -8(%rbp)
	movl	-8(%rbp), %eax
	movl	%eax, -28(%rbp)
.L16:
	movl	-28(%rbp), %eax
	cmpl	$1, %eax
	je	.L18
	movl	-28(%rbp), %edx
	movq	-24(%rbp), %rax
	movl	%edx, %esi
	movq	%rax, %rdi
	call	count
	movl	-28(%rbp), %eax
	movl	%eax, %edi
	call	next
	movl	%eax, -12(%rbp)
	movl	-12(%rbp), %eax
	movl	%eax, -28(%rbp)
	jmp	.L16
.L18:
	movq	-24(%rbp), %rax
	movl	(%rax), %eax
	leave
	.cfi_def_cfa 7, 8
	ret
	.cfi_endproc
.LFE2:
	.size	task, .-task
	.globl	main
	.type	main, @function
main:
.LFB3:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register 6
	subq	$16, %rsp
	leaq	-16(%rbp), %rax
	movl	$0, (%rax)
	leaq	-16(%rbp), %rax
	addq	$4, %rax
	movl	$0, (%rax)
	leaq	-16(%rbp), %rax
	movq	%rax, %rdi
	call	task
	movl	%eax, -4(%rbp)
	cmpl	$500, -4(%rbp)
	jle	.L26
	movl	$1, %eax
	jmp	.L25
.L26:
	leaq	8+words(%rip), %rax
	movq	(%rax), %rcx
	leaq	-16(%rbp), %rax
	addq	$4, %rax
	movl	(%rax), %eax
	movl	%eax, %edi
	leaq	words(%rip), %rax
	movq	(%rax), %rax
	leaq	-16(%rbp), %rdx
	movl	(%rdx), %edx
	movl	%edx, %esi
	movq	%rcx, %r8
	movl	%edi, %ecx
	movq	%rax, %rdx
	leaq	string.2(%rip), %rax
	movq	%rax, %rdi
	movl	$0, %eax
	call	printf@PLT
	movl	%eax, -8(%rbp)
	movl	$0, %eax
.L25:
	leave
	.cfi_def_cfa 7, 8
	ret
	.cfi_endproc
.LFE3:
	.size	main, .-main
	.section	.data.rel.ro,"aw"
	.balign	16
	.type	words, @object
	.size	words, 16
words:
	.quad	string.0
	.quad	string.1
	.section	.rodata
	.balign	1
	.type	string.0, @object
	.size	string.0, 6
string.0:
	.ascii	"steps\000"
	.section	.rodata
	.balign	1
	.type	string.1, @object
	.size	string.1, 4
string.1:
	.ascii	"odd\000"
	.section	.data
	.balign	4
	.type	start, @object
	.size	start, 4
start:
	.ascii	"\033"
	.zero	3
	.section	.rodata
	.balign	1
	.type	string.2, @object
	.size	string.2, 14
string.2:
	.ascii	"%d %s, %d %s\012\000"
	.ident	"hunch 0.1.0"
	.section	.note.GNU-stack,"",@progbits
