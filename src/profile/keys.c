// Keys that name a site in the same way in every build. They are part of the profile format.
#include "profile/keys.h"

#include <string.h>

uint64_t mix_keys(uint64_t left, uint64_t right) {
    Random random = {left};
    random.state = random_next(&random) + right;
    return random_next(&random);
}

uint64_t hash_words(const uint64_t *words, size_t count) {
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = mix_keys(hash, words[i]);
    return hash;
}

uint64_t hash_name(const char *name) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (; name && *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001B3U;
    return hash;
}

const Context *numbered_context(const Context *context) {
    while (context && !context->site)
        context = context->parent;
    return context;
}

// Directories are left out, so that a profile serves a build in another place.
uint64_t function_key(const Function *function, const Context *context) {
    context = numbered_context(context);
    const Symbol *symbol = function->symbol;
    const char *name = context ? context->callee : symbol->source_name;
    const char *file = context ? context->callee_file : symbol->location.file;
    return mix_keys(hash_name(name ? name : symbol->name), hash_name(file ? path_base_name(file) : NULL));
}

uint64_t key_of_site(uint64_t function, uint32_t line, uint32_t number) {
    return mix_keys(function, (uint64_t)line << 32 | number);
}

const char *profile_path(Arena *arena, const char *given) {
    bool is_directory = ends_with(given, "/") || file_exists(arena_format(arena, "%s/.", given));
    return is_directory ? arena_format(arena, "%s/" PROFILE_NAME, given) : given;
}

uint64_t site_key(const Instruction *instruction) {
    uint64_t function = function_key(instruction->block->function, instruction->context);
    return instruction->site ? key_of_site(function, instruction->location.line, instruction->site) : function;
}

Words context_keys(Arena *arena, const Instruction *instruction) {
    Words keys = {0};
    for (const Context *call = numbered_context(instruction->context); call; call = numbered_context(call->parent))
        PUSH(arena, keys, mix_keys(function_key(instruction->block->function, call->parent), call->site));
    return keys;
}

uint64_t function_checksum(const Function *function) {
    uint64_t checksum = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Opcode opcode = instruction->opcode;
            if (instruction->site && opcode != OP_PROBE)
                checksum += mix_keys(site_key(instruction), hash_name(OPCODES[opcode].name));
        }
    }
    return checksum;
}
