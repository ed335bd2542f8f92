# What tests/cli/test_release*.py and test_jobs*.py run beside the command.
test-programs: $(BUILD)/tests/release/watch $(BUILD)/tests/release/clock.so

$(BUILD)/tests/release/watch: $(BUILD)/obj/tests/release/watch.o $(BUILD)/libxorpack.a
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ -lzstd -o $@

# Never with a sanitizer, since bash loads it too.
$(BUILD)/tests/release/clock.so: tests/release/clock.c
	$(call say,CC) $(CC) -std=c11 -D_GNU_SOURCE -O2 -shared -fPIC $< -o $@
