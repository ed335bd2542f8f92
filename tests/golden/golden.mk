PLAIN_READER_OBJECTS := $(call objects,$(wildcard tests/golden/plain_*.c))
$(BUILD)/tests/golden/plain_reader: $(PLAIN_READER_OBJECTS)
$(BUILD)/tests/golden/library_reader: $(BUILD)/obj/tests/golden/library_reader.o $(LIBRARY_OBJECTS)
$(BUILD)/tests/golden/plain_reader $(BUILD)/tests/golden/library_reader:
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--gc-sections -lzstd -lm -o $@
test-programs: $(BUILD)/tests/golden/plain_reader $(BUILD)/tests/golden/library_reader
