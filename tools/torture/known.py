"""The tests that hunch builds and that then fail, with the reason. docs/testing.md has the same list."""

REASONS = {
    "asks __builtin_constant_p whether GCC's optimizer knew something":
        "addr_equal-1 ipa/inline-8 ipa/pure-const-3 tree-ssa/modref-2 tree-ssa/modref-5",
    "expects what GCC's optimizer makes of undefined behaviour": "alias-14 fwrapv-2",
    "expects the inexact result of one of GCC's fast-math rewrites": "pr30957-1 sinatan-1",
    "expects __atomic_is_lock_free to call the library; hunch gives the answer itself": "atomic-noinline",
    "a wrong result: unwinding runs no cleanup": "cleanup-5 cleanup-12 cleanup-13",
}
KNOWN = {f"gcc.dg/{name}": reason for reason, names in REASONS.items() for name in names.split()}
