LIBRARIES := libxorpack libxorpack-build
all: $(LIBRARIES:%=$(BUILD)/%.a) $(LIBRARIES:%=$(BUILD)/%.so)

# libxorpack-build is whatever its public calls reach. It gets the query calls from libxorpack.
BUILDER_ROOTS := $(call objects,pipeline/build/library.c $(wildcard pipeline/build/arrays*.c))
BUILDER_PARTS := $(filter-out $(BUILDER_ROOTS) $(addprefix $(BUILD)/obj/,formats/query/% pipeline/cli/% pipeline/release/%),$(ALL_OBJECTS))
$(BUILD)/obj/builder_parts.a: $(BUILDER_PARTS)
	$(call say,AR) rm -f $@ && $(AR) qcs $@ $^

# A library is one object with only what its public calls reach, and only those as global symbols,
# so that no inner name can clash with a user's.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
$(BUILD)/obj/libxorpack.o: $(LIBRARY_OBJECTS)
$(BUILD)/obj/libxorpack-build.o: $(BUILDER_ROOTS) $(BUILD)/obj/builder_parts.a
$(LIBRARIES:%=$(BUILD)/obj/%.o):
	$(call say,JOIN) $(CC) -r -nostdlib -Wl,--gc-sections,--gc-keep-exported $^ -o $@.joined && \
		$(OBJCOPY) --localize-hidden $@.joined $@ && rm $@.joined
$(LIBRARIES:%=$(BUILD)/%.a): $(BUILD)/%.a: $(BUILD)/obj/%.o
	$(call say,AR) $(AR) rcs $@ $<

$(BUILD)/libxorpack.so: private SHARED_LIBS := -lzstd
$(BUILD)/libxorpack-build.so: private SHARED_LIBS := -L$(BUILD) -lxorpack $(BUILDER_LIBS)
$(BUILD)/libxorpack-build.so: $(BUILD)/libxorpack.so
$(LIBRARIES:%=$(BUILD)/%.so): $(BUILD)/%.so: $(BUILD)/obj/%.o
	$(call say,LINK) $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F).$(SOVERSION) \
		-Wl,--gc-sections,-z,noseparate-code $(BUILD)/obj/$*.o $(SHARED_LIBS) -o $@ && \
		ln -sf $(@F) $@.$(SOVERSION)
