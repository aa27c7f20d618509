// Lowers statements and whole functions.
#include "analysis/analysis.h"
#include "lower.h"

#include <stdlib.h>
#include <string.h>

void continue_in(Lowering *lowering, Block *block) {
    ir_jump(&lowering->at, block);
    lowering->at.block = block;
}

void end_path(Lowering *lowering) { lowering->at.block = ir_new_block(lowering->function); }

static Block *block_of(Lowering *lowering, Label *label) {
    return label->block ? label->block : (label->block = ir_new_block(lowering->function));
}

static void lower_controlling(Lowering *lowering, Expression *condition, Block *if_true, Block *if_false) {
    open_full_expression(lowering);
    lower_condition(lowering, condition, if_true, if_false);
    close_scope(lowering);
}

// The value must be a scalar, or be used no further.
static Instruction *lower_full_expression(Lowering *lowering, Expression *expression) {
    open_full_expression(lowering);
    Instruction *value = lower_value(lowering, expression);
    close_scope(lowering);
    return value;
}

static void lower_if(Lowering *lowering, Statement *statement) {
    Block *join = ir_new_block(lowering->function);
    for (; statement && statement->kind == STATEMENT_IF; statement = statement->otherwise) {
        Block *then = ir_new_block(lowering->function), *otherwise = ir_new_block(lowering->function);
        lower_controlling(lowering, statement->value, then, otherwise);
        lowering->at.block = then;
        lower_statement(lowering, statement->body);
        ir_jump(&lowering->at, join);
        lowering->at.block = otherwise;
    }
    if (statement)
        lower_statement(lowering, statement);
    continue_in(lowering, join);
}

static void emit_fact(Lowering *lowering, const Statement *statement, FactKind kind) {
    locate(lowering, statement->position);
    Instruction *fact = ir_emit(&lowering->at, OP_FACT, IR_VOID, NULL, NULL);
    fact->fact.kind = kind;
    fact->fact.loop = statement->loop_number;
    fact->fact.minimum = statement->minimum;
    // The public suites do not count the last trip of a `while (1)`, which only finds its way out.
    const Expression *test = statement->value;
    bool is_endless =
        statement->kind == STATEMENT_LOOP &&
        (!test || (test->kind == EXPRESSION_CONSTANT && !ir_number_is_zero(test->type->machine, test->number)));
    fact->fact.maximum = statement->maximum + is_endless;
    fact->fact.text = module_string(lowering->unit, statement->text);
}

static void lower_loop(Lowering *lowering, Statement *loop) {
    Block *top = ir_new_block(lowering->function),
          *body = loop->tests_last || !loop->value ? top : ir_new_block(lowering->function);
    open_block(lowering);
    if (loop->otherwise)
        lower_statement(lowering, loop->otherwise);
    if (loop->loop_number)
        emit_fact(lowering, loop, FACT_LOOP_ENTRY);
    continue_in(lowering, top);
    if (body != top)
        lower_controlling(lowering, loop->value, body, block_of(lowering, loop->end));
    lowering->at.block = body;
    if (loop->loop_number)
        emit_fact(lowering, loop, FACT_LOOP_BODY);
    lower_statement(lowering, loop->body);
    continue_in(lowering, block_of(lowering, loop->label));
    if (loop->step)
        lower_full_expression(lowering, loop->step);
    locate(lowering, loop->position);
    if (loop->tests_last)
        lower_controlling(lowering, loop->value, top, block_of(lowering, loop->end));
    else
        ir_jump(&lowering->at, top);
    lowering->at.block = block_of(lowering, loop->end);
    run_cleanups(lowering, loop->cleanups, loop->outer_cleanups);
    close_scope(lowering);
}

