"""The tests that hunch builds and that then fail, with the reason. docs/testing.md has the same list."""

REASONS = {
    "asks __builtin_constant_p whether GCC's optimizer knew something":
        "addr_equal-1 ipa/inline-8 ipa/pure-const-3 tree-ssa/modref-2 tree-ssa/modref-5",
    "expects what GCC's optimizer makes of undefined behaviour": "alias-14 fwrapv-2",
    "expects the inexact result of one of GCC's fast-math rewrites": "pr30957-1 sinatan-1",
    "expects __atomic_is_lock_free to call the library; hunch gives the answer itself": "atomic-noinline",
    "expects GCC's own estimates of sizes; hunch's differ, but each is a true bound":
        " ".join(f"builtin-object-size-{n}" for n in (1, 2, 3, 4, 6, 7, 8, 13, 15, 16)) + " " +
        " ".join(f"builtin-dynamic-object-size-{n}" for n in (1, 2, 3, 4, 5, 6, 7, 8, 13, 16)),
}
KNOWN = {f"gcc.dg/{name}": reason for reason, names in REASONS.items() for name in names.split()}
