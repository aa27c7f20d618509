# The long checks of the compiler against other people's code. docs/testing.md describes them.
.PHONY: torture differential projects
# TORTURE='--sample 100 --seed 2' runs a slice.
torture: all
	for suite in execute dg; do for level in -O0 -O2; do \
	    $(PYTHON) tools/torture/torture.py --hunch $(BUILD)/hunch --suite $$suite --flags=$$level $(TORTURE) || exit; done; done

differential: all
	$(PYTHON) tools/differential/differential.py --hunch $(BUILD)/hunch --count 300
	$(PYTHON) tools/differential/differential.py --hunch $(BUILD)/hunch --first 2001 --count 5600 --small --random-every 5

# PROJECTS='zlib --setting debian' picks what is built.
projects: all
	$(PYTHON) tools/projects/projects.py --hunch $(BUILD)/hunch --work $(BUILD)/projects --cache $(BUILD)/projects/cache $(PROJECTS)
