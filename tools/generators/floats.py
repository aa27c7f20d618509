"""Questions about floating-point numbers that must leave the exception flags alone."""

from cases import Case
from scene import Scene

TESTS = ["!isfinite(x)", "!isnormal(x)", "!isinf(x)", "!isnan(x)", "fpclassify(x)", "!signbit(x)", "isless(x, 1)", "isgreaterequal(x, 1)",
         "!isgreater(x, 1)", "islessequal(1, x)", "islessgreater(x, 1)", "x == 1"]


def quiet_tests(scene: Scene) -> Case:
    kind, value = scene.choose("float", "double", "long double"), scene.choose("NAN", "NAN", "-INFINITY", "0", "1e-40l")
    return scene.finish(f"static volatile {kind} number = {value};", "static volatile int result;", "feclearexcept(FE_ALL_EXCEPT);",
                        f"{kind} x = number;", *(f"result = {test}; NOTE(result);" for test in scene.some(TESTS, 4)),
                        "NOTE(fetestexcept(FE_ALL_EXCEPT));")
