// Takes each input as far as -E, --emit, -fsyntax-only, -S or -c asks.
#include "hunch/driver.h"
#include "hunch/heat.h"
#include "hunch/remarks.h"

#include <string.h>
#include <sys/stat.h>

static FrontJob run_front_end(const Options *options, Input input, FrontOutput output, Text *printed) {
    FrontJob job = {input.text, .is_preprocessed = input.kind == INPUT_PREPROCESSED,
                    .is_assembly = input.kind == INPUT_ASSEMBLY_WITH_MACROS, .output = output, .arena = options->arena};
    double start = monotonic_seconds();
    if (!front_run(&options->front, &job))
        fail_with_status(EXIT_BAD_INPUT);
    if (options->times_passes)
        fprintf(stderr, "%-16s %9.3f ms\n", "front end", 1e3 * (monotonic_seconds() - start));
    if (options->dependencies.wanted && !job.is_preprocessed)
        write_dependencies(options, &job, printed);
    if (printed && !options->dependencies.instead_of_output)
        text_append(printed, job.text.data, job.text.length);
    text_free(&job.text);
    return job;
}

Module *load_module(const Options *options, Input input) {
    if (input.kind != INPUT_IR)
        return run_front_end(options, input, FRONT_IR, NULL).module;
    return read_module(input.text,
                       file_read(options->arena, strcmp(input.text, "-") ? input.text : "/dev/stdin", NULL));
}

Module *read_module(const char *path, const char *text) {
    if (text[strspn(text, "\xEF\xBB\xBF \t\r\n")] == '{' || ends_with(path, ".json")) {
        Module *module = ir_new_module(path);
        read_json_module(module, path, text);
        return module;
    }
    Module *module = ir_parse_module(path, text);
    Text problem = {0};
    if (!verify_module(module, &problem))
        fail_at((Location){.file = path}, "%s", problem.data);
    return module;
}

Module *load_program(const Options *options) {
    VECTOR(Module *) modules = {0};
    for (size_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.items[i].kind <= INPUT_IR)
            PUSH(options->arena, modules, load_module(options, options->inputs.items[i]));
    if (!modules.count)
        fail_usage("no C or IR files were given");
    if (modules.count == 1)
        return modules.items[0];
    Module *program = ir_link_modules(modules.items, modules.count);
    for (size_t i = 0; i < modules.count; i++)
        ir_free_module(modules.items[i]);
    return program;
}

bool wants_remarks(const Options *options) {
    bool is_wanted = options->remarks_path || options->saves_remarks_as_yaml;
    for (size_t kind = 0; kind < COUNT_OF(options->remark_patterns); kind++)
        is_wanted |= options->remark_patterns[kind] != NULL;
    return is_wanted;
}

static void write_remarks(const Module *module, const Options *options, const char *output_path, size_t first) {
    const Remarks *all = module->remarks;
    Remarks own = {.all = {all->all.count ? all->all.items + first : NULL, .count = all->all.count - first}};
    for (RemarkKind kind = 0; kind < COUNT_OF(options->remark_patterns); kind++)
        if (options->remark_patterns[kind])
            remarks_print(&own, kind, options->remark_patterns[kind]);
    if (options->remarks_path)
        remarks_write_json(all, module->source, options->remarks_path);
    if (options->saves_remarks_as_yaml)
        remarks_write_yaml(options->yaml_path ? all : &own,
                           options->yaml_path ? options->yaml_path
                                              : path_with_extension(options->arena, output_path, ".opt.yaml"));
}

void compile_module(Module *module, const Options *options, const char *output_path, Text *assembly) {
    // One collection serves the whole run, so --remarks=FILE holds those of every file.
    static Remarks remarks;
    module->remarks = wants_remarks(options) ? &remarks : NULL;
    size_t earlier_remarks = module->remarks ? module->remarks->all.count : 0;
    pipeline_run(module, options);
    double start = monotonic_seconds();
    if (assembly)
        back_emit_assembly(module, &options->back, assembly);
    if (assembly && options->times_passes)
        fprintf(stderr, "%-16s %9.3f ms\n", "back end", 1e3 * (monotonic_seconds() - start));
    if (module->remarks)
        write_remarks(module, options, output_path, earlier_remarks);
}

static void emit_module(Module *module, const Options *options, Text *printed) {
    const char *form = options->emit;
    if (!strcmp(form, "sites") || !strcmp(form, "features"))
        pipeline_run_part(module, options, NULL, !strcmp(form, "sites") ? "inline" : "predict");
    else
        compile_module(module, options, path_base_name(module->source), NULL);
    if (!strcmp(form, "regions"))
        heat_print_regions(module, options->inlining.heat, options->predict.profile, printed);
    else if (!strcmp(form, "sites"))
        inline_print_sites(module, options->inlining.heat, printed);
    else
        (!strcmp(form, "ir")         ? ir_print_module
         : !strcmp(form, "ir-json")  ? ir_print_json
         : !strcmp(form, "dot")      ? ir_print_dot
         : !strcmp(form, "features") ? predict_print_features
                                     : predict_print_probabilities)(module, printed);
}

