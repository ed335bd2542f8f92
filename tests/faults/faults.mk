test-programs: $(BUILD)/tests/inject.so $(BUILD)/tests/inject-sanitized.so
$(BUILD)/tests/inject-sanitized.so: INJECT_FLAGS := -DUNDER_SANITIZER
$(BUILD)/tests/inject.so $(BUILD)/tests/inject-sanitized.so: tests/faults/inject.c
	@mkdir -p $(@D)
	$(CC) $(COMMON) -Wall -Wextra $(WERROR) -O1 -U_FORTIFY_SOURCE $(INJECT_FLAGS) -fPIC -shared $< -ldl -o $@
