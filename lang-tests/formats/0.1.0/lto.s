	.section	.hunch.ir,"e",@progbits
	.string	"; options 2 0 0 0 0 1\012hunch-ir 1 \042sample.c\042\012symbol @words internal defined read_only size 16 align 16 data \042\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\134000\042 pointer 0 @string.0 0 pointer 8 @string.1 0 at \042sample.c\042 7:26\012symbol @string.0 internal defined read_only string size 6 align 1 data \042steps\134000\042\012symbol @string.1 internal defined read_only string size 4 align 1 data \042odd\134000\042\012symbol @start internal defined size 4 align 4 data \042\134033\042 at \042sample.c\042 8:26\012symbol @next internal function defined at \042sample.c\042 10:17\012symbol @count internal function defined at \042sample.c\042 12:13\012symbol @task external function defined at \042sample.c\042 21:5\012symbol @main external function defined at \042sample.c\042 30:5\012symbol @printf external function at \042sample.c\042 2:5\012symbol @string.2 internal defined read_only string size 14 align 1 data \042%d %s, %d %s\134012\134000\042\012\012function @next (u32) u32 {\012b0:\012    %0 = ptr slot size 4 align 4\012    %1 = ptr slot size 4 align 4 name \042n\042\012    %2 = u32 parameter index 0 at 10:17\012    store %1, %2 alias 1 at 10:17\012    jump to b1 at 10:17\012b1:\012    %5 = u32 load %1 alias 1 at 10:43\012    %6 = u32 remainder %5, u32 2 at 10:45\012    %7 = bool not_equal %6, u32 0 at 10:45\012    branch %7 to b2, b3 at 10:45\012b2:\012    %9 = u32 load %1 alias 1 at 10:55\012    %10 = u32 multiply u32 3, %9 at 10:53\012    %11 = u32 add %10, u32 1 at 10:57\012    store %0, %11 alias 1 at 10:57\012    jump to b4 at 10:57\012b3:\012    %14 = u32 load %1 alias 1 at 10:63\012    %15 = u32 divide %14, u32 2 at 10:65\012    store %0, %15 alias 1 at 10:65\012    jump to b4 at 10:65\012b4:\012    %18 = u32 load %0 alias 1 at 10:65\012    return %18 at 10:36\012}\012\012function @count (ptr, u32) void {\012b0:\012    %0 = ptr slot size 4 align 4 name \042n\042\012    %1 = ptr slot size 8 align 8 name \042totals\042\012    %2 = ptr parameter index 0 at 12:13\012    store %1, %2 alias 1 at 12:13\012    %4 = u32 parameter index 1 at 12:13\012    store %0, %4 alias 1 at 12:13\012    jump to b1 at 12:13\012b1:\012    %7 = ptr load %1 alias 1 at 13:5\012    %8 = i32 load %7 alias 2 at 13:18\012    %9 = i32 add %8, i32 1 at 13:18\012    store %7, %9 alias 2 at 13:18\012    %11 = u32 load %0 alias 1 at 14:13\012    %12 = u32 remainder %11, u32 8 at 14:15\012    %13 = i32 convert %12 at 14:5\012    switch %13 to b4, b2, b3 case 1 1 1 case 7 7 2 at 14:5\012b2:\012    jump to b3 at 16:5\012b3:\012    %16 = ptr load %1 alias 1 at 17:9\012    %17 = ptr element %16, i64 4 scale 1 at 17:9\012    %18 = i32 load %17 alias 6 at 17:20\012    %19 = i32 add %18, i32 1 at 17:20\012    store %17, %19 alias 6 at 17:20\012    jump to b4 at 17:20\012b4:\012    return at 19:1\012}\012\012function @task (ptr) i32 {\012b0:\012    %0 = ptr slot size 4 align 4 name \042n\042\012    %1 = ptr slot size 8 align 8 name \042totals\042\012    %2 = ptr parameter index 0 at 21:5\012    store %1, %2 alias 1 at 21:5\012    jump to b1 at 21:5\012b1:\012    %5 = u32 load @start alias 1 volatile at 22:18\012    store %0, %5 alias 1 at 22:18\012    jump to b2 at 23:40\012b2:\012    %8 = u32 load %0 alias 1 at 23:47\012    %9 = bool not_equal %8, u32 1 at 23:49\012    branch %9 to b3, b5 at 23:49\012b3:\012    %11 = u32 load %0 alias 1 at 24:23\012    %12 = ptr load %1 alias 1 at 24:15\012    call @count, %12, %11 as (ptr, u32) void at 24:9\012    %14 = u32 load %0 alias 1 at 25:18\012    %15 = u32 call @next, %14 as (u32) u32 at 25:13\012    store %0, %15 alias 1 at 25:11\012    jump to b4 at 25:11\012b4:\012    jump to b2 at 23:40\012b5:\012    %19 = ptr load %1 alias 1 at 27:12\012    %20 = i32 load %19 alias 2 at 27:20\012    return %20 at 27:5\012}\012\012function @main () i32 {\012b0:\012    %0 = ptr slot size 8 align 4 name \042totals\042\012    jump to b1 at 30:5\012b1:\012    store %0, i32 0 at 31:19\012    %3 = ptr element %0, i64 4 scale 1 at 31:19\012    store %3, i32 0 at 31:19\012    %5 = i32 call @task, %0 as (ptr) i32 at 32:9\012    %6 = bool greater %5, i32 500 at 32:23\012    branch %6 to b2, b3 at 32:23\012b2:\012    return i32 1 at 33:9\012b3:\012    jump to b4 at 33:9\012b4:\012    %10 = ptr element @words, i64 1 scale 8 at 34:71\012    %11 = ptr load %10 alias 1 at 34:71\012    %12 = ptr element %0, i64 4 scale 1 at 34:71\012    %13 = i32 load %12 alias 6 at 34:61\012    %14 = ptr element @words, i64 0 scale 8 at 34:49\012    %15 = ptr load %14 alias 1 at 34:49\012    %16 = i32 load %0 alias 2 at 34:37\012    %17 = i32 call @printf, @string.2, %16, %15, %13, %11 as (ptr, ..., i32, ptr, i32, ptr) i32 at 34:5\012    return i32 0 at 35:1\012}\012"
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
	call	*printf@GOTPCREL(%rip)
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