static void print_inputs(const Options *options) {
    const char *form = options->emit ? options->emit : "";
    FrontOutput output = !strcmp(form, "tokens") ? FRONT_TOKENS
                         : !strcmp(form, "ast")  ? FRONT_AST
                         : *form                 ? FRONT_IR
                         : options->lists_macros ? FRONT_MACROS
                                                 : FRONT_PREPROCESSED;
    Text printed = {0};
    if (output == FRONT_IR)
        emit_module(load_program(options), options, &printed);
    for (size_t i = 0; output != FRONT_IR && i < options->inputs.count; i++) {
        Input input = options->inputs.items[i];
        if (input.kind == INPUT_C || input.kind == INPUT_PREPROCESSED || input.kind == INPUT_ASSEMBLY_WITH_MACROS)
            run_front_end(options, input, output, &printed);
    }
    file_write(options->output ? options->output : "-", printed.data, printed.length);
    text_free(&printed);
}

void translate_input(const Options *options, Input input, const char *output_path, Text *assembly) {
    if (input.kind == INPUT_ASSEMBLY_WITH_MACROS) {
        run_front_end(options, input, FRONT_PREPROCESSED, assembly);
        return;
    }
    if (input.kind == INPUT_ASSEMBLY) {
        size_t length;
        const char *text = file_read(options->arena, strcmp(input.text, "-") ? input.text : "/dev/stdin", &length);
        text_add(assembly, "# 1 ");
        text_add_quoted(assembly, input.text, strlen(input.text)); // so that the assembler's messages name the file
        text_add(assembly, "\n");
        text_append(assembly, text, length);
        return;
    }
    Module *module = load_module(options, input);
    Options settings = *options;
    if (options->whole_program && !options->for_wcet) {
        // The IR is what counts. Plain code goes with it, so that ar, nm and other linkers still work.
        embed_module(module, options, assembly);
        settings.back.level = settings.inlining.level = 0;
        settings.inlining.policy = INLINE_NONE;
        settings.predict = (PredictOptions){.predictor = "backend"};
    }
    compile_module(module, &settings, output_path, assembly);
    ir_free_module(module);
}

static void compile_input(const Options *options, Input input) {
    if (options->goal == GOAL_CHECK) {
        if (input.kind <= INPUT_IR)
            ir_free_module(load_module(options, input));
        return;
    }
    const char *path = options->output ? options->output
                                       : path_with_extension(options->arena, path_base_name(input.text),
                                                             options->goal == GOAL_OBJECT ? ".o" : ".s");
    Text assembly = {0};
    translate_input(options, input, path, &assembly);
    if (options->goal == GOAL_OBJECT)
        back_assemble(&assembly, &options->assembler_flags, path);
    else if (input.kind != INPUT_ASSEMBLY)
        file_write(path, assembly.data, assembly.length);
    text_free(&assembly);
}

// An error in one file does not hide those in the next.
static int compile_each(const Options *options) {
    volatile int status = 0;
    for (volatile size_t i = 0; i < options->inputs.count; i++) {
        jmp_buf on_failure;
        failure_set_handler(&on_failure);
        int failure = setjmp(on_failure);
        if (!failure && options->inputs.items[i].kind != INPUT_LINKER)
            compile_input(options, options->inputs.items[i]);
        status = MAXIMUM(status, failure);
        failure_set_handler(NULL);
    }
    return status;
}

void refuse_to_overwrite_input(const Options *options, const char *path) {
    struct stat output, input;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return;
    for (size_t i = 0; i < options->inputs.count; i++)
        if (!stat(options->inputs.items[i].text, &input) && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            fail_usage("the output '%s' is also an input", path);
}

static void check_files(const Options *options) {
    size_t sources = 0, files = 0;
    refuse_to_overwrite_input(options, options->output);
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input next = options->inputs.items[i];
        sources += next.kind != INPUT_LINKER;
        files += next.kind != INPUT_LINKER || *next.text != '-' || starts_with(next.text, "-l") ||
                 starts_with(next.text, "-Wl,");
    }
    if (!(options->goal == GOAL_LINK ? files : sources))
        fail_usage("no input files; see 'hunch --help'");
    if (options->output && sources > 1 && (options->goal == GOAL_OBJECT || options->goal == GOAL_ASSEMBLY))
        fail_usage("-o names one file, but -c or -S would make %zu", sources);
}

int command_compile(int count, char **arguments) {
    static Arena arena;
    for (int i = 0; i < count; i++)
        if (answer_query(arguments[i], i + 1 < count ? arguments[i + 1] : NULL))
            return 0;
    Options options = options_parse(&arena, &(Strings){(const char **)arguments, (size_t)count, (size_t)count});
    if (options.is_verbose)
        fputs("hunch version " HUNCH_VERSION "\nTarget: x86_64-linux-gnu\n", stderr);
    if (options.is_verbose && !options.inputs.count)
        return 0;
    check_files(&options);
    if (options.emit || options.goal == GOAL_PREPROCESS)
        print_inputs(&options);
    else if (options.goal == GOAL_LINK)
        build_program(&options, options.output ? options.output : "a.out");
    else
        return compile_each(&options);
    return 0;
}
