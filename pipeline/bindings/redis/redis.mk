# The module for Redis and Valkey. It has libxorpack inside, and exports none of it.
REDIS_OBJECTS := $(call objects,$(wildcard pipeline/bindings/redis/*.c))
all: $(BUILD)/xorpack-redis.so
$(BUILD)/xorpack-redis.so: $(REDIS_OBJECTS) $(BUILD)/libxorpack.a
	$(call say,LINK) $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections,--exclude-libs,ALL $^ -pthread -lzstd -o $@
-include $(REDIS_OBJECTS:.o=.d)

.PHONY: install-redis uninstall-redis
install: install-redis
uninstall: uninstall-redis
# The servers refuse a module that is not executable.
install-redis: all
	install -D -m 755 $(BUILD)/xorpack-redis.so '$(DESTDIR)$(LIBDIR)/xorpack/xorpack-redis.so'
uninstall-redis:
	rm -rf '$(DESTDIR)$(LIBDIR)/xorpack'
