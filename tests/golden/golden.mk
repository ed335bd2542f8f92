$(BUILD)/tests/golden/plain_reader: $(BUILD)/obj/tests/golden/plain_reader.o
$(BUILD)/tests/golden/library_reader: $(BUILD)/obj/tests/golden/library_reader.o $(LIBRARY_OBJECTS)
$(BUILD)/tests/golden/plain_reader $(BUILD)/tests/golden/library_reader:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--gc-sections -lzstd -o $@
test-programs: $(BUILD)/tests/golden/plain_reader $(BUILD)/tests/golden/library_reader

# On Debian: cross-builds the library, and checks its answers to the golden files under qemu.
AARCH64 := $(abspath $(BUILD))/aarch64
AARCH64_LIBS := $(AARCH64)/root/usr/lib/aarch64-linux-gnu
QEMU := qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(AARCH64_LIBS)
.PHONY: test-aarch64
test-aarch64: $(BUILD)/xorpack
	tests/golden/install-aarch64 $(AARCH64)/root
	$(MAKE) BUILD=$(AARCH64) CC=aarch64-linux-gnu-gcc CPPFLAGS=-isystem$(AARCH64)/root/usr/include \
		LDFLAGS=-L$(AARCH64_LIBS) \
		$(AARCH64)/libxorpack.a $(AARCH64)/libxorpack.so $(AARCH64)/tests/golden/library_reader
	BUILD=$(abspath $(BUILD)) LIBRARY_READER='$(QEMU) $(AARCH64)/tests/golden/library_reader' \
		python3 -B -m unittest discover -s tests/cli -p test_golden.py -k test_library
