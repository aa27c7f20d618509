// The sections and symbols of objects and executables.
#ifndef HUNCH_ELF_FILE_H
#define HUNCH_ELF_FILE_H

#include "support/support.h"

#include <elf.h>

typedef struct ElfFile {
    const uint8_t *bytes;
    size_t size;
    const Elf64_Shdr *sections; // each lies inside the file, and has a valid name
    size_t section_count;
    const char *section_names;
} ElfFile;

// False unless the file is a well-formed 64-bit ELF file.
bool elf_read(Arena *arena, const char *path, ElfFile *file);
// The same for bytes in memory, which must be aligned to 8 and end in a NUL past `size`.
bool elf_parse(const void *bytes, size_t size, ElfFile *file);
const Elf64_Shdr *elf_section(const ElfFile *file, const char *name);
uint64_t elf_code_size(const ElfFile *file);

typedef struct ElfSymbol {
    const char *name;
    unsigned binding, type; // STB_* and STT_*
    bool is_defined;
} ElfSymbol;
typedef VECTOR(ElfSymbol) ElfSymbols;

ElfSymbols elf_symbols(Arena *arena, const ElfFile *file, const char *table_name); // ".symtab" or ".dynsym"

#endif
