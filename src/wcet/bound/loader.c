// Binds symbols as the dynamic loader will on this machine. The loader itself says which libraries it takes, and in
// what order, which runs none of their code.
#include "loader.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_HIDDEN = 0x8000, OLDEST_VERSION = 2 };

// Copies `size` bytes out of a section, or returns false.
static bool read_at(const LoadedFile *image, const Elf64_Shdr *section, uint64_t offset, void *item, size_t size) {
    if (!section || section->sh_type == SHT_NOBITS || offset > section->sh_size || size > section->sh_size - offset)
        return false;
    memcpy(item, image->file.bytes + section->sh_offset + offset, size);
    return true;
}
#define READ_ITEM(image, section, index, item) read_at(image, section, (index) * sizeof(item), &(item), sizeof(item))

static const char *linked_string(const LoadedFile *image, const Elf64_Shdr *section, uint64_t offset) {
    const Elf64_Shdr *strings = &image->file.sections[section->sh_link % image->file.section_count];
    bool is_inside = strings->sh_type == SHT_STRTAB && offset < strings->sh_size;
    return is_inside ? (const char *)image->file.bytes + strings->sh_offset + offset : "";
}

static uint16_t version_index(const LoadedFile *image, size_t symbol) {
    uint16_t index = VER_NDX_GLOBAL;
    READ_ITEM(image, elf_section(&image->file, ".gnu.version"), symbol, index);
    return index;
}

static const char *needed_version(const LoadedFile *image, uint16_t index) {
    const Elf64_Shdr *section = elf_section(&image->file, ".gnu.version_r");
    Elf64_Verneed need = {.vn_next = 1};
    for (uint64_t at = 0; need.vn_next && read_at(image, section, at, &need, sizeof need); at += need.vn_next) {
        Elf64_Vernaux version = {.vna_next = 1};
        for (uint64_t place = at + need.vn_aux;
             version.vna_next && read_at(image, section, place, &version, sizeof version); place += version.vna_next)
            if (version.vna_other == index)
                return linked_string(image, section, version.vna_name);
    }
    return NULL;
}

static const char *defined_version(const LoadedFile *image, uint16_t index) {
    const Elf64_Shdr *section = elf_section(&image->file, ".gnu.version_d");
    Elf64_Verdef entry = {.vd_next = index > VER_NDX_GLOBAL};
    Elf64_Verdaux name;
    for (uint64_t at = 0; entry.vd_next && read_at(image, section, at, &entry, sizeof entry); at += entry.vd_next)
        if (entry.vd_ndx == index && read_at(image, section, at + entry.vd_aux, &name, sizeof name))
            return linked_string(image, section, name.vda_name);
    return NULL;
}

static const char *version_of(const LoadedFile *image, size_t symbol) {
    uint16_t index = version_index(image, symbol) & (VERSION_HIDDEN - 1);
    const char *needed = needed_version(image, index);
    return needed ? needed : defined_version(image, index);
}

// The index of the definition that a reference gets, or 0. Without a version it gets the oldest, or else the default.
static size_t find_definition(const LoadedFile *image, const char *name, const char *version, Elf64_Sym *found) {
    const Elf64_Shdr *table = elf_section(&image->file, ".dynsym");
    size_t best = 0;
    Elf64_Sym symbol;
    for (size_t i = 1; READ_ITEM(image, table, i, symbol); i++) {
        if (symbol.st_shndx == SHN_UNDEF || strcmp(linked_string(image, table, symbol.st_name), name) != 0)
            continue;
        uint16_t index = version_index(image, i);
        const char *own = version_of(image, i);
        bool matches = version ? !own || !strcmp(own, version) : (index & (VERSION_HIDDEN - 1)) <= OLDEST_VERSION;
        if (matches || (!version && !(index & VERSION_HIDDEN))) {
            *found = symbol;
            best = i;
        }
        if (matches)
            break;
    }
    return best;
}

static const struct link_map *link_map_of(void *handle) {
    struct link_map *map = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
    return map;
}

static void *own_copy_of(Arena *arena, const char *path) {
    static const char *const NAMES[] = {LIBC_SO, LIBM_SO};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        void *handle = dlopen(NAMES[i], RTLD_NOW);
        if (handle && !strcmp(path_absolute(arena, link_map_of(handle)->l_name), path_absolute(arena, path)))
            return handle;
    }
    return NULL;
}

// A line is "NAME => PATH (ADDRESS)", "PATH (ADDRESS)" or "NAME => not found".
static void add_listed_library(Loader *loader, const char *line) {
    const char *arrow = strstr(line, " => "), *path = arrow ? arrow + strlen(" => ") : line, *end = strrchr(path, '(');
    if (!end || end == path) {
        loader->missing = arrow ? arena_string(loader->arena, line, (size_t)(arrow - line)) : loader->missing;
        return;
    }
    LoadedFile *image = NEW(loader->arena, LoadedFile);
    image->path = arena_string(loader->arena, path, (size_t)(end - path) - 1);
    // What follows a missing library may be hidden by it. The kernel's own library has no file.
    if (!loader->missing && elf_read(loader->arena, image->path, &image->file)) {
        image->own_copy = own_copy_of(loader->arena, image->path);
        PUSH(loader->arena, loader->images, image);
    }
}

