VERSION := 1.1.0
SOVERSION := 1

# Packages are named in files called `packages`, beside the code that needs them. `make deps`
# installs them while this file is read, so that even under -j the compiler is there first.
packages_in = $(shell cat $(wildcard $(1)))
BUILD_PACKAGES := $(call packages_in,.make/packages formats/*/packages pipeline/*/packages)
TEST_PACKAGES := $(call packages_in,tests/packages tests/*/packages pipeline/bindings/*/packages)
WANTED_PACKAGES := $(BUILD_PACKAGES) $(if $(filter test%,$(MAKECMDGOALS)),$(TEST_PACKAGES))
DRY_RUN := $(findstring n,$(firstword -$(MAKEFLAGS)))
ifeq ($(filter deps,$(MAKECMDGOALS))$(DRY_RUN),deps)
$(shell .make/deps $(WANTED_PACKAGES) >&2)
$(if $(filter 0,$(.SHELLSTATUS)),,$(error the packages could not be installed))
endif

BUILD ?= build
PREFIX ?= /usr/local
# Not every shell expands the tilde in PREFIX=~/.local.
override PREFIX := $(if $(filter ~/%,$(PREFIX)),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))
CFLAGS ?= -O2 -g
# A compiler would add a second, narrower copy of every vector loop, which only makes the library larger.
KERNEL_CFLAGS ?= $(if $(findstring clang,$(shell $(CC) --version)),\
	-O2 -mllvm -enable-epilogue-vectorization=false -mllvm -force-vector-interleave=1,\
	-O3 --param vect-epilogues-nomask=0)
KERNEL_CFLAGS := $(KERNEL_CFLAGS)
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla $(WERROR)
COMMON := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DXORPACK_VERSION='"$(VERSION)"' \
	-I. -Iformats/query -Ipipeline/build
COMPILE = $(CC) $(COMMON) $(CPPFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden -ffunction-sections \
	-fdata-sections -fopenmp $(CFLAGS) $(if $(findstring _kernel,$<),$(KERNEL_CFLAGS)) -MMD -MP
BUILDER_LIBS := -fopenmp -pthread -lzstd -lidn2 -lm
COMMAND_LIBS := $(BUILDER_LIBS) -ljansson -linih -lsodium -lcurl

# A recipe starts with $(call say,WHAT), and prints one short line unless V=1.
say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-5s %s\n' $(1) '$@';)) mkdir -p $(@D) &&

sources_in = $(sort $(shell find $(1) -name '*.c'))
# Defines objects = the object files of a list of sources, and the rules for kernels.
include shard/cpu/paths.mk
# Adds the decompressors to COMMAND_LIBS.
include formats/source/source.mk

LIBRARY_SOURCES := $(call sources_in,shard formats/keys formats/bundle formats/query) \
	$(addprefix formats/io/,checksum.c checksum_kernel.c error.c signature.c system.c)
ALL_SOURCES := $(filter-out pipeline/bindings/%,$(call sources_in,shard formats merge pipeline))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
ALL_OBJECTS := $(call objects,$(ALL_SOURCES))

.PHONY: all deps clean
all: $(BUILD)/xorpack

# Everything is rebuilt when the compiler or its flags change.
FLAGS := $(strip $(CC) $(COMMON) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(KERNEL_CFLAGS) $(LDFLAGS))
ifneq ($(FLAGS),$(strip $(file <$(BUILD)/flags)))
.PHONY: $(BUILD)/flags
endif
$(BUILD)/flags:
	@mkdir -p $(@D) && printf '%s\n' '$(subst ','\'',$(FLAGS))' >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	$(call say,CC) $(COMPILE) -c $< -o $@

$(BUILD)/xorpack: $(ALL_OBJECTS)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(COMMAND_LIBS) -o $@

deps:
	@$(if $(DRY_RUN),.make/deps $(WANTED_PACKAGES),:)

clean:
	rm -rf $(BUILD)

include $(wildcard .make/*.mk pipeline/bindings/*/*.mk) tests/tests.mk
-include $(ALL_OBJECTS:.o=.d)
