// --facts: flow facts in a file of their own, for code that may not be edited. A line is FILE:LINE[:COLUMN] and then
// the fact, as its pragma would say it.
#include "front/parse/parser.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Takes ":NUMBER" off the end of the text, or gives 0.
static uint32_t take_number(char *text) {
    char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] || strlen(colon + 1) > 9)
        return 0;
    *colon = '\0';
    return (uint32_t)strtoul(colon + 1, NULL, 10);
}

// The path may have spaces, so the fact starts at the first space after a digit that a fact's word follows.
static char *find_fact(char *line) {
    for (char *space = line; (space = strpbrk(space, " \t")); space++)
        if (space > line && isdigit((unsigned char)space[-1]) &&
            is_among(space + strspn(space, " \t"), "loopbound* marker* flowrestriction* recursion*"))
            return space;
    return NULL;
}

static FiledFact parse_line(Arena *arena, char *line, Location origin) {
    FiledFact fact = {.origin = origin, .whole_line = arena_format(arena, "%s", line), .file = line};
    char *space = find_fact(line);
    if (space) {
        fact.text = space + strspn(space, " \t");
        *space = '\0';
        uint32_t last = take_number(line), earlier = take_number(line);
        fact.line = earlier ? earlier : last;
        fact.column = earlier ? last : 0;
    }
    if (!fact.line || !*line)
        fail_at(origin, "expected a place and a flow fact, as in 'filter.c:12 loopbound min 0 max 8'");
    return fact;
}

// A path is relative to the current directory, or to the facts file.
static void find_real_paths(Arena *arena, FiledFact *fact) {
    const char *beside = arena_format(arena, "%s/%s", path_directory(arena, fact->origin.file), fact->file);
    if (file_exists(fact->file))
        PUSH(arena, fact->real_paths, path_absolute(arena, fact->file));
    if (*fact->file != '/' && file_exists(beside))
        PUSH(arena, fact->real_paths, path_absolute(arena, beside));
}

FiledFacts read_fact_files(Arena *arena, const Strings *paths) {
    FiledFacts facts = {0};
    for (size_t i = 0; i < paths->count; i++) {
        char *text = file_read(arena, paths->items[i], NULL);
        text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
        Location origin = {paths->items[i], .column = 1};
        for (char *line; (line = strsep(&text, "\n"));) {
            origin.line++;
            line += strspn(line, " \t");
            size_t length = strcspn(line, "#\r");
            while (length && isspace((unsigned char)line[length - 1]))
                length--;
            if (!length)
                continue;
            FiledFact fact = parse_line(arena, arena_string(arena, line, length), origin);
            find_real_paths(arena, &fact);
            PUSH(arena, facts, fact);
        }
    }
    return facts;
}

void depend_on_fact_files(Front *front) {
    const Strings *paths = &front->options->fact_files;
    FrontJob *job = front->job;
    for (size_t i = 0; i < paths->count && !job->is_assembly; i++) {
        PUSH(job->arena, job->dependencies, ((Dependency){paths->items[i], false}));
        if (job->output != FRONT_PREPROCESSED)
            continue;
        // A compiler cache compares the preprocessed text, so that must change when the facts do.
        size_t length;
        const char *text = file_read(&front->arena, paths->items[i], &length);
        const Source *source = arena_copy(&front->arena, &(Source){.name = paths->items[i]}, sizeof(Source));
        PUSH(&front->arena, front->asides,
             ((Aside){{source, .line = 1, .column = 1},
                      arena_format(&front->arena, "#pragma hunch facts %016" PRIx64, hash_bytes(text, length))}));
    }
}

// A path that does not exist may be the end of one. The link checks that it names only one file.
static bool names_file(Parser *parser, const FiledFact *fact, const char *path) {
    if (!fact->real_paths.count)
        return !strcmp(path, fact->file) || ends_with(path, arena_format(parser->arena, "/%s", fact->file));
    const char *real_path = map_get(&parser->real_paths, path);
    if (!real_path)
        map_put(parser->arena, &parser->real_paths, path, (void *)(real_path = path_absolute(parser->arena, path)));
    return !strcmp(real_path, fact->real_paths.items[0]) || !strcmp(real_path, LAST(fact->real_paths));
}

static Position origin_of(Parser *parser, const FiledFact *fact) {
    const Source *source = arena_copy(parser->arena, &(Source){.name = fact->origin.file}, sizeof(Source));
    return (Position){source, fact->origin.line, .column = 1};
}

static void use_fact(Parser *parser, FiledFact *fact, const char *path) {
    leave_fact_receipt(parser->unit->module, fact, path, true);
    fact->is_used = true;
}

Tokens take_filed_facts(Parser *parser) {
    Position here = parser->token.position;
    Tokens pragmas = {0};
    for (size_t i = 0; i < parser->filed_facts.count && !at(parser, '}'); i++) {
        FiledFact *fact = &parser->filed_facts.items[i];
        bool is_here = fact->line == here.line && (!fact->column || fact->column == here.column);
        if (!is_here || starts_with(fact->text, "loopbound") || fact->taker == here.source ||
            !names_file(parser, fact, here.source->name))
            continue;
        use_fact(parser, fact, here.source->name);
        fact->taker = here.source;
        PUSH(parser->arena, pragmas, ((Token){TOKEN_PRAGMA, .text = fact->text, .position = origin_of(parser, fact)}));
    }
    return pragmas;
}

// ---- Loop bounds are handed out at the end of a function, when all the loops of each line are known.

