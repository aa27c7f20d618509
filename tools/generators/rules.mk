# Generated programs, systems and ABI cases against GCC. docs/testing.md describes them.
.PHONY: generated
GENERATED_PROGRAMS ?= 8000
GENERATED_SYSTEMS ?= 12000
GENERATED_SIGNATURES ?= 5000
COMPARE = $(PYTHON) tools/generators/compare.py --hunch $(BUILD)/hunch --keep $(BUILD)/generated

generated: all
	$(COMPARE) programs --count $(GENERATED_PROGRAMS)
	$(COMPARE) systems --count $(GENERATED_SYSTEMS)
	$(COMPARE) abi --count $(GENERATED_SIGNATURES)
