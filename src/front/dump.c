// --emit=ast: the typed syntax tree, one node a line, children indented.
#include "syntax.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { DEEPEST_INDENT = 200 };

typedef struct Dumper {
    Front *front;
    Text *output;
} Dumper;

static void dump_statement(Dumper *dumper, const Statement *statement, int depth);
static void dump_expression(Dumper *dumper, const Expression *expression, int depth);

static void start_node(Dumper *dumper, const char *kind, int depth) {
    text_format(dumper->output, "%*s", 2 * MINIMUM(depth, DEEPEST_INDENT), "");
    for (; *kind; kind++)
        text_format(dumper->output, "%c", tolower((unsigned char)*kind));
}

static void end_line(Dumper *dumper, Position position) {
    FrontJob *job = dumper->front->job;
    const char *name = position.source ? position.source->name : "";
    const char *file = job->places.count ? LAST(job->places).file : NULL;
    if (!file || strcmp(file, name) != 0)
        file = arena_string(job->arena, name, strlen(name));
    PUSH(job->arena, job->places, ((Location){file, position.line, position.column}));
    text_add(dumper->output, "\n");
}

static void end_node(Dumper *dumper, const Type *type, Position position) {
    if (type)
        text_format(dumper->output, " '%s'", type_text(dumper->front, type));
    text_format(dumper->output, " <%u:%u>", position.line, position.column);
    end_line(dumper, position);
}

static void add_name(Dumper *dumper, const Name *name) {
    text_format(dumper->output, " %s", name ? name->text : "<unnamed>");
}

static void dump_initializer(Dumper *dumper, const Initializer *initializer, int depth) {
    for (size_t i = 0; initializer && i < initializer->items.count; i++) {
        const InitializerItem *item = &initializer->items.items[i];
        start_node(dumper, item->value ? "set" : "clear", depth);
        text_format(dumper->output, " at byte %" PRIu64, item->offset);
        end_line(dumper, item->value ? item->value->position : (Position){0});
        dump_expression(dumper, item->value, depth + 1);
    }
}

static void dump_expression(Dumper *dumper, const Expression *expression, int depth) {
    static const char *const KINDS[] = {
#define X(name) #name,
        EXPRESSION_KINDS(X)
#undef X
    };
    if (!expression)
        return;
    ExpressionKind kind = expression->kind;
    start_node(dumper,
               kind == EXPRESSION_OPERATION || kind == EXPRESSION_PRIMITIVE ? OPCODES[expression->opcode].name
                                                                            : KINDS[kind],
               depth);
    if (kind == EXPRESSION_CONSTANT) {
        text_format(dumper->output, " %.21Lg",
                    is_floating(expression->type) ? expression->number.real : (long double)expression->number.integer);
    } else if (kind == EXPRESSION_STRING) {
        text_add(dumper->output, " ");
        text_add_quoted(dumper->output, expression->bytes, expression->size - 1);
    } else if (kind == EXPRESSION_ENTITY || kind == EXPRESSION_MEMBER) {
        add_name(dumper, kind == EXPRESSION_ENTITY ? expression->entity->name : expression->member->name);
    }
    end_node(dumper, expression->type, expression->position);
    if (kind == EXPRESSION_BLOCK)
        dump_statement(dumper, expression->block, depth + 1);
    if (kind == EXPRESSION_CONDITIONAL)
        dump_expression(dumper, expression->third, depth + 1);
    if (kind != EXPRESSION_BOUND)
        dump_expression(dumper, kind == EXPRESSION_LET ? expression->left->left : expression->left, depth + 1);
    dump_expression(dumper, expression->right, depth + 1);
    if (kind == EXPRESSION_LITERAL)
        dump_initializer(dumper, expression->initializer, depth + 1);
    for (size_t i = 0; (kind == EXPRESSION_CALL || kind == EXPRESSION_PRIMITIVE) && i < expression->arguments->count;
         i++)
        dump_expression(dumper, expression->arguments->items[i], depth + 1);
}

static void dump_statement(Dumper *dumper, const Statement *statement, int depth) {
    static const char *const KINDS[] = {
#define X(name) #name,
        STATEMENT_KINDS(X)
#undef X
    };
    for (; statement; statement = statement->next) {
        start_node(dumper, KINDS[statement->kind], depth);
        if (statement->entity || (statement->label && statement->label->name))
            add_name(dumper, statement->entity ? statement->entity->name : statement->label->name);
        end_node(dumper, statement->entity ? statement->entity->type : NULL, statement->position);
        dump_initializer(dumper, statement->initializer, depth + 1);
        dump_statement(dumper, statement->kind == STATEMENT_LOOP ? statement->otherwise : NULL, depth + 1);
        dump_expression(dumper, statement->value, depth + 1);
        dump_expression(dumper, statement->step, depth + 1);
        for (size_t i = 0; statement->extended_asm && i < statement->extended_asm->operands.count; i++)
            dump_expression(dumper, statement->extended_asm->operands.items[i], depth + 1);
        dump_statement(dumper, statement->body, depth + 1);
        dump_statement(dumper, statement->kind == STATEMENT_IF ? statement->otherwise : NULL, depth + 1);
    }
}

static void dump_entity(Dumper *dumper, const char *kind, const Entity *entity, int depth) {
    start_node(dumper, kind, depth);
    add_name(dumper, entity->name);
    end_node(dumper, entity->type, entity->position);
}

void dump_function(Front *front, const FunctionBody *body, Text *output) {
    Dumper dumper = {front, output};
    dump_entity(&dumper, "function", body->entity, 0);
    for (size_t i = 0; i < body->parameters.count; i++)
        dump_entity(&dumper, "parameter", body->parameters.items[i], 1);
    dump_statement(&dumper, body->body, 1);
}

void dump_variable(Front *front, const Entity *entity, const Initializer *initializer, Text *output) {
    Dumper dumper = {front, output};
    dump_entity(&dumper, "variable", entity, 0);
    dump_initializer(&dumper, initializer, 1);
}
