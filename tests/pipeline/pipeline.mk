FAILING_CALLS := malloc calloc realloc reallocarray aligned_alloc strdup mmap64 munmap pthread_create \
	ZSTD_createCCtx ZSTD_createDCtx open64 mkostemp64 fcntl64 dup pread64 pwritev64 ftruncate64 fsync rename
$(BUILD)/tests/pipeline/builder_faults_test: private TEST_LINK_FLAGS := $(FAILING_CALLS:%=-Wl,--wrap=%)

.PHONY: test-tsan-builder
test-tsan: test-tsan-builder
test-tsan-builder: $(BUILD)/xorpack
	$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread' KERNEL_CFLAGS= $(BUILD)/tsan/tests/pipeline/builder_test
	BUILD=$(abspath $(BUILD)) TSAN_OPTIONS=halt_on_error=1 $(BUILD)/tsan/tests/pipeline/builder_test
