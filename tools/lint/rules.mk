# The formatter and the linters. Compiler inputs (language tests, benchmark programs, target headers) keep their own layout.
.PHONY: lint lint-c lint-python lint-javascript lint-shell lint-layers format
LINTED = $(wildcard src/*/*.c src/*/*/*.c lang-tests/unit/*.c tools/fuzz/*.c)
FORMATTED = $(LINTED) $(wildcard include/hunch/*.h src/*/*.h src/*/*/*.h lang-tests/unit/*.h tools/fuzz/*.h)
SCRIPT_DIRECTORIES = .ci docs lang-tests src tools
# Each tool is a directory of modules that import each other by plain name, so mypy takes one at a time.
TYPED = $(sort $(dir $(wildcard tools/*/*.py lang-tests/*.py)))

lint: lint-layers lint-python lint-javascript lint-shell lint-c

lint-c: $(patsubst %,$(BUILD)/lint/%.passed,$(LINTED))
	clang-format --dry-run -Werror $(FORMATTED)

$(BUILD)/lint/%.passed: % .clang-tidy $(filter %.h,$(FORMATTED))
	@mkdir -p $(@D)
	$(if $(filter src/%,$<),$(GCC_DRIVER) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $<)
	clang-tidy --quiet $< -- $(LANGUAGE)
	@touch $@

lint-python:
	flake8 $(SCRIPT_DIRECTORIES)
	for directory in $(TYPED); do mypy --config-file tools/lint/mypy.ini --cache-dir $(BUILD)/lint/mypy $$directory*.py || exit; done

# Only Debian's own Node.js looks there by itself.
lint-javascript:
	NODE_PATH=/usr/share/nodejs eslint --format unix $$(find $(SCRIPT_DIRECTORIES) -name '*.js')

lint-shell:
	shellcheck $$(find $(SCRIPT_DIRECTORIES) -type f \( -name '*.sh' -o -name '*.bash' -o -executable ! -name '*.py' \))

lint-layers:
	$(PYTHON) tools/lint/layers.py

format:
	clang-format -i $(FORMATTED)
