# Checks hunch bench's verdicts against this machine's noise.
.PHONY: bench-calibration
bench-calibration: all
	$(PYTHON) tools/calibration/calibrate.py $(BUILD)/hunch $(BENCH)
