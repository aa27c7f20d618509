# Installing and packaging. docs/install.md describes the targets.
VERSION = $(shell sed -n 's/^.define HUNCH_VERSION "\(.*\)"/\1/p' src/support/support.h)
GENERATED = $(BUILD)/package/hunch.1 $(BUILD)/package/hunch.pc

.PHONY: install uninstall dist deb
$(GENERATED): $(BUILD)/package/%: tools/package/%.in src/support/support.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/package/libhunch.a: $(BUILD)/libhunch.a tools/package/prefix_library.py
	@mkdir -p $(@D)
	$(call step,AR) $(PYTHON) tools/package/prefix_library.py $@ $<

# Several tests install at once, and must find these made.
test: $(GENERATED) $(BUILD)/package/libhunch.a

install: all $(GENERATED) $(BUILD)/package/libhunch.a
	tools/package/files install "$(BUILD)" "$(DESTDIR)$(PREFIX)"

uninstall:
	tools/package/files uninstall "$(BUILD)" "$(DESTDIR)$(PREFIX)"

dist:
	@mkdir -p $(BUILD)
	git archive --format=tar.gz --prefix=hunch-$(VERSION)/ -o $(BUILD)/dist.partial HEAD
	mv $(BUILD)/dist.partial $(BUILD)/hunch-$(VERSION).tar.gz

deb: all $(GENERATED) $(BUILD)/package/libhunch.a
	tools/package/build-deb "$(BUILD)" $(VERSION) $(GCC_VERSION)