static int compare_cases(const void *left, const void *right) {
    const SwitchCase *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

// The IR switches on signed values, so an unsigned range that crosses the sign bit becomes two.
void emit_switch(Lowering *lowering, Instruction *value, const Case *cases, size_t count, Block *otherwise) {
    IrType type = ir_integer_type(ir_type_size(value->type), true);
    Instruction *ending = ir_emit(&lowering->at, OP_SWITCH, IR_VOID, ir_convert(&lowering->at, type, value), NULL);
    SwitchCase *ranges = ending->exit.cases = NEW_ARRAY(&lowering->unit->module->arena, SwitchCase, count + 1);
    ir_set_edge_count(lowering->function, ending, (uint32_t)count + 1);
    ending->exit.edges[0].target = otherwise;
    for (uint32_t i = 0; i < count; i++) {
        int64_t low = (int64_t)ir_wrap(type, cases[i].low), high = (int64_t)ir_wrap(type, cases[i].high),
                most = type == IR_I32 ? INT32_MAX : INT64_MAX;
        ending->exit.edges[i + 1].target = block_of(lowering, cases[i].label);
        if (low > high)
            ranges[ending->exit.case_count++] = (SwitchCase){low, most, i + 1};
        ranges[ending->exit.case_count++] = (SwitchCase){low > high ? ~most : low, high, i + 1};
    }
    qsort(ranges, ending->exit.case_count, sizeof *ranges, compare_cases);
}

static void emit_comparisons(Lowering *lowering, Instruction *value, const Case *cases, size_t count,
                             Block *otherwise) {
    for (size_t i = 0; i < count; i++) {
        Block *next = ir_new_block(lowering->function);
        Instruction *is_above =
            operate(lowering, OP_GREATER_EQUAL, value, integer(lowering, value->type, cases[i].low));
        Instruction *is_below = operate(lowering, OP_LESS_EQUAL, value, integer(lowering, value->type, cases[i].high));
        ir_branch(&lowering->at, operate(lowering, OP_AND, is_above, is_below), block_of(lowering, cases[i].label),
                  next);
        lowering->at.block = next;
    }
    ir_jump(&lowering->at, otherwise);
}

static void lower_switch(Lowering *lowering, Statement *statement) {
    Instruction *value = lower_full_expression(lowering, statement->value);
    locate(lowering, statement->position);
    (ir_type_size(value->type) > 8 ? emit_comparisons : emit_switch)(
        lowering, value, statement->cases.items, statement->cases.count,
        block_of(lowering, statement->label ? statement->label : statement->end));
    end_path(lowering);
    lower_statement(lowering, statement->body);
    continue_in(lowering, block_of(lowering, statement->end));
}

static void lower_computed_goto(Lowering *lowering, Statement *statement) {
    if (!lowering->dispatch) {
        lowering->dispatch = ir_new_block(lowering->function);
        lowering->goto_target = ir_slot(lowering->function, sizeof(int64_t), sizeof(int64_t), NULL);
    }
    Instruction *target = lower_full_expression(lowering, statement->value);
    ir_store(&lowering->at, lowering->goto_target, ir_convert(&lowering->at, IR_I64, target));
    ir_jump(&lowering->at, lowering->dispatch);
    end_path(lowering);
}

static void lower_dispatch(Lowering *lowering) {
    size_t count = lowering->body->addressed_labels.count;
    Case *cases = NEW_ARRAY(&lowering->unit->front->arena, Case, count);
    for (size_t i = 0; i < count; i++)
        cases[i] = (Case){i, i, lowering->body->addressed_labels.items[i]};
    Block *nowhere = ir_new_block(lowering->function);
    lowering->at.block = lowering->dispatch;
    Instruction *number = ir_load(&lowering->at, IR_I64, lowering->goto_target);
    if (count) {
        Instruction *first = ir_address(lowering->function, symbol_for(lowering->unit, lowering->body->label_bytes));
        number = ir_emit(&lowering->at, OP_SUBTRACT, IR_I64, number, ir_convert(&lowering->at, IR_I64, first));
    }
    emit_switch(lowering, number, cases, count, nowhere);
    lowering->at.block = nowhere;
    ir_emit(&lowering->at, OP_UNREACHABLE, IR_VOID, NULL, NULL);
}

void emit_return(Lowering *lowering, Instruction *value) {
    const Type *type = lowering->body->entity->type->target;
    Passing result = lowering->function->signature.result;
    if (lowering->ms_words) {
        value = ms_result(lowering, value);
    } else if (lowering->result_place) {
        value = lowering->result_place;
    } else if (result.type == IR_VOID) {
        value = NULL;
    } else if (!value) {
        value = result.size ? new_temporary(lowering, type) : ir_undefined(lowering->function, result.type);
    }
    ir_emit(&lowering->at, OP_RETURN, IR_VOID, value, NULL);
}

static void lower_return(Lowering *lowering, Statement *statement) {
    Instruction *value = NULL;
    Cleanup *cleanup = next_call(statement->cleanups);
    open_full_expression(lowering);
    if (statement->value && lowering->result_place)
        lower_result(lowering, statement->value);
    else if (statement->value)
        value = lower_value(lowering, statement->value);
    locate(lowering, statement->position);
    if (cleanup) {
        PUSH(&lowering->unit->front->arena, lowering->result_copies, NULL); // a cleanup may change what was copied
        return_through_cleanups(lowering, cleanup, value);
    } else {
        emit_return(lowering, value);
    }
    close_scope(lowering);
    end_path(lowering);
}

void lower_statements(Lowering *lowering, Statement *first) {
    for (; first; first = first->next)
        lower_statement(lowering, first);
}

void lower_statement(Lowering *lowering, Statement *statement) {
    locate(lowering, statement->position);
    if (statement->kind != STATEMENT_LABEL)
        note_span(lowering, statement->span);
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        if (statement->is_scope)
            open_block(lowering);
        lower_statements(lowering, statement->body);
        run_cleanups(lowering, statement->cleanups, statement->outer_cleanups);
        if (statement->is_scope)
            close_scope(lowering);
        break;
    case STATEMENT_EXPRESSION:
        if (statement->value)
            lower_full_expression(lowering, statement->value);
        break;
    case STATEMENT_ASM:
        open_full_expression(lowering);
        if (statement->extended_asm)
            lower_extended_asm(lowering, statement->extended_asm, statement->position);
        else
            ir_emit(&lowering->at, OP_ASM, IR_VOID, NULL, NULL)->text = module_string(lowering->unit, statement->text);
        close_scope(lowering);
        break;
    case STATEMENT_DECLARATION:
        open_full_expression(lowering);
        lower_declaration(lowering, statement);
        close_scope(lowering);
        break;
    case STATEMENT_IF:
        lower_if(lowering, statement);
        break;
    case STATEMENT_LOOP:
        lower_loop(lowering, statement);
        break;
    case STATEMENT_SWITCH:
        lower_switch(lowering, statement);
        break;
    case STATEMENT_LABEL:
        lowering->last_target = statement->label->name ? lowering->scope_count : lowering->last_target;
        continue_in(lowering, block_of(lowering, statement->label));
        resume_lifetimes(lowering, statement->label);
        note_span(lowering, statement->span);
        break;
    case STATEMENT_COMPUTED_GOTO:
        lower_computed_goto(lowering, statement);
        break;
    case STATEMENT_FACT:
        emit_fact(lowering, statement, statement->fact);
        break;
    case STATEMENT_GOTO:
        run_cleanups(lowering, statement->cleanups, statement->label->cleanups);
        ir_jump(&lowering->at, block_of(lowering, statement->label));
        end_path(lowering);
        break;
    case STATEMENT_RETURN:
        lower_return(lowering, statement);
        break;
    }
}

