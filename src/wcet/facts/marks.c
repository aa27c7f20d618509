// The text of marks in the assembly, and of flow restrictions.
#include "wcet/wcet.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char PREFIX[] = "# hunch-flow ";
static const char *const KIND_NAMES[MARK_KIND_COUNT] = {"entry", "body",     "named", "restriction", "targets", "probe",
                                                        "size",  "size-end", "total", "total-size",  "depth"};

// One word, with nothing in it that an asm template or the assembler would read.
static void add_word(Text *text, const char *string) {
    text_add(text, " :");
    for (; string && *string; string++)
        text_format(text, isalnum((unsigned char)*string) || strchr("_./-", *string) ? "%c" : "~%02x",
                    (unsigned char)*string);
}

static const char *read_word(Arena *arena, const char *word) {
    char *result = arena_format(arena, "%s", word), *out = result;
    for (word++; *word; word++) {
        if (*word == '~' && word[1] && word[2]) {
            *out++ = (char)strtol((char[]){word[1], word[2], 0}, NULL, 16);
            word += 2;
        } else {
            *out++ = *word;
        }
    }
    *out = 0;
    return result;
}

void mark_insert(Instruction *before, Mark mark) {
    Text text = {0};
    text_format(&text, "%s%s %u %" PRIu64 " %" PRIu64 " %d %d %u %u", PREFIX, KIND_NAMES[mark.kind], mark.id,
                mark.minimum, mark.maximum, mark.is_inferred, mark.is_reentrant, mark.location.line,
                mark.location.column);
    add_word(&text, mark.location.file);
    add_word(&text, mark.text);
    Builder builder = ir_builder_before(before);
    ir_emit(&builder, OP_ASM, IR_VOID, NULL, NULL)->text =
        arena_string(&builder.function->module->arena, text.data, text.length);
    text_free(&text);
}

bool mark_parse(Arena *arena, const char *line, Mark *mark) {
    if (!starts_with(line, PREFIX))
        return false;
    Strings words = split_string(arena, line + strlen(PREFIX), " \t");
    MarkKind kind = 0;
    while (words.count && kind < MARK_KIND_COUNT && strcmp(words.items[0], KIND_NAMES[kind]) != 0)
        kind++;
    if (words.count != 10 || kind == MARK_KIND_COUNT)
        fail("a flow mark in the assembly is damaged: %s", line);
    uint64_t numbers[8];
    for (size_t i = 1; i < COUNT_OF(numbers); i++)
        numbers[i] = strtoull(words.items[i], NULL, 10);
    const char *file = read_word(arena, words.items[8]);
    *mark = (Mark){.kind = kind,
                   .id = (uint32_t)numbers[1],
                   .minimum = numbers[2],
                   .maximum = numbers[3],
                   .is_inferred = numbers[4],
                   .is_reentrant = numbers[5],
                   .text = read_word(arena, words.items[9]),
                   .location = {*file ? file : NULL, (uint32_t)numbers[6], (uint32_t)numbers[7]}};
    return true;
}

bool read_mark(Arena *arena, const Instruction *instruction, Mark *mark) {
    return instruction->opcode == OP_ASM && mark_parse(arena, instruction->text, mark);
}

static const char *skip_space(const char *text) { return text + strspn(text, " \t"); }

// side: [number "*"] name {"+" [number "*"] name}. Returns where it ends, or NULL.
static const char *parse_side(Arena *arena, const char *text, double sign, Restriction *restriction) {
    for (;; text++) {
        Term term = {.factor = sign};
        text = skip_space(text);
        size_t digits = strspn(text, "0123456789"), length = 0;
        if (digits) {
            term.factor *= (double)strtoull(text, NULL, 10);
            text = skip_space(text + digits);
            if (*text != '*' || digits > 15)
                return NULL;
            text = skip_space(text + 1);
        }
        while (isalnum((unsigned char)text[length]) || text[length] == '_' || (length && text[length] == '-'))
            length++;
        if (!length || isdigit((unsigned char)*text))
            return NULL;
        term.name = arena_string(arena, text, length);
        PUSH(arena, restriction->terms, term);
        text = skip_space(text + length);
        if (*text != '+')
            return text;
    }
}

Restriction restriction_parse(Arena *arena, const char *text, Location location) {
    Restriction restriction = {0};
    double sign = strstr(text, ">=") ? -1 : 1;
    const char *rest = parse_side(arena, text, sign, &restriction);
    restriction.is_equation = rest && *rest == '=';
    if (rest && (restriction.is_equation || starts_with(rest, "<=") || starts_with(rest, ">=")))
        rest = parse_side(arena, rest + (rest[1] == '=' ? 2 : 1), -sign, &restriction);
    else
        rest = NULL;
    if (!rest || *rest)
        fail_at(location, "expected a flow restriction such as '1*inner <= 45*outer', not '%s'", text);
    return restriction;
}

const char *restriction_format(Arena *arena, const Restriction *restriction) {
    const char *sides[] = {"", ""};
    for (size_t i = 0; i < restriction->terms.count; i++) {
        Term term = restriction->terms.items[i];
        const char **side = &sides[signbit(term.factor) != 0];
        *side = arena_format(arena, "%s%s%.0f*%s", *side, **side ? " + " : "", fabs(term.factor), term.name);
    }
    return arena_format(arena, "%s %s %s", sides[0], restriction->is_equation ? "=" : "<=", sides[1]);
}
