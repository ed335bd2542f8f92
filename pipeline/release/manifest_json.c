#include "pipeline/release/manifest_json.h"

#include <stdio.h>
#include <stdlib.h>

static json_t *blob_to_json(const struct blob *blob) {
    if (!*blob->name) return json_null();
    return json_pack("{ss sI}", "file", blob->name, "size", (json_int_t)blob->size);
}

json_t *generation_to_json(const struct generation *generation) {
    const char *overrides = generation->overrides.text;
    return json_pack("{sI sI sI ss sI ss ss so so so}", "generation",
                     (json_int_t)generation->number, "time", (json_int_t)generation->time, "keys",
                     (json_int_t)generation->keys, "key_rule", generation->key_rule,
                     "format_version", (json_int_t)generation->format, "content_id",
                     generation->content.text, "set_id", generation->set.text, "overrides_id",
                     *overrides ? json_string(overrides) : json_null(), "bundle",
                     blob_to_json(&generation->bundle), "patch", blob_to_json(&generation->patch));
}

static int append_text(const char *bytes, size_t size, void *end) {
    *(char **)end = mempcpy(*(char **)end, bytes, size);
    return 0;
}

char *manifest_encode(const struct manifest *manifest) {
    json_t *earlier = json_array();
    json_t *withdrawn = json_array();
    json_t *root = json_pack("{si ss}", "version", MANIFEST_VERSION, "name", manifest->name);
    int failed = json_object_update_new(root, generation_to_json(manifest->generations));
    for (size_t i = 1; i < manifest->count; i++)
        failed |= json_array_append_new(earlier, generation_to_json(&manifest->generations[i]));
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        failed |= json_array_append_new(withdrawn, json_string(manifest->withdrawn[i].text));
    failed |= json_object_set_new(root, "earlier", earlier);
    failed |= json_object_set_new(root, "withdrawn", withdrawn);

    /* Not json_dumps, which drops an object's key and goes on if its buffer cannot grow. */
    _Static_assert(1024 * MAX_KEPT + 64 * MAX_WITHDRAWN < MAX_MANIFEST, "the text always fits");
    char *text = calloc(MAX_MANIFEST, 1);
    char *end = text;
    failed = failed || !text || json_dump_callback(root, append_text, &end, JSON_INDENT(2));
    json_decref(root);
    if (failed) {
        free(text);
        return NULL;
    }
    *end = '\n';
    return text;
}

/* The decoders below leave only the cause in the error. manifest_decode adds the file's name. */
#define INVALID(...) error_set(error, XORPACK_ERROR_DAMAGED, __VA_ARGS__)

static xorpack_status number_decode(uint64_t *into, json_int_t number, xorpack_error *error) {
    *into = (uint64_t)number;
    return *into < MAX_NUMBER ? XORPACK_OK : INVALID("a number is out of range");
}

static xorpack_status id_decode(struct id *id, const char *text, xorpack_error *error) {
    size_t digits = sizeof id->text - 1;
    if (!text || strspn(text, "0123456789abcdef") != digits || text[digits])
        return INVALID("an id is not 32 hex digits");
    memcpy(id->text, text, sizeof id->text);
    return XORPACK_OK;
}

static xorpack_status blob_decode(struct blob *blob, json_t *json, enum blob_kind kind,
                                  xorpack_error *error) {
    const char *file;
    json_int_t size;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{ss sI}", "file", &file, "size", &size))
        return INVALID("%s", show(cause.text).text);
    TRY(number_decode(&blob->size, size, error));
    if (blob_parse(blob, file, blob->size, kind)) return XORPACK_OK;
    return INVALID("it points to '%s', which is not a file of the release", show(file).text);
}

