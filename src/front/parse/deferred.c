// The always_inline functions of system headers. <immintrin.h> has thousands, so a body is kept as tokens until
// something calls it, and is then parsed after the declaration that did.
#include "parser.h"
#include "target/intrinsics.h"

typedef struct DeferredBody {
    FunctionBody *function;
    const Step *step;
    Tokens tokens;
} DeferredBody;

void defer_body(Parser *parser, FunctionBody *function, const Step *step) {
    DeferredBody *body = function->entity->deferred = NEW(parser->arena, DeferredBody);
    *body = (DeferredBody){function, .step = step};
    for (long depth = parser->brace_depth; !body->tokens.count || parser->brace_depth > depth; advance(parser)) {
        if (at(parser, TOKEN_END))
            fatal_at(parser->front, body->tokens.items[0].position, "this '{' has no matching '}'");
        PUSH(parser->arena, body->tokens, parser->token);
    }
}

// The fault is shown where the program calls the function, and not in the header.
static void require_supported(Parser *parser, const Entity *entity, Position position) {
    const Tokens *tokens = &entity->deferred->tokens;
    for (const Token *token = tokens->items; token < END(*tokens); token++)
        if (token->name && starts_with(token->name->text, INTRINSIC_PREFIX) &&
            !find_x86_builtin(token->name->text, &(Builtin){0}))
            reject(parser->front, position, "'%s' is not supported", entity->name->text);
}

void require_body(Parser *parser, Entity *entity, Position position) {
    if (!entity->deferred || entity->is_used)
        return;
    require_supported(parser, entity, position);
    PUSH(parser->arena, parser->due_bodies, entity->deferred);
}

static Statement *parse_last_due(Parser *parser) {
    const DeferredBody *body = POP(parser->due_bodies);
    parser->replay = body->tokens.items;
    parser->replay_end = END(body->tokens);
    parser->has_ahead = false;
    parser->token = (Token){.position = parser->replay->position};
    advance(parser);
    parse_function_body(parser, body->function, body->step);
    return NULL;
}

void parse_due_bodies(Parser *parser) {
    if (!parser->due_bodies.count)
        return;
    const Parser outer = *parser;
    while (parser->due_bodies.count)
        parse_or_recover(parser, parse_last_due);
    parser->replay = NULL;
    parser->token = outer.token;
    parser->ahead = outer.ahead;
    parser->has_ahead = outer.has_ahead;
    parser->previous_end = outer.previous_end;
}
