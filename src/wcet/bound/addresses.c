// Gives the listing's points their addresses, by a table that passes through the linker beside the code. The same table
// tells where the linker sends each function's name.
#include "wcet/wcet.h"

#include <string.h>

#define TABLE_SECTION ".hunch.points"
// gold lets only debug information refer to a section that it has dropped, though -s then drops that too.
#define TABLE_SECTION_FOR_GOLD ".debug_hunch_points"

// With `is_name`, `address` is what the linker makes of name number `index`.
typedef struct AddressRow {
    uint64_t is_name, index, address, end;
} AddressRow;

static const char *table_section(const Listing *listing) {
    return listing->is_for_gold ? TABLE_SECTION_FOR_GOLD : TABLE_SECTION;
}

// Each piece is tied to the code that it describes, so that --gc-sections keeps both or neither.
static void start_piece(const Listing *listing, Text *assembly, size_t point) {
    text_format(assembly, "\t.section %s,\"o\",@progbits,.Lfrom%zu\n", table_section(listing), point);
}

void listing_add_table(const Listing *listing, const Strings *entries, Text *assembly) {
    for (size_t i = 0; i < listing->points.count; i++) {
        if (listing->points.items[i].follows_section_change || !i)
            start_piece(listing, assembly, i);
        text_format(assembly, "\t.quad 0, %zu, .Lfrom%zu, .Lto%zu\n", i, i, i);
    }
    for (size_t i = 0; i < listing->function_names.count; i++) {
        const Point *piece = map_get(&listing->labels, listing->function_names.items[i]);
        while (piece > listing->points.items && !piece->follows_section_change)
            piece--;
        start_piece(listing, assembly, (size_t)(piece - listing->points.items));
        text_format(assembly, "\t.quad 1, %zu, ", i);
        machine_print_name(listing->function_names.items[i], assembly);
        text_add(assembly, ", 0\n");
    }
    // A task stays even if nothing calls it yet.
    text_add(assembly, "\t.section .hunch.tasks,\"R\",@progbits\n");
    for (size_t i = 0; i < entries->count; i++)
        text_format(assembly, "\t.quad %s\n", entries->items[i]);
}

static void decode_point(Listing *listing, Point *point, const uint8_t *bytes, Decoder *decoder) {
    VECTOR(DecodedInstruction) operations = {0};
    for (uint64_t address = point->address; address < point->end; address += LAST(operations).size) {
        size_t size = point->end - address;
        DecodedInstruction operation = {.address = address, .size = (uint32_t)size, .flow = FLOW_UNKNOWN};
        decode_operation(decoder, bytes + (address - point->address), size, address, &operation);
        operation.point = point;
        // The handler of a trap in an asm may go on after it.
        if (operation.flow == FLOW_TRAP && point->is_inline)
            operation.flow = FLOW_NEXT;
        // The graph follows only a transfer that has a line to itself.
        bool is_padded = operation.flow == FLOW_JUMP && !point->is_inline; // by a linker that made it direct
        if (operation.flow != FLOW_NEXT && operation.size != point->end - point->address && !is_padded)
            operation.flow = FLOW_UNKNOWN;
        PUSH(listing->arena, operations, operation);
        if (is_padded)
            break;
    }
    point->operations = operations.items;
    point->operation_count = (uint32_t)operations.count;
    for (size_t i = 0; i < operations.count; i++)
        *map_place(listing->arena, &listing->operations, &operations.items[i].address, sizeof(uint64_t)) =
            &operations.items[i];
}

static void read_table(Listing *listing, const ElfFile *file, uint64_t *name_addresses) {
    const Elf64_Shdr *table = elf_section(file, table_section(listing));
    if (!table || table->sh_type != SHT_PROGBITS)
        fail("the linker dropped the table of code addresses; it must keep the section %s", table_section(listing));
    for (size_t offset = 0; offset + sizeof(AddressRow) <= table->sh_size; offset += sizeof(AddressRow)) {
        AddressRow row;
        memcpy(&row, file->bytes + table->sh_offset + offset, sizeof row);
        if (row.index >= (row.is_name ? listing->function_names.count : listing->points.count))
            fail("the table of code addresses is damaged");
        if (row.is_name) {
            name_addresses[row.index] = row.address;
        } else {
            listing->points.items[row.index].address = row.address;
            listing->points.items[row.index].end = row.end;
        }
    }
}

// An asm's own labels are numbers, which it names as 1f and 1b.
static Point *numbered_label(const Listing *listing, Point *transfer) {
    const MachineOperand *operand = transfer->line->operands;
    if (operand->kind != OPERAND_NEXT_LABEL && operand->kind != OPERAND_PREVIOUS_LABEL)
        return NULL;
    int step = operand->kind == OPERAND_NEXT_LABEL ? 1 : -1;
    const Point *first = listing->points.items, *last = first + listing->points.count - 1;
    for (Point *point = transfer; point->kind != POINT_FUNCTION && point != (step > 0 ? last : first);) {
        point += step;
        if (point->kind == POINT_LABEL && !point->line->symbol &&
            point->line->number == (uint64_t)operand->value.number)
            return point;
    }
    return NULL;
}

// The name comes first, since several labels may have one address. It counts only if the linker agrees.
static const Point *point_at(const Map *functions, const Point *named, uint64_t address) {
    if (!address)
        return NULL;
    return named && named->address == address ? named : map_find(functions, &address, sizeof address);
}

static void find_target(const Listing *listing, const Map *functions, Point *transfer) {
    Point *named = map_get(&listing->labels, transfer->name);
    if (!named && transfer->is_inline && (named = numbered_label(listing, transfer)))
        named->is_target = true;
    transfer->target = point_at(functions, named, transfer->operations->target);
}

void listing_decode(Listing *listing, Loader *loader) {
    const ElfFile *file = loader_executable(listing->loader = loader);
    uint64_t *name_addresses = NEW_ARRAY(listing->arena, uint64_t, listing->function_names.count + 1);
    read_table(listing, file, name_addresses);
    Point *end = END(listing->points);
    Decoder *decoder = decoder_open(listing->machine);
    Map functions = {0}; // by address
    for (Point *point = listing->points.items; point < end; point++) {
        const uint8_t *bytes = point->address < point->end ? code_at(file, point->address, point->end) : NULL;
        if (bytes)
            decode_point(listing, point, bytes, decoder);
        if (point->kind == POINT_FUNCTION && !point->leads_nowhere)
            *map_place(listing->arena, &functions, &point->address, sizeof point->address) = point;
    }
    decoder_close(decoder);
    for (Point *point = listing->points.items; point < end; point++)
        if (point->kind == POINT_INSTRUCTION && point->name && point->operation_count == 1)
            find_target(listing, &functions, point);
    for (size_t i = 0; i < listing->function_names.count; i++) {
        const char *name = listing->function_names.items[i];
        map_put(listing->arena, &listing->linked_functions, name,
                (void *)point_at(&functions, map_get(&listing->labels, name), name_addresses[i]));
    }
}

const uint8_t *code_at(const ElfFile *file, uint64_t address, uint64_t end) {
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_flags & SHF_EXECINSTR && section->sh_type == SHT_PROGBITS && address >= section->sh_addr &&
            address <= end && end <= section->sh_addr + section->sh_size)
            return file->bytes + section->sh_offset + (address - section->sh_addr);
    }
    return NULL;
}
