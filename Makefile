# hunch. Targets: all, test, bootstrap, clean; tools/*/rules.mk add lint, format, install, deb, models, bench and more.
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PYTHON ?= python3

# The GCC whose libgccjit hunch is built on. Its driver links compiled programs, and they may include its headers.
GCC_VERSION := $(shell gcc -dumpversion | cut -d. -f1)
GCC_DRIVER := gcc-$(GCC_VERSION)
GCC_INCLUDE := $(shell $(GCC_DRIVER) -print-file-name=include)
export GCC_DRIVER

# The name under which the loader finds a library, for those that hunch loads only when it needs them.
soname = $(shell objdump -p $$($(GCC_DRIVER) -print-file-name=lib$(1).so) | sed -n 's/^ *SONAME *//p')
LATE_LIBRARIES := -DPAPI_LIBRARY='"$(call soname,papi)"' -DCAPSTONE_LIBRARY='"$(call soname,capstone)"'

LANGUAGE = -std=c11 -D_GNU_SOURCE -Isrc -Iinclude -idirafter $(GCC_INCLUDE) -DHUNCH_GCC_VERSION=$(GCC_VERSION) \
    -DHUNCH_GCC_DRIVER='"$(GCC_DRIVER)"' -DHUNCH_GCC_INCLUDE='"$(GCC_INCLUDE)"' $(LATE_LIBRARIES)
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
LIBRARIES = -Wl,--as-needed -lgccjit -lcjson -lpapi -lglpk -lcapstone -lffi -lm -pthread

# src/runtime is source text that goes into instrumented programs, not into hunch.
SOURCES = $(filter-out src/runtime/%,$(wildcard src/*/*.c src/*/*/*.c))
OBJECTS = $(patsubst src/%.c,$(BUILD)/objects/%.o,$(SOURCES))
# What only the executable has.
MAIN = $(addprefix $(BUILD)/objects/driver/,main.o heap.o late_libraries.o)
UNIT_TESTS = $(patsubst lang-tests/unit/%.c,$(BUILD)/unit/%,$(wildcard lang-tests/unit/*.c))
RESOURCES = $(addprefix $(BUILD)/share/hunch/,models include/target src/runtime)

# One short line for each file, or with V=1 the whole command.
ifeq ($(V),1)
step =
else ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
step = @
else
step = @echo '  $(1) $@';
endif

.PHONY: all test unit-tests bootstrap clean
all: $(BUILD)/hunch $(RESOURCES)

$(BUILD)/hunch: $(MAIN) $(BUILD)/libhunch.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/libhunch.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	$(call step,AR) $(AR) qcsD $@ $^

$(BUILD)/objects/%.o: src/%.c
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(FILE_FLAGS) -MMD -MP -c $< -o $@

# For tools that know a compiler by its name.
all: $(BUILD)/hunch-gcc
$(BUILD)/hunch-gcc: | $(BUILD)/hunch
	@ln -sfn hunch $@

# The build directory mirrors an installed tree, so hunch finds its files in one way.
$(RESOURCES): $(BUILD)/share/hunch/%:
	@mkdir -p $(@D)
	@ln -sfnr $* $@

$(BUILD)/unit/%: lang-tests/unit/%.c $(BUILD)/libhunch.a
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(LANGUAGE) $(CFLAGS) $(LDFLAGS) -MMD -MP $< $(BUILD)/libhunch.a $(LIBRARIES) -o $@

unit-tests: $(UNIT_TESTS)

test: all unit-tests
	$(PYTHON) lang-tests/run.py --build $(BUILD) $(TESTS)

# hunch builds itself twice over. If the second stage is right, it makes a third that is the same.
bootstrap: all
	$(MAKE) BUILD=$(BUILD)/stage2 CC=$(abspath $(BUILD)/hunch) CFLAGS=-O2 all
	$(MAKE) BUILD=$(BUILD)/stage3 CC=$(abspath $(BUILD)/stage2/hunch) CFLAGS=-O2 all
	cmp $(BUILD)/stage2/hunch $(BUILD)/stage3/hunch

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
# The other models come before those for WCET, which learn from code that they have shaped.
include tools/models/rules.mk $(filter-out tools/models/%,$(wildcard tools/*/rules.mk))
