# The reader with what it needs, and no more.
READER_OBJECTS := $(LIBRARY_OBJECTS) $(call objects,formats/io/files.c \
	$(filter-out formats/source/arrays/%,$(call sources_in,formats/source)))
READER_LIBS := -lzstd -lisal -lidn2 -lm

# Its hand-over between threads, under ThreadSanitizer.
$(BUILD)/handover_tsan: $(call objects,tests/source/handover_test.c tests/support/support.c) $(READER_OBJECTS)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(READER_LIBS) $$(pkg-config --libs check) -o $@

.PHONY: test-tsan test-tsan-reader
test-tsan: test-tsan-reader
test-tsan-reader:
	$(MAKE) BUILD=$(BUILD)/tsan-reader CFLAGS='-O1 -g -fsanitize=thread' KERNEL_CFLAGS= $(BUILD)/tsan-reader/handover_tsan
	TSAN_OPTIONS=halt_on_error=1 $(BUILD)/tsan-reader/handover_tsan

# make fuzz-reader SECONDS=900, and fuzz-json, which holds the JSON scanner against jansson.
$(BUILD)/reader_fuzz $(BUILD)/json_fuzz: $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(READER_OBJECTS)
	$(call say,LINK) $(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(FUZZ_WRAPS) \
		$(READER_LIBS) -ljansson -o $@
$(BUILD)/reader_fuzz: FUZZ_WRAPS := -Wl,--wrap=aligned_alloc,--wrap=free

.PHONY: fuzz-reader fuzz-json
fuzz-reader fuzz-json: fuzz-%:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang KERNEL_CFLAGS= $(BUILD)/fuzz/$*_fuzz \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	mkdir -p $(BUILD)/fuzz/$*-corpus
	$(BUILD)/fuzz/$*_fuzz -dict=tests/fuzz/reader.dict -max_len=512 -artifact_prefix=$(BUILD)/fuzz/ \
		-max_total_time=$(or $(SECONDS),60) $(BUILD)/fuzz/$*-corpus
