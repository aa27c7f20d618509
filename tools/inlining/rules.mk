.PHONY: inlining-models
models: inlining-models
inlining-models: all
	$(PYTHON) tools/inlining/label.py --hunch $(BUILD)/hunch