static xorpack_status generation_decode(struct generation *generation, json_t *json,
                                        xorpack_error *error) {
    json_int_t number, time, keys, format = 1;
    const char *rule, *content, *set;
    json_t *bundle, *patch, *overrides = json_null();
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{sI sI sI ss s?I ss ss s?o so so}", "generation", &number,
                       "time", &time, "keys", &keys, "key_rule", &rule, "format_version", &format,
                       "content_id", &content, "set_id", &set, "overrides_id", &overrides, "bundle",
                       &bundle, "patch", &patch))
        return INVALID("%s", show(cause.text).text);
    *generation = (struct generation){0};
    TRY(number_decode(&generation->number, number, error));
    TRY(number_decode(&generation->time, time, error));
    TRY(number_decode(&generation->keys, keys, error));
    TRY(number_decode(&generation->format, format, error));
    TRY(id_decode(&generation->content, content, error));
    TRY(id_decode(&generation->set, set, error));
    if (!json_is_null(overrides))
        TRY(id_decode(&generation->overrides, json_string_value(overrides), error));
    TRY(blob_decode(&generation->bundle, bundle, BLOB_BUNDLE, error));
    if (!json_is_null(patch)) TRY(blob_decode(&generation->patch, patch, BLOB_PATCH, error));
    if (strlen(rule) >= sizeof generation->key_rule) return INVALID("the key rule is too long");
    snprintf(generation->key_rule, sizeof generation->key_rule, "%s", rule);
    return XORPACK_OK;
}

static xorpack_status root_decode(struct manifest *manifest, json_t *root, xorpack_error *error) {
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version < 1) return INVALID("it has no version");
    if (version > MANIFEST_VERSION)
        return error_set(error, XORPACK_ERROR_VERSION,
                         "it has version %lld, and this xorpack reads up to %d: upgrade it",
                         (long long)version, MANIFEST_VERSION);

    const char *name;
    json_t *earlier, *withdrawn;
    json_error_t cause;
    if (json_unpack_ex(root, &cause, 0, "{ss so so}", "name", &name, "earlier", &earlier,
                       "withdrawn", &withdrawn))
        return INVALID("%s", show(cause.text).text);
    if (!name_is_valid(name)) return INVALID("the set's name is not valid");
    if (json_array_size(earlier) >= MAX_KEPT || json_array_size(withdrawn) > MAX_WITHDRAWN)
        return INVALID("a list is too long");

    snprintf(manifest->name, sizeof manifest->name, "%s", name);
    manifest->count = 1 + json_array_size(earlier);
    manifest->withdrawn_count = json_array_size(withdrawn);
    for (size_t i = 0; i < manifest->count; i++)
        TRY(generation_decode(&manifest->generations[i], i ? json_array_get(earlier, i - 1) : root,
                              error));
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        TRY(id_decode(&manifest->withdrawn[i], json_string_value(json_array_get(withdrawn, i)),
                      error));
    return XORPACK_OK;
}

/* jansson's parser takes a failed allocation for a syntax error, or skips a byte and goes on. */
static _Thread_local bool allocation_failed;

static void *allocate_noting_failure(size_t size) {
    void *memory = malloc(size);
    if (!memory) allocation_failed = true;
    return memory;
}

xorpack_status manifest_decode(struct manifest *manifest, const char *text, size_t size,
                               const char *name, xorpack_error *error) {
    json_error_t syntax;
    xorpack_error cause;
    json_set_alloc_funcs(allocate_noting_failure, free);
    allocation_failed = false;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &syntax);
    xorpack_status status =
        root ? root_decode(manifest, root, &cause)
             : error_set(&cause, XORPACK_ERROR_DAMAGED, "%s", show(syntax.text).text);
    json_decref(root);
    if (allocation_failed) return error_no_memory(error);
    if (!status) return XORPACK_OK;
    return error_set(error, status, "%s is not a valid manifest: %.500s", show(name).text,
                     cause.message);
}

xorpack_status manifest_read(struct manifest *manifest, const char *path, xorpack_error *error) {
    size_t size = MAX_MANIFEST;
    char *text = malloc(size);
    if (!text) return error_no_memory(error);
    xorpack_status status = file_read_start(path, text, &size, error);
    if (!status) status = manifest_decode(manifest, text, size, path, error);
    free(text);
    return status;
}
