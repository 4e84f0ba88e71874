# Included by the Makefile: install, uninstall, dist and deb.

# The commands have short names, and ImageMagick has a compare too, so they get a folder of their
# own. In a shared one, give PROGRAM_PREFIX=hitpipe-.
PREFIX ?= /opt/hitpipe
PROGRAM_PREFIX ?=
VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' lib/core/options.c)
PLACE = BIN='$(BIN)' PROGRAM_PREFIX='$(PROGRAM_PREFIX)' sh samples/packaging/place.sh

.PHONY: install uninstall dist deb

install: all
	@$(PLACE) install '$(DESTDIR)$(PREFIX)'

uninstall:
	@$(PLACE) uninstall '$(DESTDIR)$(PREFIX)'

dist:
	tar -czf $(BUILD)/hitpipe-$(VERSION).tar.gz --transform 's,^,hitpipe-$(VERSION)/,' \
		--exclude=__pycache__ --sort=name --owner=0 --group=0 \
		cmd kernels lib man samples tests Makefile README.md CHANGELOG.md .ci .clang-* .ruff.toml .shellcheckrc

deb: all
	@BIN='$(BIN)' sh samples/packaging/deb.sh $(VERSION) '$(BUILD)'
