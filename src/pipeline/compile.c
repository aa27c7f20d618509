// From an input to a module, and from a module to assembly.
#include "pipeline/pipeline.h"
#include "remarks/remarks.h"

#include <string.h>
#include <sys/stat.h>

static FrontJob run_front_end(const Options *options, Input input, FrontOutput output, Text *printed) {
    FrontJob job = {input.text, .is_preprocessed = input.kind == INPUT_PREPROCESSED,
                    .is_assembly = input.kind == INPUT_ASSEMBLY_WITH_MACROS, .output = output, .arena = options->arena};
    double start = monotonic_seconds();
    if (!front_run(&options->front, &job))
        fail_with_status(EXIT_BAD_INPUT);
    report_time(options, "front end", start);
    if (options->dependencies.wanted && !job.is_preprocessed)
        write_dependencies(options, &job, printed);
    if (printed && !options->dependencies.instead_of_output)
        text_append(printed, job.text.data, job.text.length);
    text_free(&job.text);
    return job;
}

void print_input(const Options *options, Input input, FrontOutput output, Text *printed) {
    run_front_end(options, input, output, printed);
}

// The passes see a flag only on the functions that it applies to.
static void mark_functions(Module *module, const Options *options) {
    bool rounds =
        !strcmp(last_among(&options->back.flags, "-frounding-math -fno-rounding-math -ffast-math"), "-frounding-math");
    FOR_EACH_FUNCTION (function, module) {
        Symbol *symbol = function->symbol;
        if (rounds)
            symbol->options = ir_options(&module->arena, "-frounding-math", symbol->options.text);
        for (uint32_t i = 0; i < function->signature.count && *last_among(&options->restricted, symbol->source_name);
             i++)
            function->signature.parameters[i].is_restrict |=
                function->signature.parameters[i].type == IR_PTR && !function->signature.parameters[i].size;
        if (symbol->linkage == LINKAGE_INTERNAL &&
            (symbol->flags & SYMBOL_INLINE_HINT ? options->keeps_inline_functions : options->keeps_static_functions) &&
            !(symbol->flags & SYMBOL_ALWAYS_INLINE))
            symbol->flags |= SYMBOL_USED;
    }
}

Module *load_module(const Options *options, Input input) {
    const char *path = strcmp(input.text, "-") ? input.text : "/dev/stdin";
    Module *module = input.kind == INPUT_IR ? read_module(input.text, file_read(options->arena, path, NULL))
                                            : run_front_end(options, input, FRONT_IR, NULL).module;
    mark_functions(module, options);
    return module;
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

const char *side_output(const Options *options, const char *source, const char *output_path, const char *extension) {
    bool has_place = output_path && strcmp(output_path, "-") != 0 && !starts_with(output_path, "/dev/");
    const char *name = options->side_prefix
                           ? arena_format(options->arena, "%s%s", options->side_prefix, path_base_name(source))
                       : has_place ? output_path
                                   : path_base_name(source);
    return path_with_extension(options->arena, name, extension);
}

bool wants_remarks(const Options *options) {
    bool is_wanted = options->remarks_path || options->saves_remarks_as_yaml || options->journal;
    for (size_t kind = 0; kind < COUNT_OF(options->remark_patterns); kind++)
        is_wanted |= options->remark_patterns[kind] != NULL;
    return is_wanted;
}

// One collection serves the whole run, so --remarks=FILE holds those of every file.
static Remarks *run_remarks(const Options *options) {
    static Remarks remarks;
    return wants_remarks(options) ? &remarks : NULL;
}

static void write_remarks(const Remarks *all, const char *source, const Options *options, const char *output_path,
                          size_t first) {
    Remarks own = {.all = {all->all.count ? all->all.items + first : NULL, .count = all->all.count - first}};
    for (RemarkKind kind = 0; kind < COUNT_OF(options->remark_patterns); kind++)
        if (options->remark_patterns[kind])
            remarks_print(&own, kind, options->remark_patterns[kind]);
    if (options->remarks_path)
        remarks_write_json(all, source, options->remarks_path);
    if (options->saves_remarks_as_yaml)
        remarks_write_yaml(options->yaml_path ? all : &own,
                           options->yaml_path ? options->yaml_path
                                              : path_with_extension(options->arena, output_path, ".opt.yaml"));
}

// GCC sees its flags only with a function to compile, and build systems try flags on an empty file.
static void check_flags_without_code(const Module *module, const Options *options) {
    FOR_EACH_FUNCTION (function, module)
        return;
    if (!*last_among(&options->back.flags, "-f* --param*"))
        return;
    Module *probe = ir_new_module(module->source);
    Function *function = ir_define_function(probe, ir_symbol(probe, "probe"), (Signature){0});
    ir_emit(&(Builder){function, .block = ir_new_block(function)}, OP_RETURN, IR_VOID, NULL, NULL);
    BackOptions back = options->back;
    back.debug = false;
    back_check_flags(probe, &back);
    ir_free_module(probe);
}

// As under GCC, options that hold paths are left out, so that a build can be repeated elsewhere.
static void record_switches(const Options *options, Text *assembly) {
    Text line = {0};
    text_add(&line, "hunch " HUNCH_VERSION);
    for (size_t i = 0; i < options->words.count; i++) {
        const char *word = options->words.items[i];
        if (is_among(word, "-O* -f* -m* -g* -std=*") && !strstr(word, "-prefix-map=") &&
            !starts_with(word, "-fdiagnostics"))
            text_format(&line, " %s", word);
    }
    text_add(assembly, "\t.section\t.GCC.command.line,\"MS\",@progbits,1\n\t.string\t");
    text_add_quoted(assembly, line.data, line.length);
    text_add(assembly, "\n");
    text_free(&line);
}

static void run_back_end(Module *module, const Options *options, const char *output_path, Text *assembly) {
    check_flags_without_code(module, options);
    Text stack_usage = {0};
    Options own = *options;
    own.back.stack_usage = options->writes_stack_usage ? &stack_usage : own.back.stack_usage;
    own.back.coverage_stem = options->counts_arcs ? side_output(options, module->source, output_path, "") : NULL;
    // The journal goes on with the module as the optimizer left it.
    Module *legal = options->journal ? ir_copy_module(module) : module;
    legal->remarks = module->remarks;
    pipeline_generate(legal, &own, assembly);
    if (options->records_switches)
        record_switches(options, assembly);
    if (legal != module)
        ir_free_module(legal);
    if (options->writes_stack_usage)
        file_write(side_output(options, module->source, output_path, ".su"), stack_usage.data, stack_usage.length);
    text_free(&stack_usage);
}

void compile_module(Module *module, const Options *options, const char *output_path, Text *assembly) {
    module->remarks = run_remarks(options);
    size_t earlier_remarks = module->remarks ? module->remarks->all.count : 0;
    (options->kept_ir   ? pipeline_run_keeping_ir
     : options->journal ? pipeline_run_with_journal
                        : pipeline_run)(module, options);
    if (assembly)
        run_back_end(module, options, output_path, assembly);
    if (module->remarks)
        write_remarks(module->remarks, module->source, options, output_path, earlier_remarks);
    if (options->journal)
        finish_journal(module, options);
}

void compile_assembly(const Options *options, const char *source, const char *output_path, Text *assembly) {
    Remarks *remarks = run_remarks(options);
    size_t earlier_remarks = remarks ? remarks->all.count : 0;
    pipeline_rewrite_assembly(options, remarks, assembly);
    if (remarks)
        write_remarks(remarks, source, options, output_path, earlier_remarks);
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
