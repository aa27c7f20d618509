// Reads the assembler's directives, and follows those that choose a section, a source place or an unwind state.
#include "reader.h"

#include <stdlib.h>
#include <string.h>

enum { DWARF_RSP = 7, RETURN_ADDRESS_SIZE = 8 };

static const struct {
    const char *name;
    LineKind kind;
    uint32_t size;
} DIRECTIVES[] = {{".byte", LINE_DATA, 1},        {".long", LINE_DATA, 4},           {".uleb128", LINE_DATA, 0},
                  {".quad", LINE_DATA, 8},        {".value", LINE_DATA, 2},          {".sleb128", LINE_DATA, 0},
                  {".string", LINE_STRING, 1},    {".ascii", LINE_STRING, 0},        {".p2align", LINE_ALIGN, 0},
                  {".align", LINE_ALIGN, 0},      {".balign", LINE_ALIGN, 0},        {".globl", LINE_GLOBAL, 0},
                  {".type", LINE_TYPE, 0},        {".size", LINE_SIZE, 0},           {".set", LINE_SET, 0},
                  {".comm", LINE_COMMON, 0},      {".ident", LINE_IDENTITY, 0},      {".text", LINE_SECTION, 0},
                  {".data", LINE_SECTION, 0},     {".bss", LINE_SECTION, 0},         {".section", LINE_SECTION, 0},
                  {".previous", LINE_SECTION, 0}, {".pushsection", LINE_SECTION, 0}, {".popsection", LINE_SECTION, 0}};

const char *machine_string(Arena *arena, const MachineLine *line, size_t *length) {
    const char *quote = strchr(line->text, '"'), *bytes = read_quoted(arena, quote ? quote : "\"", length);
    *length += line->size;
    return bytes;
}

static uint64_t next_number(const char **text) {
    char *end;
    uint64_t number = (uint64_t)strtoll(*text + (**text == ','), &end, 0);
    *text = end;
    return number;
}

static MachineSection *named_section(MachineFile *file, const char *operands) {
    size_t length = strcspn(operands, ", \t;");
    const char *end = *operands == '"' ? skip_quoted(operands) : operands + length;
    return machine_section(file,
                           *operands == '"' ? read_quoted(&file->arena, operands, &length)
                                            : arena_string(&file->arena, operands, length),
                           end);
}

static void follow_section(AssemblyReader *reader, const MachineLine *line, const char *operands) {
    SectionPair *sections = &reader->sections;
    if (reader->is_in_macro) // it is only being defined
        return;
    if (!strcmp(line->mnemonic, ".pushsection"))
        PUSH(&reader->file->arena, reader->pushed, *sections);
    if (!strcmp(line->mnemonic, ".popsection"))
        *sections = reader->pushed.count ? POP(reader->pushed) : *sections;
    else if (!strcmp(line->mnemonic, ".previous"))
        *sections = (SectionPair){sections->previous, sections->current};
    else
        *sections =
            (SectionPair){named_section(reader->file, ends_with(line->mnemonic, "section") ? operands : line->mnemonic),
                          sections->current};
}

static void follow_unwind(AssemblyReader *reader, const char *name, const char *operands) {
    UnwindState *state = &reader->unwind;
    uint64_t first = next_number(&operands), second = next_number(&operands);
    if (!strcmp(name, "startproc"))
        *state = (UnwindState){true, DWARF_RSP, .offset = RETURN_ADDRESS_SIZE};
    else if (!strcmp(name, "def_cfa_offset"))
        state->offset = (int32_t)first;
    else if (!strcmp(name, "def_cfa_register"))
        state->base = (uint8_t)first;
    else if (!strcmp(name, "def_cfa"))
        *state = (UnwindState){true, (uint8_t)first, (int32_t)second, state->saved};
    else if (!strcmp(name, "offset"))
        state->saved |= 1U << first % 32;
    else if (!strcmp(name, "restore"))
        state->saved &= ~(1U << first % 32);
    else if (!strcmp(name, "remember_state"))
        PUSH(&reader->file->arena, reader->remembered, *state);
    else if (!strcmp(name, "restore_state") && reader->remembered.count)
        *state = POP(reader->remembered);
    else if (!is_among(name, "personality lsda sections"))
        state->is_known = false;
}

