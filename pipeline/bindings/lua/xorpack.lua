-- libxorpack for LuaJIT, and so for nginx and OpenResty.
--
--     local set = assert(require("xorpack").open("/var/lib/xorpack/hosts/current.xpk", {rule = "domain"}))
--     if set:contains(host) then ... end
local ffi = require("ffi")

ffi.cdef([[
typedef struct { size_t size; int status; char message[1024]; } xorpack_error;
typedef struct { size_t size; int key_type; bool copy, trust_tables; uint64_t max_memory; } xorpack_options;
const char *xorpack_key_type_name(int type);
int xorpack_live_open(void **out, const char *path, const xorpack_options *options, xorpack_error *error);
int xorpack_live_refresh(void *live, bool *reloaded, xorpack_error *error);
const void *xorpack_live_acquire(void *live);
void xorpack_live_release(void *live, const void *set);
void xorpack_live_close(void *live);
bool xorpack_may_contain(const void *set, const char *key, size_t length);
bool xorpack_key_valid(const void *set, const char *key, size_t length);
]])
local C = ffi.load("libxorpack.so.1")

local failure = ffi.new("xorpack_error", ffi.sizeof("xorpack_error"))
local reloaded = ffi.new("bool[1]")
local Set = {}
Set.__index = Set

-- True for "maybe" and false for "no". For a key that the file's rule rejects, nil and a message.
function Set:contains(key)
    if type(key) ~= "string" then error("a key must be a string, not " .. type(key), 2) end
    local version = C.xorpack_live_acquire(self.live)
    local maybe = C.xorpack_may_contain(version, key, #key)
    local valid = maybe or C.xorpack_key_valid(version, key, #key)
    C.xorpack_live_release(self.live, version)
    if not valid then return nil, "the set's rule rejects this key" end
    return maybe
end

-- Whether it found a new file. For a bad one, nil and a message, and the old one goes on serving.
function Set:refresh()
    if C.xorpack_live_refresh(self.live, reloaded, failure) ~= 0 then return nil, ffi.string(failure.message) end
    return reloaded[0]
end

local function rule_number(name)
    for number = 0, math.huge do
        local known = C.xorpack_key_type_name(number)
        if known == nil then error("no key rule is called " .. tostring(name), 3) end
        if ffi.string(known) == name then return number end
    end
end

-- A set that follows its path, or nil and a message. The options are rule, copy, trust_tables and max_memory.
local function open(path, options)
    options = options or {}
    local given = ffi.new("xorpack_options", ffi.sizeof("xorpack_options"), rule_number(options.rule or "any"),
                          options.copy or false, options.trust_tables or false, options.max_memory or 0)
    local out = ffi.new("void *[1]")
    if C.xorpack_live_open(out, path, given, failure) ~= 0 then return nil, ffi.string(failure.message) end
    return setmetatable({live = ffi.gc(out[0], C.xorpack_live_close)}, Set)
end

return {open = open}
