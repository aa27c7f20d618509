.PHONY: heat-model heat-score
models: heat-model
heat-model: all
	$(PYTHON) tools/heat/train.py --hunch $(BUILD)/hunch --cache $(BUILD)/heat

heat-score: all
	$(PYTHON) tools/heat/score.py --hunch $(BUILD)/hunch
