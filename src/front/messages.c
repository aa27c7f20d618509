// The front end's errors and warnings, with their include and macro trails, and spelling suggestions.
#include "token.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ERRORS = 20, LONGEST_TRAIL = 8, LONGEST_SUGGESTION = 64 };

// BOTH and EITHER are of -Wall and -Wextra.
typedef enum When { WHEN_DEFAULT, WHEN_ALL, WHEN_EXTRA, WHEN_BOTH, WHEN_EITHER, WHEN_ASKED, WHEN_PERMISSIBLE } When;

static const struct {
    const char *option, *groups;
    When when;
} WARNING_TABLE[] = {
#define X(name, option, when, groups) {option, groups, WHEN_##when},
    WARNINGS(X)
#undef X
};

Location location_of(Position position) {
    return (Location){position.source ? position.source->name : NULL, position.line, position.column};
}

static bool is_in_group(const char *option, size_t warning) {
    When when = WARNING_TABLE[warning].when;
    return is_among(option, WARNING_TABLE[warning].groups) ||
           (when == WHEN_PERMISSIBLE && !strcmp(option, "permissive")) ||
           ((when == WHEN_ALL || when == WHEN_EITHER) && !strcmp(option, "all")) ||
           (when == WHEN_EXTRA && (!*option || !strcmp(option, "extra")));
}

bool gives_warning(const char *option) {
    for (size_t i = 0; i < WARNING_COUNT; i++)
        if (is_in_group(option, i) ||
            (starts_with(option, WARNING_TABLE[i].option) && strchr("=", option[strlen(WARNING_TABLE[i].option)])))
            return true;
    return false;
}

// A level, as in -Wformat=1, turns a warning on unless it is 0.
static void set_warnings(Front *front, const char *option, bool sets_groups, bool sets_named) {
    bool value = !starts_with(option, "no-");
    option += value ? 0 : strlen("no-");
    bool sets_errors = starts_with(option, "error=");
    option += sets_errors ? strlen("error=") : 0;
    const char *level = strchr(option, '=');
    const char *name = level && isdigit((unsigned char)level[1])
                           ? arena_string(&front->arena, option, (size_t)(level - option))
                           : option;
    value &= name == option || level[1] != '0';
    front->any_comment_excuses |= !strcmp(option, "implicit-fallthrough=1");
    for (size_t i = 0; i < WARNING_COUNT; i++) {
        bool goes_with_unused = !value && !strcmp(option, "unused") && WARNING_TABLE[i].when == WHEN_BOTH;
        if (!(sets_named && !strcmp(name, WARNING_TABLE[i].option)) &&
            !(sets_groups && (goes_with_unused || is_in_group(option, i) || is_in_group(name, i))))
            continue;
        (sets_errors ? front->warnings.is_error : front->warnings.is_on)[i] = value;
        front->warnings.is_on[i] |= value;
    }
}

void note_changed_warnings(Front *front) {
    front->warning_changes++;
    front->latest_warnings = arena_copy(&front->arena, &front->warnings, sizeof front->warnings);
}

void apply_warning_option(Front *front, const char *option) {
    set_warnings(front, option, true, true);
    note_changed_warnings(front);
}

// As in GCC, a specific option wins over a general one whatever their order.
void set_up_warnings(Front *front) {
    const Strings *options = &front->options->warnings;
    bool has_all = false, has_extra = false, all_are_errors = false;
    for (size_t i = 0; i < options->count; i++) {
        has_all |= !strcmp(options->items[i], "all");
        has_extra |= !strcmp(options->items[i], "extra") || !*options->items[i];
        all_are_errors =
            !strcmp(options->items[i], "error") || (all_are_errors && strcmp(options->items[i], "no-error") != 0);
    }
    for (size_t i = 0; i < WARNING_COUNT; i++) {
        When when = WARNING_TABLE[i].when;
        bool is_old_c =
            front->options->standard < 1999 && (i == WARNING_IMPLICIT_FUNCTION || i == WARNING_IMPLICIT_INT);
        front->warnings.is_on[i] = when == WHEN_ALL || is_old_c ? has_all
                                   : when == WHEN_EXTRA         ? has_extra
                                   : when == WHEN_BOTH          ? has_all && has_extra
                                   : when == WHEN_EITHER        ? has_all || has_extra
                                                                : when != WHEN_ASKED;
        front->warnings.is_error[i] = all_are_errors || (when == WHEN_PERMISSIBLE && front->options->standard >= 1999);
    }
    // What ISO C wants diagnosed, beside the permissible errors.
    static const Warning REQUIRED[] = {
        WARNING_PEDANTIC,        WARNING_INCOMPATIBLE_POINTER, WARNING_DISCARDED_QUALIFIERS, WARNING_POINTER_SIGN,
        WARNING_MACRO_REDEFINED, WARNING_INT_CONVERSION,       WARNING_RETURN_MISMATCH,      WARNING_CONSTRAINT};
    for (size_t i = 0; front->options->pedantic_errors && i < COUNT_OF(REQUIRED); i++)
        front->warnings.is_on[REQUIRED[i]] = front->warnings.is_error[REQUIRED[i]] = true;
    for (size_t i = 0; i < options->count; i++)
        if (*options->items[i] && !is_among(options->items[i], "all extra"))
            set_warnings(front, options->items[i], true, false);
    for (size_t i = 0; i < options->count; i++)
        set_warnings(front, options->items[i], false, true);
    note_changed_warnings(front);
}

