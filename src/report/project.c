// The builds of a report on a project that builds itself. What its compilations did comes back through their journal.
#include "study.h"

#include <string.h>
#include <unistd.h>

// Returns why it failed, or NULL. Its time does not count against the budget.
static const char *build_copy(Experiment *study, Variant *variant, const char *level, const Strings *flags,
                              bool is_needed) {
    Arena *arena = study->report.arena;
    const char *parent = temporary_path(arena, "");
    directory_create(parent);
    variant->copy = arena_format(arena, "%s/project", path_absolute(arena, parent));
    ProjectBuild build = {variant->copy, .log_path = arena_format(arena, "%s.log", variant->copy)};
    PUSH(arena, build.compiler, own_executable(arena));
    for (size_t i = 0; i < study->words.count; i++)
        if (!strcmp(study->words.items[i], "-o"))
            i++;
        else if (!starts_with(study->words.items[i], "-o"))
            PUSH(arena, build.compiler, study->words.items[i]);
    PUSH(arena, build.compiler, level);
    for (size_t i = 0; i < flags->count; i++)
        PUSH(arena, build.compiler, flags->items[i]);
    double start = monotonic_seconds();
    const char *failure = project_build(arena, study->request.project, &build);
    study->deadline += monotonic_seconds() - start;
    if (failure && is_needed) {
        show_last_lines(build.log_path);
        fail("the project does not build: %s", failure);
    }
    variant->annotated =
        project_command(arena, study->request.project, variant->copy, study->request.run).arguments.items[0];
    return failure;
}

void project_build_variant(Experiment *study, Variant *variant, const Strings *flags, bool is_needed) {
    variant->failure = build_copy(study, variant, study->report.focus->name, flags, is_needed);
}

static const char *text_member(const cJSON *object, const char *name) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return text ? text : "";
}

static void read_remarks(Report *report, Variant *level, const cJSON *document) {
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(document, "remarks")) {
        RemarkKind kind = REMARK_PASSED;
        while (kind < REMARK_ANALYSIS && strcmp(text_member(item, "kind"), REMARK_KIND_NAMES[kind]) != 0)
            kind++;
        Location location = {report_file(report, text_member(item, "file"))->name,
                             (uint32_t)cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(item, "line")),
                             (uint32_t)cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(item, "column"))};
        remarks_add(&level->remarks,
                    (Remark){kind, text_member(item, "pass"), text_member(item, "reason"), text_member(item, "message"),
                             text_member(item, "function"), text_member(item, "context"), location});
    }
}

static void read_stage(Experiment *study, const char *stem, const char *ending) {
    Arena scratch = {0};
    const char *path = arena_format(&scratch, "%s%s", stem, ending);
    Module *module = ir_parse_module(path, file_read(&scratch, path, NULL));
    if (!strcmp(ending, JOURNAL_FRESH))
        report_add_outline(&study->report, module);
    else
        (!strcmp(ending, JOURNAL_FINAL) ? report_add_branches : report_add_calls)(&study->report, module,
                                                                                  &study->profile);
    ir_free_module(module);
    arena_free(&scratch);
}

static void read_entry(Experiment *study, Variant *level, const char *stem) {
    Report *report = &study->report;
    Arena scratch = {0};
    const char *path = arena_format(&scratch, "%s" JOURNAL_REMARKS, stem);
    cJSON *remarks = json_parse(path, file_read(&scratch, path, NULL));
    const char *source = text_member(remarks, "source");
    // A build system's own trials are no part of the project.
    if (file_exists(source) && !strstr(source, "/CMakeFiles/") && !strstr(source, "/meson-private/")) {
        report->directory = file_read(&scratch, arena_format(&scratch, "%s" JOURNAL_DIRECTORY, stem), NULL);
        read_stage(study, stem, JOURNAL_FRESH);
        read_remarks(report, level, remarks);
        if (level == report->focus) {
            read_stage(study, stem, JOURNAL_BEFORE_INLINING);
            read_stage(study, stem, JOURNAL_FINAL);
            study->file_count++;
        }
        report->directory = NULL;
    }
    cJSON_Delete(remarks);
    arena_free(&scratch);
}

// The sampler is idle unless a file lies beside the executable, so the plain one is the same under another name.
void project_build_level(Experiment *study, Variant *level) {
    Report *report = &study->report;
    Arena *arena = report->arena;
    const char *journal = temporary_path(arena, "");
    directory_create(journal);
    Strings flags = split_string(arena, "-g -gdwarf-4 -D__HUNCH_REGIONS__", " ");
    PUSH(arena, flags, arena_format(arena, "--journal=%s", path_absolute(arena, journal)));
    build_copy(study, level, level->name, &flags, true);
    level->annotated = path_absolute(arena, level->annotated);
    level->plain = arena_format(arena, "%s.plain", level->annotated);
    if (!starts_with(level->annotated, level->copy) || !elf_read(arena, level->annotated, &(ElfFile){0}) ||
        link(level->annotated, level->plain) != 0)
        fail("to be sampled, '%s' must be an executable that the project builds, and no script; libtool makes one with "
             "--disable-shared",
             study->request.run.items[0]);
    PUSH(arena, report->copies, level->copy);
    Strings entries = list_directory(arena, journal);
    for (size_t i = 0; i < entries.count; i++)
        if (ends_with(entries.items[i], JOURNAL_DIRECTORY))
            read_entry(study, level, path_with_extension(arena, entries.items[i], ""));
    path_remove(journal);
    if (!level->remarks.all.count && level == report->focus && !study->file_count)
        fail("the build compiled nothing with hunch's flags; pass {CC} and {CFLAGS} to it in --build");
    if (level == report->focus && project_binaries(arena, level->copy, level->annotated).count > 1)
        PUSH(arena, report->warnings,
             "time in the project's shared libraries counts for the calls into them; link them statically");
}
