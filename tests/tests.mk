# Each tests/*/*_test.c is one Check program, linked with all of the command but its main.
SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/*_test.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
UNDER_TEST := $(filter-out %/cli/main.o,$(ALL_OBJECTS))

# Tests get the ordinary warnings: Check's macros convert freely.
$(BUILD)/obj/tests/%.o: WARNINGS := -Wall -Wextra $(WERROR)
$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o $(SUPPORT_OBJECTS) $(UNDER_TEST)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $(TEST_LINK_FLAGS) $^ -Wl,--as-needed $(COMMAND_LIBS) $$(pkg-config --libs check) -o $@
.SECONDARY:

# What the tests under tests/cli run. Other makefiles add to it.
.PHONY: test test-programs
test-programs: all $(SUITES)

# ONLY narrows it to the suites and command tests whose file names contain that text.
test: test-programs
	BUILD=$(abspath $(BUILD)) CC='$(CC)' tests/run $(ONLY)

include $(wildcard tests/*/*.mk)
-include $(wildcard $(BUILD)/obj/tests/*/*.d)
