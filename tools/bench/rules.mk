.PHONY: bench example
# For more, try BENCH='--set peers' or BENCH='--set predictors'.
bench: all
	$(PYTHON) tools/bench/suite.py --hunch $(BUILD)/hunch --budget 7 $(BENCH)

example: all
	$(BUILD)/hunch run -O2 lang-tests/bench/sieve.c
	$(BUILD)/hunch bench lang-tests/bench/sieve.c --against 'gcc -O2' --budget 3
