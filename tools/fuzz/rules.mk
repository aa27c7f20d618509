# libFuzzer targets, and the tests under AddressSanitizer and UBSan. Both use one instrumented build, made by Clang.
SANITIZED = $(BUILD)/sanitized
SANITIZER_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# A compiler's memory lives until it exits, so leaks are not reported.
SANITIZER_SETTINGS = ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
FUZZ_TARGETS = $(addprefix fuzz-,c ir model profile)
FUZZ_LIMIT ?= -max_total_time=1200

.PHONY: sanitized sanitized-test fuzz fuzz-seeds $(FUZZ_TARGETS)
sanitized:
	$(MAKE) BUILD=$(SANITIZED) CC=clang WARNINGS= CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link' all unit-tests

sanitized-test: sanitized
	$(SANITIZER_SETTINGS) $(PYTHON) lang-tests/run.py --build $(SANITIZED) $(TESTS)

fuzz: $(FUZZ_TARGETS)

fuzz-seeds: all
	$(PYTHON) tools/fuzz/seeds.py $(BUILD)/hunch $(BUILD)/fuzz

$(FUZZ_TARGETS): fuzz-%: sanitized fuzz-seeds
	clang $(LANGUAGE) $(SANITIZER_FLAGS) -fsanitize=fuzzer tools/fuzz/$*.c $(SANITIZED)/libhunch.a $(LIBRARIES) -o $(BUILD)/fuzz/$*-fuzzer
	$(SANITIZER_SETTINGS) $(BUILD)/fuzz/$*-fuzzer -seed=1 -timeout=25 -max_len=16000 -rss_limit_mb=6000 -close_fd_mask=2 -verbosity=0 \
	    -print_final_stats=1 -artifact_prefix=$(BUILD)/fuzz/$*- $(FUZZ_LIMIT) $(BUILD)/fuzz/$*
