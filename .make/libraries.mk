all: $(BUILD)/libxorpack.a $(BUILD)/libxorpack.so

# One object with only what the public calls reach, and only those as global symbols, so that no
# inner name can clash with a user's.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
$(BUILD)/obj/libxorpack.o: $(LIBRARY_OBJECTS)
$(BUILD)/obj/lib%.o:
	$(call say,JOIN) $(CC) -r -nostdlib -Wl,--gc-sections,--gc-keep-exported $^ -o $@.joined && \
		$(OBJCOPY) --localize-hidden $@.joined $@ && rm $@.joined
$(BUILD)/lib%.a: $(BUILD)/obj/lib%.o
	$(call say,AR) $(AR) rcs $@ $<

$(BUILD)/libxorpack.so: SHARED_LIBS := -lzstd
$(BUILD)/libxorpack.so: $(BUILD)/%.so: $(BUILD)/obj/%.o
	$(call say,LINK) $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F).$(SOVERSION) \
		-Wl,--gc-sections,-z,noseparate-code $< $(SHARED_LIBS) -o $@ && ln -sf $(@F) $@.$(SOVERSION)
