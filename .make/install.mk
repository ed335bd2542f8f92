BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/xorpack

COMPLETION := $(DATADIR)/bash-completion/completions/xorpack
DOCS := README.md CHANGELOG.md LICENSE $(wildcard docs/*.md docs/*.svg docs/examples/*)
header_of = $(if $(findstring build,$(1)),pipeline/build/xorpack_build.h,formats/query/xorpack.h)
functions_of = $(shell sed -n 's/^[a-z].*[ *]\(xorpack_[a-z0-9_]*\)[^ a-z0-9_;].*/\1/p' $(call header_of,$(1)) | grep -v _callback)

.PHONY: install uninstall dist install-xorpack install-xorpack-build uninstall-xorpack uninstall-xorpack-build
install: all install-xorpack install-xorpack-build
	install -D -m 755 $(BUILD)/xorpack '$(DESTDIR)$(BINDIR)/xorpack'
	page=$$(docs/man/render $(BUILD)/xorpack) && printf '%s\n' "$$page" | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(MANDIR)/man1/xorpack.1'
	install -D -m 644 pipeline/cli/completion.bash '$(DESTDIR)$(COMPLETION)'
	for doc in $(DOCS); do install -D -m 644 $$doc '$(DESTDIR)$(DOCDIR)'/$$doc || exit; done

install-xorpack install-xorpack-build: install-%: all
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' $(call header_of,$*)
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/lib$*.a
	install -m 644 $(BUILD)/lib$*.so '$(DESTDIR)$(LIBDIR)/lib$*.so.$(VERSION)'
	ln -sf lib$*.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/lib$*.so.$(SOVERSION)'
	ln -sf lib$*.so.$(SOVERSION) '$(DESTDIR)$(LIBDIR)/lib$*.so'
	sed -e 's|@VERSION@|$(VERSION)|; s|@PREFIX@|$(PREFIX)|; s|@BUILDER_LIBS@|$(BUILDER_LIBS)|' \
		-e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' .make/$*.pc.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/$*.pc'
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man3' docs/man/lib$*.3
	for name in $(call functions_of,$*); do ln -sf lib$*.3 '$(DESTDIR)$(MANDIR)'/man3/$$name.3 || exit; done

uninstall: uninstall-xorpack uninstall-xorpack-build
	rm -f '$(DESTDIR)$(BINDIR)/xorpack' '$(DESTDIR)$(COMPLETION)' '$(DESTDIR)$(MANDIR)/man1/xorpack.1'
	rm -rf '$(DESTDIR)$(DATADIR)/xorpack'
	rm -f $(DOCS:%='$(DESTDIR)$(DOCDIR)/%')

uninstall-xorpack uninstall-xorpack-build: uninstall-%:
	rm -f '$(DESTDIR)$(INCLUDEDIR)/$(notdir $(call header_of,$*))' '$(DESTDIR)$(LIBDIR)/pkgconfig/$*.pc' \
		$(foreach ending,a so so.$(SOVERSION) so.$(VERSION),'$(DESTDIR)$(LIBDIR)/lib$*.$(ending)') \
		$(foreach name,lib$* $(call functions_of,$*),'$(DESTDIR)$(MANDIR)/man3/$(name).3')

# Of the last commit, not of the working tree.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=xorpack-$(VERSION)/ -o $(BUILD)/xorpack-$(VERSION).tar.gz HEAD
