# The long checks of the compiler against other people's code. docs/testing.md describes them.
.PHONY: torture differential projects
# TORTURE='--sample 100 --seed 2' runs a slice.
torture: all
	$(PYTHON) tools/torture/torture.py --hunch $(BUILD)/hunch --flags=-O0 $(TORTURE)
	$(PYTHON) tools/torture/torture.py --hunch $(BUILD)/hunch --flags=-O2 $(TORTURE)

differential: all
	$(PYTHON) tools/differential/differential.py --hunch $(BUILD)/hunch --count 300
	$(PYTHON) tools/differential/differential.py --hunch $(BUILD)/hunch --first 2001 --count 5600 --small --random-every 5

# PROJECTS='zlib --setting debian' picks what is built.
projects: all
	$(PYTHON) tools/projects/projects.py --hunch $(BUILD)/hunch --work $(BUILD)/projects --cache $(BUILD)/projects/cache $(PROJECTS)
