VERSION := 1.0.0
SOVERSION := 1

# `make deps` installs while this file is read, so that even under -j the compiler is there first.
BUILD_PACKAGES := gcc libc6-dev libzstd-dev libxxhash-dev zlib1g-dev libjansson-dev libsodium-dev \
	libcurl4-openssl-dev
TEST_PACKAGES := check pkg-config python3 g++ binutils openssl curl zstd time parallel jq minisign \
	nginx-light prometheus systemd shellcheck mandoc bsdextrautils
ifneq ($(filter deps,$(MAKECMDGOALS)),)
$(shell .make/deps $(BUILD_PACKAGES) $(if $(filter test%,$(MAKECMDGOALS)),$(TEST_PACKAGES)) >&2)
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
COMMON := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DXORPACK_VERSION='"$(VERSION)"' -I.
COMPILE = $(CC) $(COMMON) $(CPPFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden -ffunction-sections \
	-fdata-sections $(OPENMP) $(CFLAGS) $(if $(findstring _kernel,$<),$(KERNEL_CFLAGS)) -MMD -MP
COMMAND_LIBS := -fopenmp -lzstd -lz -ljansson -lsodium -lcurl -lm

# Kernels are compiled once for each CPU path: see shard/cpu.h.
PATHS := $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
AVX2 := -mavx2 -mbmi -mbmi2 -mpopcnt
AVX512 := $(AVX2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
objects = $(1:%.c=$(BUILD)/obj/%.o) \
	$(foreach path,$(PATHS),$(patsubst %.c,$(BUILD)/obj/%.$(path).o,$(filter %_kernel.c,$(1))))

LIBRARY_SOURCES := shard/cpu.c shard/packing_kernel.c shard/probe_kernel.c \
	$(wildcard formats/*.c formats/keys/*.c formats/bundle/*.c formats/query/*.c)
ALL_SOURCES := $(wildcard shard/*.c formats/*.c formats/*/*.c merge/*.c pipeline/*.c pipeline/*/*.c)
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
ALL_OBJECTS := $(call objects,$(ALL_SOURCES))

.PHONY: all deps clean
all: $(BUILD)/xorpack $(BUILD)/libxorpack.a $(BUILD)/libxorpack.so

$(BUILD)/obj/merge/%.o $(BUILD)/obj/pipeline/%.o: OPENMP := -fopenmp

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@
$(BUILD)/obj/%.avx2.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -DKERNEL_AVX2 $(AVX2) -c $< -o $@
$(BUILD)/obj/%.avx512.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -DKERNEL_AVX512 $(AVX512) -c $< -o $@

$(BUILD)/xorpack: $(ALL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(COMMAND_LIBS) -o $@

# One object whose only global symbols are xorpack_*, so that no inner name can clash with a user's.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
$(BUILD)/libxorpack.a: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/libxorpack.o
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/libxorpack.o
	$(AR) rcs $@ $(BUILD)/obj/libxorpack.o

$(BUILD)/libxorpack.so: $(LIBRARY_OBJECTS)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,libxorpack.so.$(SOVERSION) -Wl,--gc-sections,-z,noseparate-code \
		$^ -lzstd -o $@
	ln -sf libxorpack.so $@.$(SOVERSION)

deps:
	@:

clean:
	rm -rf $(BUILD)

include $(wildcard .make/*.mk) tests/tests.mk
-include $(ALL_OBJECTS:.o=.d)
