# `make fuzz-open SECONDS=900` fuzzes opening and querying. A finding is left in $(FUZZ_OPEN).
SECONDS ?= 60
FUZZ_OPEN := $(BUILD)/fuzz-open

$(BUILD)/open_fuzz: $(call objects,tests/fuzz/open_fuzz.c tests/support/forge.c) $(LIBRARY_OBJECTS)
	$(call say,LINK) $(CC) $(CFLAGS) -fsanitize=fuzzer $^ -Wl,--gc-sections -lzstd -lm -o $@

.PHONY: fuzz-open
fuzz-open:
	$(MAKE) BUILD=$(FUZZ_OPEN) CC=clang KERNEL_CFLAGS= $(FUZZ_OPEN)/open_fuzz \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	mkdir -p $(FUZZ_OPEN)/corpus
	cp -f tests/golden/files/* $(FUZZ_OPEN)/corpus
	$(FUZZ_OPEN)/open_fuzz -max_total_time=$(SECONDS) -max_len=16384 -malloc_limit_mb=16 \
		-timeout=10 -print_final_stats=1 -artifact_prefix=$(FUZZ_OPEN)/ $(FUZZ_OPEN)/corpus
