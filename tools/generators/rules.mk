# Generated programs and ABI cases against GCC. docs/testing.md describes them.
.PHONY: generated
GENERATED_PROGRAMS ?= 20000
GENERATED_SIGNATURES ?= 5000
COMPARE = $(PYTHON) tools/generators/compare.py --hunch $(BUILD)/hunch --keep $(BUILD)/generated

generated: all
	$(COMPARE) programs --count $(GENERATED_PROGRAMS)
	$(COMPARE) abi --count $(GENERATED_SIGNATURES)
