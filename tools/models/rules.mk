# None of these changes a result: they only let the compiler vectorise square roots and comparisons.
$(BUILD)/objects/learn/kernels.o: FILE_FLAGS = -O3 -fno-math-errno -fno-trapping-math

# Profiles, samples and finished models are kept here, so an interrupted run resumes. A new compiler starts afresh.
TRAINING = $(BUILD)/training
SEED ?= 1
TRAINING_OPTIONS = --hunch $(BUILD)/hunch --work $(TRAINING)

.PHONY: models branch-samples branch-models heat-model inlining-models branch-study heat-score
models heat-model inlining-models: branch-models
heat-score: branch-study

$(TRAINING)/.compiler: $(BUILD)/hunch
	rm -rf $(TRAINING)
	@mkdir -p $(TRAINING) && touch $@

branch-samples: all $(TRAINING)/.compiler
	$(PYTHON) tools/models/count.py $(TRAINING_OPTIONS)

branch-models: branch-samples
	$(PYTHON) tools/models/train.py $(TRAINING_OPTIONS) --seed $(SEED) --models models

branch-study: branch-samples
	$(PYTHON) tools/models/study.py $(TRAINING_OPTIONS)
