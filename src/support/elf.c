// Reads the section and symbol tables of an ELF file.
#include "support/elf_file.h"

#include <string.h>

static bool fits(const ElfFile *file, uint64_t offset, uint64_t size) {
    return offset <= file->size && size <= file->size - offset;
}

bool elf_read(Arena *arena, const char *path, ElfFile *file) {
    size_t size = 0;
    const char *bytes = file_try_read(arena, path, &size);
    return elf_parse(bytes, size, file);
}

bool elf_parse(const void *bytes, size_t size, ElfFile *file) {
    file->bytes = bytes;
    file->size = size;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->bytes;
    if (!header || file->size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_shstrndx >= header->e_shnum ||
        !fits(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return false;
    file->sections = (const Elf64_Shdr *)(file->bytes + header->e_shoff);
    file->section_count = header->e_shnum;
    const Elf64_Shdr *names = &file->sections[header->e_shstrndx];
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_name >= names->sh_size ||
            (section->sh_type != SHT_NOBITS && !fits(file, section->sh_offset, section->sh_size)))
            return false;
    }
    file->section_names = (const char *)file->bytes + names->sh_offset;
    return names->sh_type == SHT_STRTAB;
}

const Elf64_Shdr *elf_section(const ElfFile *file, const char *name) {
    for (size_t i = 0; i < file->section_count; i++)
        if (!strcmp(file->section_names + file->sections[i].sh_name, name))
            return &file->sections[i];
    return NULL;
}

ElfSymbols elf_symbols(Arena *arena, const ElfFile *file, const char *table_name) {
    ElfSymbols symbols = {0};
    const Elf64_Shdr *table = elf_section(file, table_name);
    if (!table || table->sh_type == SHT_NOBITS || table->sh_link >= file->section_count ||
        file->sections[table->sh_link].sh_type != SHT_STRTAB)
        return symbols;
    const Elf64_Shdr *names = &file->sections[table->sh_link];
    for (size_t offset = 0; offset + sizeof(Elf64_Sym) <= table->sh_size; offset += sizeof(Elf64_Sym)) {
        Elf64_Sym entry;
        memcpy(&entry, file->bytes + table->sh_offset + offset, sizeof entry);
        if (entry.st_name && entry.st_name < names->sh_size)
            PUSH(
                arena, symbols,
                ((ElfSymbol){(const char *)file->bytes + names->sh_offset + entry.st_name, ELF64_ST_BIND(entry.st_info),
                             ELF64_ST_TYPE(entry.st_info), entry.st_shndx != SHN_UNDEF}));
    }
    return symbols;
}

uint64_t elf_code_size(const ElfFile *file) {
    uint64_t size = 0;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].sh_flags & SHF_EXECINSTR)
            size += file->sections[i].sh_size;
    return size;
}
