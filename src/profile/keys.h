// How a profile names what it counts, and the layout of its file.
//
// A profile is a sequence of sections, one for each instrumented module, all in 64-bit words:
//   header, description, counters
// From version 2 the description starts with the number of words that the outlines of the module's functions take,
// and those (see outline.c). Then it has a record for each probe, which owns the next `outcomes` counters:
//   key, depth, outcomes, a key for each of `depth` inlined calls (innermost first), a value for each outcome
// A switch's values are the low ends of its cases; its last outcome is the default. A function's entry has one outcome,
// whose value is the function's checksum.
#ifndef HUNCH_PROFILE_KEYS_H
#define HUNCH_PROFILE_KEYS_H

#include "profile/profile.h"

#define PROFILE_MAGIC 0x66727068636E7568U // "hunchprf"
enum { PROFILE_FORMAT_VERSION = 2 };
// src/runtime/profile.c repeats this layout.
enum { HEADER_MAGIC, HEADER_VERSION, HEADER_HASH, HEADER_DESCRIPTION_WORDS, HEADER_COUNTERS, HEADER_WORDS };
enum { RECORD_KEY, RECORD_DEPTH, RECORD_OUTCOMES, RECORD_WORDS };

typedef VECTOR(uint64_t) Words;

uint64_t mix_keys(uint64_t left, uint64_t right);
uint64_t hash_name(const char *name);
uint64_t hash_words(const uint64_t *words, size_t count);
// The innermost context that came after sites were numbered: always_inline bodies count as part of their callers.
const Context *numbered_context(const Context *context);
uint64_t function_key(const Function *function, const Context *context);
// The same for an instruction and its probe, in every copy. Site 0 is the function's entry.
uint64_t site_key(const Instruction *instruction);
uint64_t key_of_site(uint64_t function, uint32_t line, uint32_t number);
Words context_keys(Arena *arena, const Instruction *instruction);
// Changes when the function's sites do.
uint64_t function_checksum(const Function *function);

#endif
