"""Programs of several files and a shared library, which depend on what a compiler tells the assembler, linker and loader."""

from collections.abc import Callable
from random import Random

import floats
import frames
import guards
import hardening
import linkage
import names
from cases import Case
from scene import Scene

# Each topic, and how often it is chosen.
WEIGHTS: dict[Callable[[Scene], Case], int] = {
    linkage.twin_functions: 6, linkage.twin_variables: 4, linkage.absent_symbols: 1, linkage.lazy_binding: 1, linkage.resolvers: 2,
    names.odd_names: 3, names.function_name: 1, names.library_names: 2, names.file_scope_assembly: 1, names.assembly_jumps: 1,
    guards.guarded_accesses: 5,
    frames.large_values: 3, frames.compound_literals: 2, frames.long_recursion: 1, frames.tail_calls: 2,
    hardening.fortified_calls: 5, hardening.protected_frames: 2, floats.quiet_tests: 1}
TOPICS = {topic.__name__: topic for topic in WEIGHTS}


def generate(seed: int) -> Case:
    [topic] = Random(f"topic {seed}").choices(list(WEIGHTS), list(WEIGHTS.values()))
    return topic(Scene(seed, topic.__name__))
