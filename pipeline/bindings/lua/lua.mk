# With the default PREFIX, LuaJIT looks in this folder unasked.
LUADIR ?= $(DATADIR)/lua/5.1

.PHONY: install-lua uninstall-lua
install: install-lua
uninstall: uninstall-lua
install-lua:
	install -D -m 644 pipeline/bindings/lua/xorpack.lua '$(DESTDIR)$(LUADIR)/xorpack.lua'
	install -D -m 644 pipeline/bindings/lua/nginx.conf '$(DESTDIR)$(DATADIR)/xorpack/nginx.conf'
uninstall-lua:
	rm -f '$(DESTDIR)$(LUADIR)/xorpack.lua'
