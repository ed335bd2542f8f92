# What tests/cli/test_release*.py run beside the command.
test-programs: $(BUILD)/tests/release/watch

$(BUILD)/tests/release/watch: $(BUILD)/obj/tests/release/watch.o $(BUILD)/libxorpack.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lzstd -o $@
