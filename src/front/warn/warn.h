// Warnings about code that is valid but probably wrong. The parser calls these as it goes, and they change nothing.
// A false warning breaks a -Werror build, so each stays silent where it is unsure.
#ifndef HUNCH_FRONT_WARN_H
#define HUNCH_FRONT_WARN_H

#include "analysis/analysis.h"
#include "front/parse/parser.h"

static inline bool is_wanted(const Parser *parser, Warning warning) { return parser->front->warnings.is_on[warning]; }
static inline bool may_run(const Parser *parser) { return !parser->at.unevaluated_depth && !parser->at.quiet_depth; }

static inline const Expression *unconverted(const Expression *expression) {
    while (expression->kind == EXPRESSION_CONVERT)
        expression = expression->left;
    return expression;
}

// ---- operators.c

void check_binary(Parser *parser, const Token *symbol, const Expression *left, const Expression *right);
void check_arithmetic(Parser *parser, Opcode opcode, const Expression *left, const Expression *right,
                      Position position);
void check_arms(Parser *parser, const Expression *if_true, const Expression *if_false);
void check_narrowing(Parser *parser, const Expression *value, const Type *type);
void check_index(Parser *parser, const Expression *base, const Expression *index, Position position);
void check_sizeof(Parser *parser, const Expression *operand, Position position);
void check_size_argument(Parser *parser, const Entity *function, const Expressions *arguments);

// ---- conversions.c

void check_implicit_conversion(Parser *parser, const Expression *value,
                               const Type *type); // one that the source does not write
void check_bit_field_store(Parser *parser, const Expression *value, const Member *member);
bool is_constant_if_optimized(const Expression *value); // it is made of constants and const variables

// ---- limits.c

void check_cast(Parser *parser, const Expression *operand, const Type *type, Position position);
void check_comparison(Parser *parser, Opcode opcode, const Expression *left, const Expression *right,
                      Position position);
void check_null_arguments(Parser *parser, const Entity *function, const Expressions *arguments);

// ---- statements.c

void check_discarded(Parser *parser, const Expression *value);
void check_returned(Parser *parser, const Expression *value);
void check_indentation(Parser *parser, const Token *guard, const Token *body); // at the token after the body
void check_dangling_else(Parser *parser, const Statement *statement);
bool may_be_fallen_into(const Parser *parser); // at a `case` or `default`
void check_switch(Parser *parser, const Statement *statement, const Type *written_type);

// ---- declarations.c

void check_shadowing(Parser *parser, const Entity *entity); // before it is bound
void check_unused(Parser *parser, const Entity *entity);    // as its scope ends
void check_deprecation(Parser *parser, const Entity *entity, Position position);
void check_declaration(Parser *parser, const Specifiers *specifiers, const Declarator *declarator); // with linkage
void check_definition(Parser *parser, const Specifiers *specifiers,
                      const Declarator *declarator); // before it is declared

void check_format(Parser *parser, const Entity *function, const Expressions *arguments, Position position); // format.c

// ---- uninitialized.c and unset_paths.c

void check_uninitialized(Front *front, const FunctionBody *body, const Function *function);
const Entity *called_entity(Front *front, const Instruction *call); // NULL for any other instruction
bool is_stored_back(const Instruction *load);
bool always_runs(const Function *function, const Dominators *dominators, const Block *block);
// By the id of a variable's slot: a read that some input brings about before any store, or NULL.
const Instruction **find_unset_reads(Arena *arena, Front *front, const FunctionBody *body, const Function *function,
                                     const Dominators *dominators);

#endif
