// Make rules that list a source's headers: -M, -MD and their kin.
#include "pipeline/pipeline.h"

#include <string.h>

void add_make_word(Text *output, const char *word) {
    while (starts_with(word, "./"))
        word += 2;
    for (text_add(output, ""); *word; word++)
        text_format(output, "%s%c", *word == '$' ? "$" : strchr(" \t#:", *word) ? "\\" : "", *word);
}

void write_dependencies(const Options *options, const FrontJob *job, Text *standard_output) {
    const DependencyOptions *wanted = &options->dependencies;
    const char *base = path_base_name(job->path);
    bool names_output = options->output && options->goal != GOAL_PREPROCESS;
    Text rule = {0}, phony = {0};
    const char *earlier = wanted->appends ? file_try_read(options->arena, wanted->path, NULL) : NULL;
    text_add(&rule, earlier ? earlier : "");
    for (size_t i = 0; i < wanted->targets.count; i++)
        text_format(&rule, "%s%s", i ? " " : "", wanted->targets.items[i]);
    if (!wanted->targets.count)
        add_make_word(&rule, names_output ? options->output : path_with_extension(options->arena, base, ".o"));
    text_add(&rule, ":");
    text_add(&phony, "");
    for (size_t i = 0; i < job->dependencies.count; i++) {
        Dependency file = job->dependencies.items[i];
        if (file.is_system && wanted->skips_system_headers)
            continue;
        text_add(&rule, i ? " \\\n " : " ");
        add_make_word(&rule, file.path);
        if (i && wanted->adds_phony_targets) {
            add_make_word(&phony, file.path);
            text_add(&phony, ":\n");
        }
    }
    text_format(&rule, "\n%s", phony.data);
    if (wanted->instead_of_output && !wanted->path)
        text_add(standard_output, rule.data);
    else
        file_write(wanted->path ? wanted->path
                                : path_with_extension(options->arena, options->output ? options->output : base, ".d"),
                   rule.data, rule.length);
    text_free(&rule);
    text_free(&phony);
}
