"""Each function passes its parameters on in another order. Its caller watches the saved registers, and its callee the stack."""

from functools import partial
from typing import Any

import small
from grading import Case, Grader, require, require_equal
from small.checking import answers, using_the_answer

WATCHED = (*small.CALLEE_SAVED, "%rbp")
# watch(f) calls f(1, ..., 9) with a mark in each register that must be kept, and gives -1 if one is lost.
CALLER = "\n".join([
    ".text", ".globl watch", "watch:", *(f"pushq {register}" for register in WATCHED), "movq %rdi, %rax",
    *(f"movq ${-7 - i}, {register}" for i, register in enumerate(WATCHED)), "pushq $9; pushq $8; pushq $7",
    "movq $1, %rdi; movq $2, %rsi; movq $3, %rdx; movq $4, %rcx; movq $5, %r8; movq $6, %r9; call *%rax; addq $24, %rsp; movq $-1, %rdx",
    *(f"cmpq ${-7 - i}, {register}; cmovne %rdx, %rax" for i, register in enumerate(WATCHED)),
    *(f"popq {register}" for register in reversed(WATCHED)), "ret\n"])
MEANINGS = {"-1": "a callee-saved register was lost", "-2": "the stack was not aligned at the call"}


def callee(count: int) -> str:
    """Gives its arguments as the digits of one number."""
    digits = " + ".join(f"a{i} * {10 ** (count - 1 - i)}" for i in range(count))
    parameters = ", ".join(f"long a{i}" for i in range(count))
    return f"long digits{count}({parameters}) {{ return (long)__builtin_frame_address(0) % 16 ? -2 : {digits}; }}\n"


def check(grader: Grader, counts: range, registers: tuple[str, ...]) -> str:
    random, questions, expected = grader.random, list[dict[str, Any]](), []
    for count in [*counts] * 6:
        frame = 8 * random.randrange(count, count + 3)
        places = random.sample([*registers, *(f"-{offset}(%rbp)" for offset in range(8, frame + 1, 8))], count)
        values = {**{place: number for number, place in enumerate(places, 1)}, "$3": 3}
        arguments = random.sample(list(values), count)
        questions.append({"parameters": places, "registers": sorted(set(places) & set(registers)), "frame": frame,
                          "calls": [{"callee": f"digits{count}", "arguments": arguments, "result": random.choice(places)}]})
        expected.append("".join(str(values[argument]) for argument in arguments))
    assembly = CALLER
    for number, (question, answer) in enumerate(zip(questions, answers(grader, questions))):
        with using_the_answer(str(question)):
            assembly += "\n".join([f".globl f{number}", f"f{number}:", *answer["prologue"], *answer["calls"][0],
                                   f"movq {question['calls'][0]['result']}, %rax", *answer["epilogue"], ""])
    main = "".join(f'{{ void f{number}(void); printf("%ld\\n", watch(f{number})); }}\n' for number in range(len(questions)))
    driver = f"int printf(const char *, ...);\nlong watch(void (*)(void));\n{''.join(map(callee, counts))}int main(void) {{\n{main}}}\n"
    yours = grader.write("yours.s", assembly + '.section .note.GNU-stack,"",@progbits\n')
    printed = grader.output_of(grader.write("main.c", driver), yours).split()
    require(len(printed) == len(questions), "the program ended early")
    for question, right, found in zip(questions, expected, printed):
        require_equal(MEANINGS.get(found, "the callee got other arguments"), str(question), right, found)
    return f"{len(questions)} functions are right"


def cases(grader: Grader) -> dict[str, Case]:
    every = small.CALLER_SAVED + small.CALLEE_SAVED
    return {"moves": partial(check, grader, range(1, 7), small.CALLER_SAVED), "saved registers": partial(check, grader, range(1, 7), every),
            "arguments on the stack": partial(check, grader, range(7, 10), every)}
