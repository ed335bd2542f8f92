# What tests/cli/test_release*.py run beside the command.
test-programs: $(BUILD)/tests/release/watch $(BUILD)/tests/release/kill_at.so

$(BUILD)/tests/release/watch: $(BUILD)/obj/tests/release/watch.o $(BUILD)/libxorpack.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lzstd -o $@

# Without CFLAGS: a preloaded library must not bring a sanitizer of its own.
$(BUILD)/tests/release/kill_at.so: tests/release/kill_at.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -Wall -Wextra $(WERROR) -shared -fPIC $< -ldl -o $@
