.PHONY: inlining-models
inlining-models: all
	$(PYTHON) tools/inlining/label.py --hunch $(BUILD)/hunch
