// The loop that executes a function's instructions. A call in the program is a call here too.
#include "machine.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Value *reserve_values(Interpreter *machine, size_t count) {
    if (count > (size_t)(machine->values + MOST_VALUES - machine->free_values))
        stop_program(machine, "stack overflow: the open calls have more than %d IR values", MOST_VALUES);
    machine->free_values += count;
    return machine->free_values - count;
}

static Value evaluate(Interpreter *machine, const Frame *frame, const Instruction *value) {
    switch (value->opcode) {
    case OP_CONSTANT:
        return from_number(value->type, value->number);
    case OP_ADDRESS:
        return address_of_symbol(machine, value->symbol);
    case OP_UNDEFINED:
        return (Value){.undefined = ir_wrap(value->type, -1)};
    default:
        return frame->values[value->id];
    }
}

static void account_for(Interpreter *machine, const Frame *frame, const Instruction *instruction) {
    machine->opcode_counts[instruction->opcode]++;
    machine->function_counts[frame->function->symbol->id]++;
    if (machine->options.traces && (instruction->type == IR_VOID || instruction->opcode == OP_CALL))
        trace_instruction(frame, instruction, NULL);
}

static void define(const Interpreter *machine, const Frame *frame, const Instruction *instruction, Value value) {
    frame->values[instruction->id] = value;
    if (machine->options.traces && instruction->type != IR_VOID)
        trace_instruction(frame, instruction, &value);
}

// All phis take their values at once.
static void follow_edge(Interpreter *machine, Frame *frame, const Instruction *ending, uint32_t edge) {
    const Block *target = ending->exit.edges[edge].target;
    frame->next = target->first;
    if (target->first->opcode != OP_PHI)
        return;
    size_t position = 0;
    while (target->predecessors.items[position] != ending->block)
        position++;
    Value *incoming = machine->free_values, *next = incoming;
    FOR_EACH_PHI (phi, target)
        *reserve_values(machine, 1) = evaluate(machine, frame, phi->operands[position]);
    FOR_EACH_PHI (phi, target) {
        account_for(machine, frame, phi);
        define(machine, frame, phi, *next++);
        frame->next = phi->next;
    }
    machine->free_values = incoming;
}

static Value new_local(Interpreter *machine, uint64_t size, uint64_t alignment, const char *name) {
    Object *object = push_object(machine, OBJECT_LOCAL, size, alignment);
    object->name = name;
    return pointer_to_object(object);
}

static Value take_parameter(Interpreter *machine, const Frame *frame, uint32_t index) {
    Passing passing = frame->function->signature.parameters[index];
    if (!passing.size)
        return frame->arguments[index];
    Value copy = new_local(machine, passing.size, passing.alignment, NULL);
    copy_memory(machine, copy, frame->arguments[index], passing.size);
    return copy;
}

static Value dispatch(Interpreter *machine, Call call) {
    if (!call.address)
        stop_program(machine, "call through a null pointer");
    const Callee *callee = map_find(&machine->callees, &call.address, sizeof call.address);
    if (callee && callee->replacement) {
        for (uint32_t i = 0; i < call.signature->count; i++)
            defined(machine, call.arguments[i], "as an argument of a library function");
        return callee->replacement(machine, call);
    }
    if (!callee || !callee->function)
        return call_checked(machine, callee, call);
    if (ir_signatures_match(call.signature, &callee->function->signature))
        return run_function(machine, callee->function, call.arguments, NULL);
    size_t objects = machine->memory.object_count;
    Value result = run_from_registers(machine, callee->function, pass_in_registers(machine, call));
    pop_objects(machine, objects);
    return result;
}

