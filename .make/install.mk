BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

SHARED := libxorpack.so.$(VERSION)
COMPLETION := $(DATADIR)/bash-completion/completions/xorpack
FUNCTIONS = $(shell sed -n 's/^[a-z].*[ *]\(xorpack_[a-z0-9_]*\)[^ a-z0-9_;].*/\1/p' formats/query/xorpack.h)

.PHONY: install uninstall dist
install: all
	install -D -m 755 $(BUILD)/xorpack '$(DESTDIR)$(BINDIR)/xorpack'
	install -D -m 644 formats/query/xorpack.h '$(DESTDIR)$(INCLUDEDIR)/xorpack.h'
	install -D -m 644 $(BUILD)/libxorpack.a '$(DESTDIR)$(LIBDIR)/libxorpack.a'
	install -D -m 644 $(BUILD)/libxorpack.so '$(DESTDIR)$(LIBDIR)/$(SHARED)'
	ln -sf $(SHARED) '$(DESTDIR)$(LIBDIR)/libxorpack.so.$(SOVERSION)'
	ln -sf libxorpack.so.$(SOVERSION) '$(DESTDIR)$(LIBDIR)/libxorpack.so'
	sed -e 's|@VERSION@|$(VERSION)|; s|@PREFIX@|$(PREFIX)|' \
		-e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' .make/xorpack.pc.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/xorpack.pc'
	page=$$(docs/man/render $(BUILD)/xorpack) && printf '%s\n' "$$page" | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(MANDIR)/man1/xorpack.1'
	install -D -m 644 docs/man/libxorpack.3 '$(DESTDIR)$(MANDIR)/man3/libxorpack.3'
	for name in $(FUNCTIONS); do ln -sf libxorpack.3 '$(DESTDIR)$(MANDIR)'/man3/$$name.3 || exit; done
	install -D -m 644 pipeline/cli/completion.bash '$(DESTDIR)$(COMPLETION)'
	for job in $(if $(wildcard jobs),$$(find jobs -type f)); do \
		install -D -m $$(test -x $$job && echo 755 || echo 644) $$job '$(DESTDIR)$(DATADIR)'/xorpack/$$job || exit; \
	done

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/xorpack' '$(DESTDIR)$(INCLUDEDIR)/xorpack.h' '$(DESTDIR)$(COMPLETION)' \
		$(patsubst %,'$(DESTDIR)$(LIBDIR)/%',libxorpack.a libxorpack.so libxorpack.so.$(SOVERSION) \
			$(SHARED) pkgconfig/xorpack.pc) \
		$(patsubst %,'$(DESTDIR)$(MANDIR)/%',man1/xorpack.1 man3/libxorpack.3 $(FUNCTIONS:%=man3/%.3))
	rm -rf '$(DESTDIR)$(DATADIR)/xorpack'

# Of the last commit, not of the working tree.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=xorpack-$(VERSION)/ -o $(BUILD)/xorpack-$(VERSION).tar.gz HEAD