void note_loop_start(Parser *parser, Statement *loop) {
    if (parser->filed_facts.count)
        PUSH(parser->arena, parser->loops, ((ParsedLoop){loop, .end = loop->position}));
}

void note_statement_end(Parser *parser, const Statement *statement) {
    for (size_t i = 0; i < parser->loops.count && statement->kind == STATEMENT_LOOP; i++)
        if (parser->loops.items[i].statement == statement)
            parser->loops.items[i].end = parser->previous_end;
}

static bool is_at_or_before(Position position, uint32_t line, uint32_t column) {
    return position.line < line || (position.line == line && position.column <= column);
}

static bool is_named_by_line(const ParsedLoop *loop, uint32_t line) {
    const Statement *statement = loop->statement;
    const Expression *test = statement->tests_last ? statement->value : NULL;
    return line == statement->position.line || (test && (line == test->position.line || line == loop->end.line));
}

// A macro's loops start and end at its name, while their tests may stand in its arguments.
static bool covers(const ParsedLoop *loop, uint32_t line, uint32_t column) {
    return is_at_or_before(loop->statement->position, line, column) &&
           !is_at_or_before(loop->end, line, loop->end.expansion ? 0 : column);
}

static bool fits_loop(Parser *parser, const FiledFact *fact, const ParsedLoop *loop) {
    const Statement *statement = loop->statement;
    bool is_here = fact->column ? covers(loop, fact->line, fact->column) : is_named_by_line(loop, fact->line);
    bool runs_once = statement->tests_last && statement->value && is_known_to_be(statement->value, false);
    return is_here && !runs_once && starts_with(fact->text, "loopbound") &&
           names_file(parser, fact, statement->position.source->name);
}

typedef VECTOR(ParsedLoop *) LoopList;

// A column names the innermost loop around it. All the loops of one macro have the same column.
static LoopList loops_at(Parser *parser, const FiledFact *fact) {
    LoopList loops = {0};
    for (ParsedLoop *loop = parser->loops.items; loop < END(parser->loops); loop++) {
        if (!fits_loop(parser, fact, loop))
            continue;
        Position start = loop->statement->position;
        if (fact->column && loops.count &&
            !is_at_or_before(start, loops.items[0]->statement->position.line,
                             loops.items[0]->statement->position.column))
            loops.count = 0;
        PUSH(parser->arena, loops, loop);
    }
    return loops;
}

static void bound_loop(Parser *parser, FiledFact *fact, ParsedLoop *loop) {
    Position origin = origin_of(parser, fact);
    if (loop->fact && strcmp(loop->fact->text, fact->text) != 0)
        error_at(parser->front, origin, "line %u of %s gives this loop another bound", loop->fact->origin.line,
                 loop->fact->origin.file);
    loop->fact = fact;
    use_fact(parser, fact, loop->statement->position.source->name);
    read_loop_bound(parser, &(Token){TOKEN_PRAGMA, .text = fact->text, .position = origin}, loop->statement);
}

// The facts that name the same loops go to them in order.
static void bound_loops(Parser *parser, const FiledFact *first, LoopList loops, bool *is_done) {
    VECTOR(FiledFact *) facts = {0};
    for (size_t i = 0; i < parser->filed_facts.count; i++) {
        FiledFact *fact = &parser->filed_facts.items[i];
        LoopList own = is_done[i] ? (LoopList){0} : loops_at(parser, fact);
        if (own.count == loops.count && !memcmp(own.items, loops.items, own.count * sizeof *own.items)) {
            is_done[i] = true;
            PUSH(parser->arena, facts, fact);
        }
    }
    if (facts.count < loops.count) {
        error_at(parser->front, origin_of(parser, first),
                 "%zu loops stand here; give each a line, in order, or name one by its column, as in '%s:%u:%u'",
                 loops.count, first->file, LAST(loops)->statement->position.line,
                 LAST(loops)->statement->position.column);
    }
    for (size_t i = 0; i < facts.count; i++)
        bound_loop(parser, facts.items[i], loops.items[i % loops.count]);
}

void apply_filed_loop_bounds(Parser *parser) {
    bool *is_done = parser->loops.count ? NEW_ARRAY(parser->arena, bool, parser->filed_facts.count) : NULL;
    for (size_t i = 0; is_done && i < parser->filed_facts.count; i++) {
        LoopList loops = is_done[i] ? (LoopList){0} : loops_at(parser, &parser->filed_facts.items[i]);
        if (loops.count)
            bound_loops(parser, &parser->filed_facts.items[i], loops, is_done);
    }
    parser->loops.count = 0;
}

// Another file of the program may use a header's fact, so only the link can tell that it went unused.
void report_unused_facts(Parser *parser) {
    const FrontJob *job = parser->front->job;
    for (size_t i = 0; i < parser->filed_facts.count; i++) {
        const FiledFact *fact = &parser->filed_facts.items[i];
        if (!fact->is_used && names_file(parser, fact, job->path))
            error_at(parser->front, origin_of(parser, fact), "no statement that this fact fits starts at line %u of %s",
                     fact->line, job->path);
        for (size_t file = 0; file < job->dependencies.count; file++)
            if (names_file(parser, fact, job->dependencies.items[file].path))
                leave_fact_receipt(parser->unit->module, fact, job->dependencies.items[file].path, false);
        if (!fact->real_paths.count)
            leave_fact_receipt(parser->unit->module, fact, NULL, false);
    }
}
