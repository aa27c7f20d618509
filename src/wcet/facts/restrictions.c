// The text of flow restrictions.
#include "wcet/wcet.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
