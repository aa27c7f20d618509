# None of these changes a result: they only let the compiler vectorise square roots and comparisons.
$(BUILD)/objects/learn/kernels.o: FILE_FLAGS = -O3 -fno-math-errno -fno-trapping-math

# Samples and finished models are kept here, so an interrupted run resumes. A new compiler starts afresh.
TRAINING = $(BUILD)/training
SEED ?= 1
TRAINING_OPTIONS = --hunch $(BUILD)/hunch --work $(TRAINING) --seed $(SEED)

.PHONY: models branch-samples branch-models branch-study
models: branch-models

$(TRAINING)/.compiler: $(BUILD)/hunch
	rm -rf $(TRAINING)
	@mkdir -p $(TRAINING) && touch $@

branch-samples: all $(TRAINING)/.compiler
	$(PYTHON) tools/models/label.py --hunch $(BUILD)/hunch --output $(TRAINING)

branch-models: branch-samples
	$(PYTHON) tools/models/train.py $(TRAINING_OPTIONS) --models models

branch-study: branch-samples
	$(PYTHON) tools/models/study.py $(TRAINING_OPTIONS) --models models