static Instruction *emit_parameter(Lowering *lowering, uint32_t index) {
    Instruction *parameter =
        ir_emit(&lowering->at, OP_PARAMETER, lowering->function->signature.parameters[index].type, NULL, NULL);
    parameter->index = index;
    return parameter;
}

static void start_function(Lowering *lowering, Symbol *symbol) {
    const FunctionBody *body = lowering->body;
    const Type *type = body->entity->type;
    size_t count = body->parameters.count;
    const Type **passed = NEW_ARRAY(&lowering->unit->front->arena, const Type *, count);
    for (size_t i = 0; i < count; i++)
        passed[i] = type->has_prototype && body->is_old_style ? type->parameters.items[i]->type
                    : body->is_old_style                      ? argument_type(body->parameters.items[i]->type)
                                                              : body->parameters.items[i]->type;
    bool has_entry = type->is_ms_abi && !body->entity->attributes.is_naked;
    Signature signature =
        has_entry ? ms_body_signature(lowering, type->target)
                  : lower_signature(lowering, type->target, passed, count, type->is_variadic ? count : SIZE_MAX);
    lowering->function = lowering->at.function = ir_define_function(lowering->unit->module, symbol, signature);
    end_path(lowering);
    locate(lowering, body->entity->position);
    uint32_t index = 0;
    if (has_entry)
        lowering->ms_words = emit_parameter(lowering, index++);
    else if (is_returned_in_memory(type->target))
        lowering->result_place = emit_parameter(lowering, index++);
    const Passing *passings = classify_arguments(&lowering->unit->front->arena, type->target, passed, count);
    for (size_t i = 0; i < count; i++) {
        Entity *parameter = body->parameters.items[i];
        Instruction *value = has_entry                     ? load_ms_parameter(lowering, i, passed[i])
                             : passings[i].type != IR_VOID ? emit_parameter(lowering, index++)
                                                           : NULL;
        if (!has_entry && is_pointer(parameter->type) && (parameter->type->qualifiers & QUALIFIER_RESTRICT))
            lowering->function->signature.parameters[value->index].is_restrict = true;
        if (is_record(passed[i]))
            give_storage(lowering, parameter, value);
        else
            store_place(lowering,
                        whole_place(lowering, variable_address(lowering, parameter),
                                    without_atomic(lowering->unit->front, parameter->type)),
                        ir_convert(&lowering->at, parameter->type->machine, value));
    }
    start_ms_list(lowering);
    mark_accesses(lowering);
    continue_in(lowering, ir_new_block(lowering->function));
}

