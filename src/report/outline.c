// What the report takes from the IR: where functions and loops lie in the source, and how often branches and calls ran.
#include "analysis/analysis.h"
#include "report/report.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

SourceFile *report_file(Report *report, const char *name) {
    char joined[PATH_MAX];
    if (report->directory && *name != '/' &&
        snprintf(joined, sizeof joined, "%s/%s", report->directory, name) < PATH_MAX)
        name = joined;
    SourceFile *file = map_get(&report->file_names, name);
    if (file)
        return file;
    // The line table has absolute paths. A file that #line names need not exist.
    char resolved[PATH_MAX];
    const char *key = name;
    if (realpath(name, resolved))
        key = resolved;
    else if (*name != '/' && realpath(".", resolved))
        key = arena_format(report->arena, "%s/%s", resolved, name);
    const char *shown = report->directory ? key : name;
    for (size_t i = 0; i < report->copies.count; i++)
        if (starts_with(key, report->copies.items[i]) && key[strlen(report->copies.items[i])] == '/')
            shown = key += strlen(report->copies.items[i]) + 1;
    if (!(file = map_get(&report->file_names, key))) {
        file = NEW(report->arena, SourceFile);
        *file = (SourceFile){.name = arena_format(report->arena, "%s", shown), .id = report->files.count};
        PUSH(report->arena, report->files, file);
        map_put(report->arena, &report->file_names, key, file);
    }
    map_put(report->arena, &report->file_names, name, file);
    return file;
}

Scope *report_scope_at(Report *report, Location location) {
    const SourceFile *file = location.file ? report_file(report, location.file) : NULL;
    return file && location.line < file->scopes.count ? file->scopes.items[location.line] : NULL;
}

const char *report_site_name(Report *report, Location location) {
    return arena_format(report->arena, "%s:%u:%u",
                        report->directory ? report_file(report, location.file)->name : location.file, location.line,
                        location.column);
}

// A scope covers every line from its first instruction to its last. With a parent, it is a loop.
static Scope *add_scope(Report *report, const Symbol *symbol, Block *const *blocks, size_t count, Scope *parent) {
    uint32_t first = parent ? UINT32_MAX : symbol->location.line, last = parent ? 0 : first;
    for (size_t i = 0; i < count; i++) {
        FOR_EACH_INSTRUCTION (instruction, blocks[i]) {
            Location at = instruction->location;
            if (at.file && at.line >= symbol->location.line && !strcmp(at.file, symbol->location.file)) {
                first = MINIMUM(first, at.line);
                last = MAXIMUM(last, at.line);
            }
        }
    }
    if (parent && first > last)
        return parent;
    Arena *arena = report->arena;
    Scope *scope = NEW(arena, Scope);
    *scope = (Scope){.label = parent ? arena_format(arena, "loop at line %u", first)
                                     : arena_format(arena, "%s", symbol->source_name),
                     .file = report_file(report, symbol->location.file),
                     .line = first,
                     .last_line = last,
                     .id = report->scopes.count,
                     .parent = parent,
                     .function = parent ? parent->function : scope};
    PUSH(arena, report->scopes, scope);
    for (uint32_t line = first; line <= MINIMUM(last, LAST_LINE); line++) {
        while (scope->file->scopes.count <= line)
            PUSH(arena, scope->file->scopes, NULL);
        scope->file->scopes.items[line] = scope;
    }
    return scope;
}

static void add_function(Report *report, const Function *function) {
    const Symbol *symbol = function->symbol;
    Arena scratch = {0};
    const char *key = arena_format(&scratch, "%s:%u:%s", report_file(report, symbol->location.file)->name,
                                   symbol->location.line, symbol->source_name);
    if (!map_get(&report->function_keys, key)) {
        Scope *whole = add_scope(report, symbol, function->blocks.items, function->blocks.count, NULL);
        map_put(report->arena, &report->function_keys, key, whole);
        report_add_uses(report, function, whole);
        Dominators dominators = find_dominators(&scratch, function);
        Loops loops = find_loops(&scratch, function, &dominators);
        Scope **scopes = NEW_ARRAY(&scratch, Scope *, function->blocks.count); // by the id of a loop's header
        for (size_t i = loops.all.count; i-- > 0;) {
            const Loop *loop = loops.all.items[i];
            scopes[loop->header->id] = add_scope(report, symbol, loop->blocks.items, loop->blocks.count,
                                                 loop->parent ? scopes[loop->parent->header->id] : whole);
        }
    }
    arena_free(&scratch);
}

void report_add_outline(Report *report, const Module *module) {
    FOR_EACH_FUNCTION (function, module)
        if (function->symbol->location.file)
            add_function(report, function);
}

static Location keep_location(Report *report, Location location) {
    return (Location){report->directory ? report_file(report, location.file)->name
                                        : arena_format(report->arena, "%s", location.file),
                      location.line, location.column};
}

static void add_call(Report *report, const Instruction *call, const Profile *profile) {
    const Symbol *callee = ir_direct_callee(call);
    double count = 0;
    if (!callee || !callee->function || !call->site || !call->location.file ||
        profile_counts(profile, call, MATCH_NEAREST, &count) <= 0)
        return;
    Scope *scope = report_scope_at(report, callee->location);
    const char *site = report_site_name(report, call->location);
    CallRecord *record = map_get(&report->call_sites, site);
    if (!record) {
        record = NEW(report->arena, CallRecord);
        *record =
            (CallRecord){keep_location(report, call->location), arena_format(report->arena, "%s", callee->source_name),
                         scope ? scope->function : NULL, 0};
        map_put(report->arena, &report->call_sites, site, record);
        PUSH(report->arena, report->calls, record);
    }
    record->count += count;
    if (scope)
        scope->function->calls += count;
}

void report_add_calls(Report *report, const Module *module, const Profile *profile) {
    FOR_EACH_FUNCTION (function, module)
        report_find_list_walks(report, function);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                add_call(report, instruction, profile);
}

void report_add_branches(Report *report, const Module *module, const Profile *profile) {
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            const Instruction *ending = block->last;
            if (ending->opcode != OP_BRANCH || !ending->site || !ending->location.file)
                continue;
            double counts[2] = {0}, total = profile_counts(profile, ending, MATCH_EXACT, counts);
            bool when_true = ending->exit.is_inverted;
            Text context = {0};
            ir_print_context(ending->context, &context);
            BranchRecord record = {
                keep_location(report, ending->location), arena_format(report->arena, "%s", context.data),
                ending->exit.evidence == EVIDENCE_NONE ? NAN : ending->exit.edges[when_true].probability,
                total > 0 ? counts[when_true] / total : NAN, total};
            PUSH(report->arena, report->branches, record);
            text_free(&context);
        }
    }
}
