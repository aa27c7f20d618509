// What a debugger must know of a source file: a tree of DWARF's entries, without any address. A module keeps each
// file's tree as text, the front end writes it, and the back end joins it to the code.
#ifndef HUNCH_DEBUG_H
#define HUNCH_DEBUG_H

#include "support/support.h"

// clang-format off
typedef enum DebugTag {
    DEBUG_ARRAY = 0x01, DEBUG_ENUMERATION = 0x04, DEBUG_PARAMETER = 0x05, DEBUG_BLOCK = 0x0B, DEBUG_MEMBER = 0x0D,
    DEBUG_POINTER = 0x0F, DEBUG_UNIT = 0x11, DEBUG_STRUCT = 0x13, DEBUG_FUNCTION_TYPE = 0x15, DEBUG_TYPEDEF = 0x16,
    DEBUG_UNION = 0x17, DEBUG_ELLIPSIS = 0x18, DEBUG_INLINED = 0x1D, DEBUG_SUBRANGE = 0x21, DEBUG_BASE_TYPE = 0x24,
    DEBUG_CONST = 0x26, DEBUG_ENUMERATOR = 0x28, DEBUG_FUNCTION = 0x2E, DEBUG_VARIABLE = 0x34, DEBUG_VOLATILE = 0x35,
    DEBUG_RESTRICT = 0x37, DEBUG_ATOMIC = 0x47, DEBUG_LABEL = 0x0A, DEBUG_CALL_SITE = 0x48, DEBUG_CALL_ARGUMENT = 0x49,
    DEBUG_GNU_CALL_SITE = 0x4109, DEBUG_GNU_CALL_ARGUMENT = 0x410A,
    // Ours. Its attributes are in the order of the source: lines, and after each a file that starts there, its end, or a
    // macro that is defined or undefined.
    DEBUG_MACROS = 0xF0
} DebugTag;

typedef enum DebugName {
    AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0B, AT_BIT_SIZE = 0x0D, AT_LINES = 0x10, AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12, AT_LANGUAGE = 0x13, AT_DIRECTORY = 0x1B, AT_VALUE = 0x1C, AT_INLINE = 0x20, AT_PRODUCER = 0x25,
    AT_PROTOTYPED = 0x27, AT_ORIGIN = 0x31, AT_COUNT = 0x37, AT_OFFSET = 0x38, AT_COLUMN = 0x39, AT_FILE = 0x3A,
    AT_LINE = 0x3B, AT_DECLARATION = 0x3C, AT_ENCODING = 0x3E, AT_EXTERNAL = 0x3F, AT_FRAME_BASE = 0x40, AT_TYPE = 0x49,
    AT_RANGES = 0x55, AT_CALL_COLUMN = 0x57, AT_CALL_FILE = 0x58, AT_CALL_LINE = 0x59, AT_BIT_OFFSET = 0x6B,
    AT_ALL_TAIL_CALLS = 0x7C, AT_RETURN_PC = 0x7D, AT_CALL_ORIGIN = 0x7F, AT_TAIL_CALL = 0x82,
    AT_MACRO_INFO = 0x43, AT_MACROS = 0x79, AT_CALL_VALUE = 0x7E, AT_CALL_TARGET = 0x83,
    AT_GNU_CALL_VALUE = 0x2111, AT_GNU_CALL_TARGET = 0x2113,
    AT_VECTOR = 0x2107, AT_GNU_TAIL_CALL = 0x2115, AT_GNU_ALL_TAIL_CALLS = 0x2116,
    // Ours, which do not reach the object: where a block ends, how a variable is stored, whether an expression names a
    // type, and which slot has the size of a variable-length array.
    AT_END_LINE = 0x3F00, AT_END_COLUMN, AT_IS_STATIC, AT_IS_NAMED, AT_SIZE_LINE, AT_SIZE_COLUMN, AT_ELEMENT_SIZE,
    AT_IS_INDIRECT,
    AT_DEFINITION, AT_UNDEFINED, AT_FILE_ENDS // of DEBUG_MACROS
} DebugName;
// clang-format on

// Each is the character that marks it in the text.
typedef enum DebugKind {
    DEBUG_NUMBER = '=',
    DEBUG_NEGATIVE = '-',
    DEBUG_FLAG = '!',
    DEBUG_TEXT = ':',
    DEBUG_REFERENCE = '@',
    DEBUG_ASSEMBLY = 'a' // only in the back end: `text` holds the directives, and `number` the form
} DebugKind;

typedef struct DebugAttribute {
    DebugName name;
    DebugKind kind;
    uint64_t number;
    const char *text;
    struct DebugEntry *entry;
} DebugAttribute;

typedef struct DebugEntry {
    DebugTag tag;
    uint32_t number; // for whoever is writing the tree out
    VECTOR(DebugAttribute) attributes;
    VECTOR(struct DebugEntry *) children;
} DebugEntry;

DebugEntry *debug_new_entry(Arena *arena, DebugEntry *parent, DebugTag tag); // `parent` may be NULL
void debug_add(Arena *arena, DebugEntry *entry, DebugName name, DebugKind kind, uint64_t number);
// These two add nothing for NULL.
void debug_add_text(Arena *arena, DebugEntry *entry, DebugName name, const char *text);
void debug_add_reference(Arena *arena, DebugEntry *entry, DebugName name, DebugEntry *other);
DebugAttribute debug_get(const DebugEntry *entry, DebugName name); // zeroed if it has none
void debug_print(DebugEntry *unit, Text *output);
DebugEntry *debug_parse(Arena *arena, const char *text); // NULL if it is malformed

#endif