// .file NUMBER ["DIRECTORY"] "NAME"
static void note_source_file(AssemblyReader *reader, const char *operands) {
    enum { MOST_FILES = 1 << 20 };
    Arena *arena = &reader->file->arena;
    uint64_t number = next_number(&operands);
    while (reader->source_files.count <= MINIMUM(number, MOST_FILES))
        PUSH(arena, reader->source_files, NULL);
    for (operands = skip_blanks(operands); *operands == '"' && number <= MOST_FILES;
         operands = skip_blanks(skip_quoted(operands)))
        reader->source_files.items[number] = read_quoted(arena, operands, &(size_t){0});
}

static void follow_place(AssemblyReader *reader, const char *operands) {
    uint64_t number = next_number(&operands), line = next_number(&operands), column = next_number(&operands);
    const char *file = number < reader->source_files.count ? reader->source_files.items[number] : NULL;
    reader->place.location = (Location){file, (uint32_t)line, (uint32_t)column};
}

static void start_part(AssemblyReader *reader) {
    MachineSection *text = machine_section(reader->file, ".text", "");
    *reader = (AssemblyReader){reader->file, reader->part + reader->has_code, .sections = {text, text}};
}

static void read_symbol_directive(AssemblyReader *reader, MachineLine *line, const char *operands) {
    line->symbol = mentioned_at(line, operands);
    if (!line->symbol) {
        line->kind = LINE_DIRECTIVE;
        return;
    }
    const char *rest = operands + line->mentions[0].length;
    rest = skip_blanks(rest + (*rest == ','));
    if (line->kind == LINE_TYPE) {
        line->symbol->is_function |= starts_with(rest, "@function");
        line->symbol->is_ifunc |= starts_with(rest, "@gnu_indirect_function");
    }
    if (line->kind == LINE_SET)
        read_operands(reader, line, rest);
    if (line->kind == LINE_SET || line->kind == LINE_COMMON)
        line->symbol->definition = line;
}

static void classify(MachineLine *line) {
    line->kind = starts_with(line->mnemonic, ".cfi_") ? LINE_UNWIND : LINE_DIRECTIVE;
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES) && line->kind == LINE_DIRECTIVE; i++) {
        if (DIRECTIVES[i].name[1] == line->mnemonic[1] && !strcmp(DIRECTIVES[i].name, line->mnemonic)) {
            line->kind = DIRECTIVES[i].kind;
            line->size = DIRECTIVES[i].size;
        }
    }
}

// GCC writes its places between two asm statements without ending the inline part. A template's own start with no tab.
static bool read_place(AssemblyReader *reader, MachineLine *line, const char *operands) {
    bool is_file = !strcmp(line->mnemonic, ".file");
    if (is_file && *operands == '"' && !line->is_inline) {
        if (!reader->is_finished)
            start_part(reader);
        line->kind = LINE_IDENTITY;
        return false;
    }
    if (!is_file && strcmp(line->mnemonic, ".loc") != 0)
        return false;
    (is_file ? note_source_file : follow_place)(reader, operands);
    return true;
}

bool read_directive(AssemblyReader *reader, MachineLine *line, const char *operands) {
    classify(line);
    if (line->kind == LINE_DIRECTIVE && read_place(reader, line, operands)) {
        line->kind = LINE_PLACE;
        return reader->is_finished;
    }
    bool is_data = line->kind == LINE_STRING || line->kind == LINE_IDENTITY || line->kind == LINE_ALIGN;
    if (line->is_inline || !is_data)
        find_mentions(reader, line, operands);
    if (line->kind == LINE_SECTION) {
        follow_section(reader, line, operands);
    } else if (line->kind == LINE_UNWIND) {
        follow_unwind(reader, line->mnemonic + strlen(".cfi_"), operands);
    } else if (line->kind == LINE_ALIGN) {
        line->number = next_number(&operands);
        line->number = strcmp(line->mnemonic, ".p2align") ? line->number : (uint64_t)1 << line->number % 64;
    } else if (line->kind == LINE_DATA) {
        read_operands(reader, line, operands);
        line->is_signed = !strcmp(line->mnemonic, ".sleb128");
        line->kind = line->operand_count == 1 && line->operands->kind == OPERAND_MEMORY ? LINE_DATA : LINE_DIRECTIVE;
    } else if (line->kind >= LINE_GLOBAL && line->kind <= LINE_COMMON) {
        read_symbol_directive(reader, line, operands);
    }
    return true;
}