static Value make_call(Interpreter *machine, const Frame *frame, const Instruction *instruction) {
    const Signature *signature = instruction->signature;
    Value *operands = reserve_values(machine, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = evaluate(machine, frame, instruction->operands[i]);
    void *address = as_pointer(defined(machine, operands[0], "as a function"));
    Value result = dispatch(machine, (Call){instruction, signature, operands + 1, address});
    if (signature->result.size)
        store_bytes(machine, operands[instruction->operand_count - 1], result, signature->result.size);
    machine->free_values = operands;
    if (instruction->type == IR_VOID)
        return (Value){0};
    return (Value){ir_wrap(instruction->type, result.bits), ir_wrap(instruction->type, result.undefined),
                   result.origin};
}

// An empty asm leaves in each output the input that shares its place.
static const Instruction *unchanged_output(const Instruction *statement, uint32_t index) {
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const char *constraint = statement->assembly->operands[i].constraint;
        if (isdigit((unsigned char)*constraint) && strtoul(constraint, NULL, 10) == index)
            return statement->operands[i];
    }
    return statement->operands[index];
}

static Int128 exact_result(Interpreter *machine, const Frame *frame, const Instruction *checked) {
    Number operands[2] = {0}, result;
    for (int i = 0; i < 2; i++)
        operands[i].integer = defined(machine, evaluate(machine, frame, checked->operands[i]), "in arithmetic").bits;
    ir_fold(checked->operation, IR_U128, operands[0], operands[1], &result);
    return result.integer;
}

// Every instruction but calls and the ends of blocks.
static Value perform(Interpreter *machine, const Frame *frame, const Instruction *instruction, Value first,
                     Value second) {
    switch (instruction->opcode) {
    case OP_PARAMETER:
        return take_parameter(machine, frame, instruction->index);
    case OP_SLOT:
        return new_local(machine, instruction->slot.size, instruction->slot.alignment, instruction->slot.name);
    case OP_ALLOCATE:
        return new_local(machine, (uint64_t)defined(machine, first, "as a size").bits, _Alignof(max_align_t), NULL);
    case OP_CHECKED:
        return (Value){.bits = ir_wrap(instruction->type, exact_result(machine, frame, instruction))};
    case OP_OVERFLOWED:
        return (Value){.bits = first.bits != exact_result(machine, frame, instruction->operands[0])};
    case OP_STACK_SAVE:
        return (Value){.bits = machine->memory.object_count};
    case OP_STACK_RESTORE:
        pop_objects(machine, (size_t)defined(machine, first, "as a place in the stack").bits);
        break;
    case OP_LOAD:
        second = load_value(machine, instruction->type, first);
        check_alias_class(machine, instruction, first);
        return second;
    case OP_STORE:
        store_value(machine, instruction->operands[1]->type, first, second);
        check_alias_class(machine, instruction, first);
        break;
    case OP_COPY:
        copy_memory(machine, first, second, instruction->memory.size);
        break;
    case OP_CLEAR:
        fill_memory(machine, first, 0, instruction->memory.size);
        break;
    case OP_VA_START:
        start_va_list(machine, first);
        break;
    case OP_ASM:
        if (*instruction->text)
            stop_program(machine, "the interpreter does not support assembly");
        return first;
    case OP_SIMD:
    case OP_SIMD_EFFECT:
        stop_program(machine, "the interpreter does not support x86 intrinsics");
    case OP_EXTENDED_ASM:
        if (instruction->assembly->text[strspn(instruction->assembly->text, " \t\n")])
            stop_program(machine, "the interpreter does not support assembly");
        break;
    case OP_ASM_OUTPUT:
        return evaluate(machine, frame, unchanged_output(instruction->operands[0], instruction->index));
    case OP_VECTOR:
        for (uint32_t lane = 0; lane < ir_type_size(instruction->type) / ir_type_size(instruction->operands[0]->type);
             lane++)
            first = with_lane(lane ? first : (Value){0}, instruction->operands[0]->type, lane,
                              evaluate(machine, frame, instruction->operands[lane % instruction->operand_count]));
        return first;
    case OP_EXTRACT:
        return lane_of(first, instruction->type, instruction->index);
    case OP_INSERT:
        return with_lane(first, instruction->operands[1]->type, instruction->index, second);
    case OP_LANEWISE:
        return compute_lanewise(machine, instruction, first, second);
    case OP_FACT:
    case OP_MARK:
    case OP_PROBE:
        break;
    default:
        return compute_pure(machine, instruction, first, second);
    }
    return (Value){0};
}