static void ask_loader(Loader *loader, const char *interpreter, const char *search_path) {
    Arena *arena = loader->arena;
    Process process = {.output_path = temporary_path(arena, ".txt"), .error_path = "/dev/null"};
    PUSH(arena, process.arguments, interpreter);
    PUSH(arena, process.arguments, path_absolute(arena, loader->executable.path));
    PUSH(arena, process.environment, "LD_TRACE_LOADED_OBJECTS=1");
    if (search_path)
        PUSH(arena, process.environment, arena_format(arena, "LD_LIBRARY_PATH=%s", search_path));
    loader->images.count = 1;
    loader->missing = process_run(&process) ? "the program's libraries" : NULL;
    Strings lines = split_string(arena, file_read(arena, process.output_path, NULL), "\t\n");
    for (size_t i = 0; i < lines.count; i++)
        add_listed_library(loader, lines.items[i]);
}

static void list_images(Loader *loader) {
    const LoadedFile *executable = &loader->executable;
    const Elf64_Shdr *section = elf_section(&executable->file, ".interp");
    loader->has_listed = true;
    PUSH(loader->arena, loader->images, &loader->executable);
    if (!section)
        return;
    const char *interpreter = (const char *)executable->file.bytes + section->sh_offset;
    if (strcmp(path_base_name(interpreter), LD_SO) != 0 || !file_exists(interpreter)) {
        loader->missing = interpreter;
        return;
    }
    ask_loader(loader, interpreter, NULL);
    if (!loader->missing)
        return;
    // The libraries are not installed yet, so take those that the link took.
    const char *search_path = getenv("LD_LIBRARY_PATH");
    for (size_t i = 0; i < loader->directories.count; i++)
        search_path = arena_format(loader->arena, "%s%s%s", search_path ? search_path : "", search_path ? ":" : "",
                                   loader->directories.items[i]);
    ask_loader(loader, interpreter, search_path);
}

static bool binds_at_start(const LoadedFile *image) {
    const Elf64_Shdr *section = elf_section(&image->file, ".dynamic");
    Elf64_Dyn entry;
    for (size_t i = 0; READ_ITEM(image, section, i, entry); i++)
        if (entry.d_tag == DT_BIND_NOW || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_BIND_NOW))
            return true;
    return false;
}

// Only the C library's resolvers are run, and they have been: in this process.
static CodeAddress picked_in_own_copy(const LoadedFile *image, const void *function) {
    return (CodeAddress){image, (uintptr_t)function - link_map_of(image->own_copy)->l_addr};
}

static void bind_symbol(Loader *loader, SlotBinding *binding, const char *version) {
    if (!loader->has_listed)
        list_images(loader);
    for (size_t i = 0; i < loader->images.count && !binding->definer; i++) {
        const LoadedFile *image = loader->images.items[i];
        Elf64_Sym symbol = {0};
        size_t index = find_definition(image, binding->name, version, &symbol);
        if (!index)
            continue;
        binding->definer = image;
        if (ELF64_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC)
            binding->target = (CodeAddress){image, symbol.st_value};
        else if (image->own_copy)
            binding->target =
                picked_in_own_copy(image, dlvsym(image->own_copy, binding->name, version_of(image, index)));
    }
}

static SlotBinding bind(Loader *loader, const LoadedFile *image, Elf64_Rela relocation) {
    uint64_t type = ELF64_R_TYPE(relocation.r_info), index = ELF64_R_SYM(relocation.r_info);
    const Elf64_Shdr *table = elf_section(&image->file, ".dynsym");
    SlotBinding binding = {.is_picked_at_run = type == R_X86_64_IRELATIVE};
    Elf64_Sym symbol;
    if (binding.is_picked_at_run && image->own_copy) {
        uintptr_t slot = link_map_of(image->own_copy)->l_addr + relocation.r_offset;
        binding.target = picked_in_own_copy(image, *(const void *const *)slot);
    }
    // Any other relocation is of a variable, which the program may change.
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && READ_ITEM(image, table, index, symbol)) {
        binding.name = linked_string(image, table, symbol.st_name);
        binding.is_lazy = type == R_X86_64_JUMP_SLOT && !binds_at_start(image);
        bind_symbol(loader, &binding, version_of(image, index));
    }
    return binding;
}

SlotBinding loader_binding(Loader *loader, const LoadedFile *image, uint64_t slot) {
    for (const Elf64_Shdr *section = image->file.sections; section < image->file.sections + image->file.section_count;
         section++) {
        Elf64_Rela relocation;
        for (size_t i = 0; section->sh_type == SHT_RELA && READ_ITEM(image, section, i, relocation); i++)
            if (relocation.r_offset == slot)
                return bind(loader, image, relocation);
    }
    return (SlotBinding){0};
}

Strings loader_names_at(const Loader *loader, uint64_t address) {
    const LoadedFile *image = &loader->executable;
    const Elf64_Shdr *table = elf_section(&image->file, ".symtab");
    Strings names = {0};
    Elf64_Sym symbol;
    for (size_t i = 1; READ_ITEM(image, table, i, symbol); i++)
        if (symbol.st_value == address && symbol.st_shndx != SHN_UNDEF && symbol.st_name)
            PUSH(loader->arena, names, linked_string(image, table, symbol.st_name));
    return names;
}

Loader *loader_open(Arena *arena, const char *executable, Strings directories) {
    Loader *loader = NEW(arena, Loader);
    *loader = (Loader){arena, directories, .executable.path = executable};
    if (!elf_read(arena, executable, &loader->executable.file))
        fail("the link made no ELF executable, which is what hunch wcet reads");
    return loader;
}

const ElfFile *loader_executable(const Loader *loader) { return &loader->executable.file; }
