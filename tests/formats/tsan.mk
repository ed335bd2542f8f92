# The live handle under ThreadSanitizer. The command stays as it is: TSan cannot see into OpenMP.
$(BUILD)/live_tsan: $(call objects,tests/formats/live_test.c tests/support/support.c) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--gc-sections -lzstd -lm $$(pkg-config --libs check) -o $@

.PHONY: test-tsan
test-tsan: $(BUILD)/xorpack
	$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread' KERNEL_CFLAGS= $(BUILD)/tsan/live_tsan
	BUILD=$(abspath $(BUILD)) TSAN_OPTIONS=halt_on_error=1 $(BUILD)/tsan/live_tsan
