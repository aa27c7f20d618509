// Profile files.
#include "profile/profile.h"
#include "fuzz.h"

static void parse(Arena *arena, const char *bytes, size_t size) { profile_parse(arena, "profile", bytes, size); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return try_input(parse, data, size); }
