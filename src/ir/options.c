// A symbol's own options. They are stored as GCC's flags, and those that the passes heed are read once, here.
#include "ir/ir.h"

static Choice choice_of(const Strings *flags, const char *both, const char *off) {
    const char *flag = last_among(flags, both);
    return !*flag ? CHOICE_UNSET : is_among(flag, off) ? CHOICE_OFF : CHOICE_ON;
}

OwnOptions ir_options(Arena *arena, const char *first, const char *second) {
    if (!first && !second)
        return (OwnOptions){0};
    const char *text =
        arena_format(arena, "%s%s%s", first ? first : "", first && second ? " " : "", second ? second : "");
    Strings flags = split_string(arena, text, " ");
    return (OwnOptions){text,
                        flags,
                        starts_with(last_among(&flags, "-O*"), "-O0"),
                        choice_of(&flags, FEATURE("-fwrapv -fno-strict-overflow", "-fno-wrapv")),
                        choice_of(&flags, FEATURE("-fstrict-aliasing", "-fno-strict-aliasing")),
                        choice_of(&flags, FEATURE("-frounding-math", "-fno-rounding-math")),
                        choice_of(&flags, FEATURE("-fstack-protector*", "-fno-stack-protector")),
                        choice_of(&flags, FEATURE("-fipa-cp", "-fno-ipa-cp")),
                        choice_of(&flags, FEATURE("-fprofile-arcs", "-fno-profile-arcs"))};
}
