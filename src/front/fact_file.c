// --facts: flow facts in a file of their own, for code that may not be edited. A line is FILE:LINE and then the fact,
// as its pragma would say it.
#include "parser.h"

#include <stdlib.h>
#include <string.h>

void read_fact_files(Parser *parser) {
    const Strings *paths = &parser->front->options->fact_files;
    for (size_t i = 0; i < paths->count && parser->front->options->keeps_flow_facts; i++) {
        Source *source = arena_copy(parser->arena, &(Source){.name = paths->items[i]}, sizeof(Source));
        char *text = file_read(parser->arena, paths->items[i], NULL);
        text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
        Position position = {source, .column = 1};
        for (char *line; (line = strsep(&text, "\n"));) {
            position.line++;
            line[strcspn(line, "#\r")] = '\0';
            line += strspn(line, " \t");
            char *colon = strrchr(line, ':'), *rest = NULL;
            uint32_t number = colon ? (uint32_t)strtoul(colon + 1, &rest, 10) : 0;
            rest = number ? rest + strspn(rest, " \t") : line;
            if (number && is_among(rest, "loopbound* marker* flowrestriction* recursion*"))
                PUSH(parser->arena, parser->filed_facts,
                     ((FiledFact){arena_format(parser->arena, "/%.*s", (int)(colon - line), line), number,
                                  .pragma = {TOKEN_PRAGMA, .text = rest, .position = position}}));
            else if (*line)
                error_at(parser->front, position,
                         "expected a place and a flow fact, as in 'filter.c:12 loopbound min 0 max 8'");
        }
    }
}

static bool names_file(const FiledFact *fact, const char *path) {
    return ends_with(path, fact->file) || !strcmp(path, fact->file + 1);
}

void take_filed_facts(Parser *parser) {
    Position here = parser->token.position;
    bool is_loop = at(parser, KEYWORD_FOR) || at(parser, KEYWORD_WHILE) || at(parser, KEYWORD_DO);
    for (size_t i = 0; i < parser->filed_facts.count; i++) {
        FiledFact *fact = &parser->filed_facts.items[i];
        if (fact->line != here.line || fact->is_used || at(parser, '}') || !names_file(fact, here.source->name) ||
            (!is_loop && starts_with(fact->pragma.text, "loopbound")))
            continue;
        fact->is_used = true;
        PUSH(parser->arena, parser->flow_facts, fact->pragma);
        if (starts_with(fact->pragma.text, "loopbound")) // a second one on the line is for the next loop there
            is_loop = false;
    }
}

void report_unused_facts(Parser *parser) {
    for (size_t i = 0; i < parser->filed_facts.count; i++) {
        const FiledFact *fact = &parser->filed_facts.items[i];
        if (!fact->is_used && names_file(fact, parser->front->job->path))
            error_at(parser->front, fact->pragma.position, "no statement that this fact fits starts at line %u of %s",
                     fact->line, parser->front->job->path);
    }
}
