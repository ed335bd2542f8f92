LINT_PACKAGES := clang clang-format clang-tidy libclang-rt-dev libomp-dev libbloom-dev python3-dev shellcheck

.PHONY: demo lint test-sanitized
demo: all
	@BUILD=$(BUILD) docs/demo

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
test-sanitized:
	XORPACK_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' KERNEL_CFLAGS= test

C_FILES = $(shell find shard formats merge pipeline tests docs -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^\#(!.*(/| )(ba)?sh$$| shellcheck shell=)' .ci .make jobs tests docs) \
	pipeline/cli/completion.bash
TIDY = xargs -P "$$(nproc)" -I{} clang-tidy --quiet {} -- $(COMMON) -fopenmp -isystem $(PYTHON_INCLUDE)
lint: lint-python
	.make/deps $(LINT_PACKAGES)
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)
	printf '%s\n' $(filter %.c,$(C_FILES)) | $(TIDY)
	echo formats/bundle/frame_kernel.c | $(TIDY) -DKERNEL_AVX512 -mavx512bw -mavx512vl -mbmi -mbmi2