static void define_label_bytes(Unit *unit, const FunctionBody *body) {
    Symbol *symbol = symbol_for(unit, body->label_bytes);
    symbol->flags |= SYMBOL_DEFINED | SYMBOL_READ_ONLY;
    symbol->size = body->addressed_labels.count;
}

void lower_function(Unit *unit, const FunctionBody *body) {
    Lowering lowering = {unit, .body = body};
    const Entity *entity = body->entity;
    Symbol *symbol = symbol_for(unit, body->entity);
    if ((symbol->flags & SYMBOL_DEFINED) && !(symbol->function && entity->attributes.is_gnu_inline)) {
        error_at(unit->front, entity->position, "the symbol '%s' is already defined", symbol->name);
        return;
    }
    const FrontOptions *options = unit->front->options;
    lowering.wraps = is_chosen(symbol->options.wraps, options->wraps);
    lowering.has_strict_aliasing = options->strict_aliasing && is_chosen(symbol->options.strict_aliasing, true);
    lowering.sanitizers = options->sanitizers & SANITIZE_UNDEFINED & ~entity->attributes.unsanitized;
    lowering.sanitizers |= options->traps_overflow ? SANITIZE_SIGNED_OVERFLOW : 0;
    if (body->label_bytes)
        define_label_bytes(unit, body);
    open_block(&lowering);
    start_function(&lowering, symbol);
    lowering.function->end = module_location(unit, body->end);
    if (body->unwinds_cleanups)
        start_unwind_record(&lowering);
    lower_statement(&lowering, body->body);
    locate(&lowering, body->end);
    bool is_main = !strcmp(entity->name->text, "main") && entity->type->target->machine == IR_I32;
    const Block *last = lowering.at.block;
    emit_return(&lowering, is_main ? integer(&lowering, IR_I32, 0) : NULL);
    close_scope(&lowering);
    if (lowering.dispatch)
        lower_dispatch(&lowering);
    Function *function = lowering.function;
    ir_tidy(function);
    if (!finish_lifetimes(&lowering)) // otherwise a poisoned variable could become the caller's
        elide_copies(&lowering);
    forget_needless_scopes(function);
    describe_what_follows(&lowering);
    if (last->id < function->blocks.count && !is_main && entity->type->target->kind != TYPE_VOID &&
        !entity->attributes.is_naked)
        warn_at(unit->front, WARNING_RETURN_TYPE, body->end, "'%s' can reach its end without returning a value",
                entity->name->text);
}
