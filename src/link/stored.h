// The inside of link-time optimization. An object from -flto carries its IR in a section, beside ordinary code, so an
// object whose IR cannot safely be used is simply linked as it is.
#ifndef HUNCH_LINK_STORED_H
#define HUNCH_LINK_STORED_H

#include "link/link.h"
#include "support/elf_file.h"

// ---- stored.c

// A module, with the options of its compilation that the link must honour.
typedef struct StoredModule {
    Module *module;
    int level, for_size, debug, wraps, code_model, strict_aliasing, no_builtins;
    bool has_flags; // the first version of the format has none
    Strings flags;
} StoredModule;
typedef VECTOR(StoredModule) StoredModules;

bool can_be_stored(const Module *module);
bool has_stored_module(const ElfFile *object);
// Empty unless the IR stands for everything in the object. After `ld -r` there may be several modules.
StoredModules read_stored_modules(Arena *arena, const char *name, const ElfFile *object);
// Adds every word of the text that could be a symbol's name.
void add_names_in(Arena *arena, Map *names, const char *text);
void add_names_in_assembly(Arena *arena, Map *names, const Module *module);

// ---- stored_flags.c

// The options for the joined module. What the modules disagree on goes into their symbols' own options.
Options combine_options(const Options *link, const StoredModules *modules);

// ---- lto.c

// Returns whether it takes the object's place in the link, which it can only if `may_join`.
typedef bool ObjectVisitor(void *data, const char *name, const ElfFile *object, bool may_join);
// Visits the objects and archive members that the link takes, in its order, if `roots` are wanted too. Removes from the
// arguments those whose place was taken.
void visit_linked_objects(Arena *arena, Strings *arguments, const Strings *roots, ObjectVisitor *visit, void *data);

// ---- archive.c

typedef struct ArchiveMember {
    const char *name;  // in a thin archive, the path of the file
    const char *bytes; // NULL in a thin archive
    size_t size;
} ArchiveMember;

typedef struct Archive {
    bool is_thin;
    VECTOR(ArchiveMember) members;
} Archive;

bool file_starts_with(const char *path, const char *magic);
bool archive_read(Arena *arena, const char *path, Archive *archive); // false if it is none
bool archive_open_member(Arena *arena, const ArchiveMember *member, ElfFile *object);

// ---- linker_words.c

// What the linker's options and scripts say, as far as it limits the optimizer.
typedef struct LinkerDemands {
    Map names;           // every word in them: these symbols must stay
    const char *scripts; // the text of the scripts
    bool redirects;      // references to a named symbol may not reach its definition
    bool assigns;        // because of --defsym or a script
    Strings wrapped;
    bool keeps_archives; // it matters that their members come from them
    bool forbids_joining;
} LinkerDemands;

LinkerDemands read_linker_demands(Arena *arena, const Strings *arguments);
// Puts their members in the place of the archives under --whole-archive that hold IR.
void expand_whole_archives(Arena *arena, Strings *arguments);

#endif
