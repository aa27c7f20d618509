// Assembling, linking and link-time optimization.
#ifndef HUNCH_LINK_H
#define HUNCH_LINK_H

#include "pipeline/pipeline.h"

// ---- Objects (object.c)

void translate_input(const Options *options, Input input, const char *output_path, Text *assembly);
void compile_input(const Options *options, Input input);             // as far as -fsyntax-only, -S or -c asks
Options options_for_assembling(const Options *options, Input input); // under -g, assembly gets its own lines
const char *assemble_to_temporary(const Options *options, const Text *assembly);

// ---- Programs (link.c)

// Compiles a file of src/runtime, and adds its object to the linker's arguments.
void link_runtime(const Options *options, const char *name, Strings *arguments);
// Assembles, and links with the linker inputs and any runtime that the options need.
void link_assembly(const Options *options, const Text *assembly, const char *output_path);
void build_program(const Options *options, const char *output_path); // compiles and links all the inputs

// The whole program of --objective=wcet (task.c). It leaves in `options` the objects' settings, and what is still to
// link.
Module *load_task(Options *options);
bool is_wrapped(const Options *options, const char *name); // by the linker's --wrap
const char *task_source_name(const char *entry);           // without __real_

// ---- Link-time optimization (stored.c, lto.c)

void embed_module(const Module *module, const Options *options, Text *assembly);
// Replaces the objects that carry IR, among `arguments`, by one object compiled from them all.
void optimize_at_link(const Options *options, Strings *arguments, const char *output_path);

void link_sampler(const Options *options, Strings *arguments); // the runtime of `hunch report`

#endif
