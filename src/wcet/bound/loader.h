// The files that make up a running program, and what the loader does with them.
#ifndef HUNCH_WCET_LOADER_H
#define HUNCH_WCET_LOADER_H

#include "wcet/wcet.h"

// The executable, or a shared library.
typedef struct LoadedFile {
    const char *path;
    ElfFile file;
    void *own_copy; // if it is the C library that hunch itself runs with, that one's handle
} LoadedFile;

// An address as its image's file has it.
typedef struct CodeAddress {
    const LoadedFile *image; // NULL if it is not known
    uint64_t address;
} CodeAddress;

struct Loader {
    Arena *arena;
    Strings directories; // where the link found its libraries
    LoadedFile executable;
    bool has_listed;
    VECTOR(LoadedFile *) images; // in the order in which the loader searches them
    const char *missing;         // a library that it cannot find, or NULL
};

// What the loader writes into an entry of a global offset table.
typedef struct SlotBinding {
    const char *name;          // of the symbol, or NULL
    CodeAddress target;        // unknown if no image defines the symbol, or if a resolver that we cannot run picks it
    const LoadedFile *definer; // or NULL
    bool is_lazy;              // the first call goes through the loader
    bool is_picked_at_run;     // by an ifunc's resolver in the same image
} SlotBinding;

SlotBinding loader_binding(Loader *loader, const LoadedFile *image, uint64_t slot);
// The names that the executable's symbol table gives to an address.
Strings loader_names_at(const Loader *loader, uint64_t address);

// ---- library.c

// Fills in the cycles and the stack, or returns false. `name` is the function's own if it is the C library's, or NULL.
bool bound_library_code(Loader *loader, const CostModel *machine, CodeAddress start, const char *name,
                        External *external);

#endif
