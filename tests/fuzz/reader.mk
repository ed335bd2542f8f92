# make fuzz-reader SECONDS=900
READER_FUZZ_SOURCES := tests/fuzz/reader_fuzz.c $(LIBRARY_SOURCES) $(call sources_in,formats/source)
$(BUILD)/reader_fuzz: $(call objects,$(READER_FUZZ_SOURCES))
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ -Wl,--wrap=aligned_alloc,--wrap=free -lzstd -lz -o $@

.PHONY: fuzz-reader
fuzz-reader:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang KERNEL_CFLAGS= $(BUILD)/fuzz/reader_fuzz \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	mkdir -p $(BUILD)/fuzz/reader-corpus
	$(BUILD)/fuzz/reader_fuzz -dict=tests/fuzz/reader.dict -max_len=1024 -artifact_prefix=$(BUILD)/fuzz/ \
		-max_total_time=$(or $(SECONDS),60) $(BUILD)/fuzz/reader-corpus
