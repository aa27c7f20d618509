.PHONY: bench example
# BENCH='--set NAME' picks what is compared: peers, lto, size, models, predictors or ablation.
# BENCH='--split NAME' picks the programs: test (the default), tuning, libraries, validation or intrinsics.
bench: all
	$(PYTHON) tools/bench/suite.py --hunch $(BUILD)/hunch --budget 3 $(BENCH)

example: all
	$(BUILD)/hunch run -O2 lang-tests/bench/sieve.c
	$(BUILD)/hunch bench lang-tests/bench/sieve.c --against 'gcc -O2' --budget 3
