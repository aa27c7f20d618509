.PHONY: case-study annotation-overhead
case-study: all
	$(BUILD)/hunch report lang-tests/bench/triad.c --budget 5 -o $(BUILD)/triad.html

annotation-overhead: all
	$(PYTHON) tools/report/overhead.py --hunch $(BUILD)/hunch $(OVERHEAD)
