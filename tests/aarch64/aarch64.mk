# On Debian: cross-builds the command and the library, and runs the tests of kernels, of the reader
# and of the golden files under qemu. Those tests go through every CPU path, so with NEON and without.
AARCH64 := $(abspath $(BUILD))/aarch64
AARCH64_TOOLS := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
AARCH64_PACKAGES := $(sort $(filter-out libc6-dev,$(filter %-dev,$(BUILD_PACKAGES))) check)
AARCH64_LIBS := $(AARCH64)/root/usr/lib/aarch64-linux-gnu:$(AARCH64)/root/lib/aarch64-linux-gnu
AARCH64_INCLUDE := $(AARCH64)/root/usr/include
AARCH64_SUITES := $(wildcard tests/shard/*_test.c) tests/source/chunks_test.c \
	$(patsubst %,tests/formats/%_test.c,address cascade rule)
AARCH64_PROGRAMS := xorpack tests/golden/library_reader tests/golden/plain_reader $(AARCH64_SUITES:.c=)

# A script under the name of each program, so that the tests need not know of qemu.
$(AARCH64)/emulated/%:
	$(call say,GEN) printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -E %s "%s" "$$@"\n' \
		'LD_LIBRARY_PATH="$(AARCH64_LIBS)"' '$(AARCH64)/$*' >$@ && chmod +x $@

.PHONY: test-aarch64
test-aarch64: $(AARCH64_PROGRAMS:%=$(AARCH64)/emulated/%)
	.make/deps $(AARCH64_TOOLS)
	tests/aarch64/install $(AARCH64)/root $(AARCH64_PACKAGES)
	$(MAKE) BUILD=$(AARCH64) CC=aarch64-linux-gnu-gcc CFLAGS=-O2 \
		CPPFLAGS='-isystem $(AARCH64_INCLUDE) -isystem $(AARCH64_INCLUDE)/aarch64-linux-gnu' \
		LDFLAGS='-L$(firstword $(subst :, ,$(AARCH64_LIBS))) -Wl,-rpath-link,$(AARCH64_LIBS)' \
		$(addprefix $(AARCH64)/,libxorpack.so $(AARCH64_PROGRAMS))
	BUILD=$(AARCH64)/emulated tests/run "$$(printf '%s\n' $(AARCH64_SUITES) tests/cli/test_golden.py)"