static void report(Front *front, Severity severity, Position position, const char *format, va_list arguments) {
    const Source *source = diagnostics_are_json() ? NULL : position.source;
    for (int i = 0; source && source->included_at.source && i < LONGEST_TRAIL; i++, source = source->included_at.source)
        fprintf(stderr, "%s from %s:%u:\n", i ? "                " : "In file included",
                source->included_at.source->name, source->included_at.line);
    diagnose_list(severity, location_of(position), format, arguments);
    const Expansion *expansion = position.expansion;
    for (int i = 0; expansion && i < LONGEST_TRAIL; i++, expansion = expansion->parent)
        note_at(expansion->macro->position, "in the expansion of macro '%s', defined here",
                expansion->macro->name->text);
    if (severity == SEVERITY_ERROR && ++front->error_count == MOST_ERRORS) {
        diagnose(SEVERITY_NOTE, (Location){0}, "stopping after %d errors", MOST_ERRORS);
        longjmp(*front->give_up, 1);
    }
}

#define REPORT(severity, text)                                                                                         \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        report(front, severity, position, text, arguments);                                                            \
        va_end(arguments);                                                                                             \
    } while (0)

void error_at(Front *front, Position position, const char *format, ...) { REPORT(SEVERITY_ERROR, format); }

void reject(Front *front, Position position, const char *format, ...) {
    REPORT(SEVERITY_ERROR, format);
    longjmp(front->recovery ? *front->recovery : *front->give_up, 1);
}

void fatal_at(Front *front, Position position, const char *format, ...) {
    REPORT(SEVERITY_ERROR, format);
    longjmp(*front->give_up, 1);
}

bool warn_at(Front *front, Warning warning, Position position, const char *format, ...) {
    bool is_in_system_code = position.source && position.source->is_system;
    const Source *home = position.expansion ? position.expansion->macro->position.source : NULL;
    is_in_system_code |= warning >= WARNING_PEDANTIC && home && home->is_system;
    const WarningState *earlier =
        warning > WARNING_PEDANTIC || warning == WARNING_RETURN_TYPE ? front->earlier_warnings : NULL;
    bool is_of_extension = warning == WARNING_PEDANTIC || warning == WARNING_POINTER_ARITHMETIC;
    if (!front->warnings.is_on[warning] || (is_of_extension && front->extension_depth) ||
        (earlier && !earlier->is_on[warning]) || front->options->no_warnings ||
        (is_in_system_code && warning != WARNING_CPP))
        return false;
    REPORT(front->warnings.is_error[warning] && (!earlier || earlier->is_error[warning]) ? SEVERITY_ERROR
                                                                                         : SEVERITY_WARNING,
           warning == WARNING_OTHER ? format
                                    : arena_format(&front->arena, "%s [-W%s]", format, WARNING_TABLE[warning].option));
    return true;
}

void note_at(Position position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnose_list(SEVERITY_NOTE, location_of(position), format, arguments);
    va_end(arguments);
}

// Insertions, deletions, replacements and swaps of neighbours cost 2; a change of case costs 1.
static size_t edit_distance(const char *left, size_t left_length, const char *right, size_t right_length) {
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= left_length; i++) {
        for (size_t j = 0; j <= right_length; j++) {
            if (!i || !j) {
                cost[i][j] = 2 * (i + j);
                continue;
            }
            unsigned char a = (unsigned char)left[i - 1], b = (unsigned char)right[j - 1];
            size_t replacement = cost[i - 1][j - 1] + (a == b ? 0 : tolower(a) == tolower(b) ? 1 : 2);
            cost[i][j] = MINIMUM(replacement, MINIMUM(cost[i - 1][j], cost[i][j - 1]) + 2);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                cost[i][j] = MINIMUM(cost[i][j], cost[i - 2][j - 2] + 2);
        }
    }
    return cost[left_length][right_length];
}

void consider_spelling(Suggestion *suggestion, const char *candidate) {
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(candidate),
           longer = MAXIMUM(length, wanted_length);
    if (longer > LONGEST_SUGGESTION || (*candidate == '_' && *suggestion->wanted != '_'))
        return;
    size_t distance = edit_distance(suggestion->wanted, wanted_length, candidate, length);
    if (distance && distance * 3 <= longer * 2 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Front *front, const Suggestion *suggestion) {
    return suggestion->best ? arena_format(&front->arena, "; did you mean '%s'?", suggestion->best) : "";
}
