# The WCET forests and their evaluation. Labelling runs in parallel under make -j.
WCET_WORK = $(BUILD)/wcet
WCET_LABELS = $(patsubst lang-tests/realtime/%.c,$(WCET_WORK)/labels/%.json,$(sort $(wildcard lang-tests/realtime/*.c)))
WCET_ROUTINES = $(patsubst tools/wcet/training/%.c,$(WCET_WORK)/routines/%.json,$(sort $(wildcard tools/wcet/training/*/*.c)))

.PHONY: wcet-models wcet-results wcet-soundness wcet-timing

$(WCET_WORK)/labels/%.json: lang-tests/realtime/%.c lang-tests/realtime/harness.h models/machine.json $(BUILD)/hunch | all
	@mkdir -p $(@D)
	$(BUILD)/hunch wcet label -O2 $< -o $@

$(WCET_WORK)/routines/%.json: tools/wcet/training/%.c tools/wcet/routines.py models/machine.json $(BUILD)/hunch | all
	@mkdir -p $(@D)
	$(PYTHON) tools/wcet/routines.py $(BUILD)/hunch $< $@

wcet-models: $(WCET_LABELS) $(WCET_ROUTINES)
	@$(BUILD)/hunch wcet train $^ -o models --seed 1

wcet-results: $(WCET_LABELS) $(WCET_ROUTINES)
	@$(BUILD)/hunch wcet train $^ -o $(WCET_WORK)/models --held-out $(WCET_WORK)/held-out --seed 1
	$(PYTHON) tools/wcet/results.py $(BUILD)/hunch $(WCET_WORK)
	$(PYTHON) tools/wcet/curves.py $(BUILD)/hunch
	$(PYTHON) tools/wcet/curves.py $(BUILD)/hunch --cross-validate $(WCET_WORK)/held-out

wcet-soundness: all
	$(PYTHON) tools/wcet/soundness.py $(BUILD)/hunch
	$(PYTHON) tools/wcet/soundness.py $(BUILD)/hunch --random 550

wcet-timing: all
	$(PYTHON) tools/wcet/timing.py $(BUILD)/hunch