// A Value holds 16 bytes.
static bool is_too_wide(const Instruction *instruction) {
    const Signature *signature = instruction->opcode == OP_CALL     ? instruction->signature
                                 : instruction->opcode == OP_RETURN ? &instruction->block->function->signature
                                                                    : NULL;
    IrType type = instruction->opcode == OP_STORE ? instruction->operands[1]->type : instruction->type;
    return type == IR_V256 || type == IR_V512 || (signature && signature->result.size > sizeof(Int128));
}

// Runs until the function returns (true), or has called setjmp and has no landing yet (false).
static bool run_frame(Interpreter *machine, Frame *frame, Value *result) {
    for (;;) {
        const Instruction *instruction = frame->current = frame->next;
        frame->next = instruction->next;
        if (machine->has_signals)
            deliver_signals(machine);
        account_for(machine, frame, instruction);
        if (is_too_wide(instruction))
            stop_program(
                machine,
                "the interpreter does not support vectors of more than 16 bytes, or long double _Complex results");
        if (instruction->opcode == OP_CALL) {
            define(machine, frame, instruction, make_call(machine, frame, instruction));
            if (frame->needs_landing && !frame->landing)
                return false;
            continue;
        }
        Value operands[2] = {0};
        for (uint32_t i = 0; i < MINIMUM(instruction->operand_count, 2); i++)
            operands[i] = evaluate(machine, frame, instruction->operands[i]);
        uint32_t result_size = frame->function->signature.result.size;
        switch (instruction->opcode) {
        case OP_JUMP:
            follow_edge(machine, frame, instruction, 0);
            break;
        case OP_BRANCH:
            follow_edge(machine, frame, instruction, !defined(machine, operands[0], "as a condition").bits);
            break;
        case OP_SWITCH:
            follow_edge(machine, frame, instruction,
                        ir_switch_edge(instruction, (int64_t)defined(machine, operands[0], "in a switch").bits));
            break;
        case OP_RETURN:
            *result = result_size ? load_bytes(machine, operands[0], result_size) : operands[0];
            if (!frame->caller && frame->function == machine->main)
                defined(machine, *result, "as the exit status");
            return true;
        case OP_UNREACHABLE:
            stop_program(machine, "execution reached a place that should be unreachable");
        default:
            define(machine, frame, instruction, perform(machine, frame, instruction, operands[0], operands[1]));
        }
    }
}

// longjmp sets the frame's next instruction, and comes back here.
static void run_with_landing(Interpreter *machine, Frame *frame, Value *result) {
    jmp_buf landing;
    frame->landing = &landing;
    setjmp(landing);
    run_frame(machine, frame, result);
    frame->landing = NULL;
}

Value run_function(Interpreter *machine, const Function *function, const Value *arguments, const Registers *variadic) {
    Frame *caller = machine->frame;
    if (caller && caller->depth == DEEPEST_CALL)
        stop_program(machine, "stack overflow: calls are nested more than %d deep", DEEPEST_CALL);
    if (machine->stack_start - (uintptr_t)&caller > machine->own_stack_size / 8 * 7)
        stop_program(machine, "stack overflow: calls are nested too deeply for the interpreter's own stack");
    Frame frame = {caller,
                   function,
                   .next = function->blocks.items[0]->first,
                   .values = reserve_values(machine, function->value_count),
                   .arguments = arguments,
                   .variadic = variadic,
                   .first_object = machine->memory.object_count,
                   .depth = caller ? caller->depth + 1 : 1,
                   .serial = ++machine->serial};
    machine->frame = &frame;
    Value result;
    if (!run_frame(machine, &frame, &result))
        run_with_landing(machine, &frame, &result);
    pop_objects(machine, frame.first_object);
    machine->free_values = frame.values;
    machine->frame = caller;
    return result;
}
