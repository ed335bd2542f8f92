# The jobs, with the paths in their scripts and units set to where things are installed.
JOBS_DIR = $(DATADIR)/xorpack/jobs
for_sed = $(subst |,\|,$(subst &,\&,$(subst \,\\,$(1))))

.PHONY: install-jobs
install: install-jobs
install-jobs:
	cd jobs && for file in $$(find * -type f ! -name ".*"); do \
		sed -e 's|/usr/local/share/xorpack/jobs|$(call for_sed,$(JOBS_DIR))|' \
			-e 's|\(XORPACK:-.\)xorpack|\1$(call for_sed,$(BINDIR))/xorpack|' $$file | \
		install -D -m $$(test -x $$file && echo 755 || echo 644) /dev/stdin '$(DESTDIR)$(JOBS_DIR)'/$$file || exit; \
	done
