# The long checks of the compiler against other people's code. docs/testing.md describes them.
.PHONY: torture differential projects
torture: all
	$(PYTHON) tools/torture/torture.py --hunch $(BUILD)/hunch --flags=-O0
	$(PYTHON) tools/torture/torture.py --hunch $(BUILD)/hunch --flags=-O2

differential: all
	$(PYTHON) tools/differential/differential.py --hunch $(BUILD)/hunch --count 300
	$(PYTHON) tools/differential/differential.py --hunch $(BUILD)/hunch --first 2001 --count 5600 --small --random-every 5

projects: all
	$(PYTHON) tools/projects/projects.py --hunch $(BUILD)/hunch --work $(BUILD)/projects
