#include "pipeline/release/manifest.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

/* Larger numbers lose digits in most JSON readers. */
#define MAX_NUMBER (INT64_C(1) << 53)

bool name_is_valid(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return length && length <= MAX_NAME && !name[length];
}

void generation_describe(struct generation *generation, const struct index *index) {
    const struct key_rule *rule = &index->rule;
    char *key_rule = generation->key_rule, set[160];
    generation->keys = index->members.count;
    hex_encode(generation->content.text, &index->id, sizeof index->id);
    int length = snprintf(key_rule, sizeof generation->key_rule, "%s", key_type_names[rule->type]);
    if (rule->digest_length)
        snprintf(key_rule + length, sizeof generation->key_rule - (size_t)length, "/%u",
                 2 * rule->digest_length);
    length = snprintf(set, sizeof set, "%s %" PRIu64 " %u %" PRIu64 " %" PRIu64, key_rule,
                      rule->seed, index->layers[0].bits, index->members.count, index->members.sum);
    struct content_id id = content_id_of(set, (size_t)length);
    hex_encode(generation->set.text, &id, sizeof id);
}

bool generation_has_file(const struct generation *generation, const char *name) {
    return !strncmp(name, generation->bundle.name, DIGEST_DIGITS) ||
           !strncmp(name, generation->patch.name, DIGEST_DIGITS);
}

static json_t *blob_encode(const struct blob *blob) {
    if (!*blob->name) return json_null();
    return json_pack("{ss sI}", "file", blob->name, "size", (json_int_t)blob->size);
}

static json_t *generation_encode(const struct generation *generation) {
    return json_pack("{sI sI sI ss ss ss so so}", "generation", (json_int_t)generation->number,
                     "time", (json_int_t)generation->time, "keys", (json_int_t)generation->keys,
                     "key_rule", generation->key_rule, "content_id", generation->content.text,
                     "set_id", generation->set.text, "bundle", blob_encode(&generation->bundle),
                     "patch", blob_encode(&generation->patch));
}

static int append_text(const char *bytes, size_t size, void *end) {
    *(char **)end = mempcpy(*(char **)end, bytes, size);
    return 0;
}

char *manifest_encode(const struct manifest *manifest) {
    json_t *earlier = json_array(), *withdrawn = json_array(),
           *root = json_pack("{si ss}", "version", MANIFEST_VERSION, "name", manifest->name);
    int failed = json_object_update_new(root, generation_encode(manifest->generations));
    for (size_t i = 1; i < manifest->count; i++)
        failed |= json_array_append_new(earlier, generation_encode(&manifest->generations[i]));
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        failed |= json_array_append_new(withdrawn, json_string(manifest->withdrawn[i].text));
    failed |= json_object_set_new(root, "earlier", earlier);
    failed |= json_object_set_new(root, "withdrawn", withdrawn);

    /* Not json_dumps, which drops an object's key and goes on if its buffer cannot grow. */
    _Static_assert(1024 * MAX_KEPT + 64 * MAX_WITHDRAWN < MAX_MANIFEST, "the text always fits");
    char *text = allocate(MAX_MANIFEST, 1), *end = text;
    if (failed || json_dump_callback(root, append_text, &end, JSON_INDENT(2))) must_have(NULL);
    *end = '\n';
    json_decref(root);
    return text;
}

static void require(bool holds, const char *name, const char *otherwise) {
    if (!holds)
        fatal(EXIT_REFUSED, "%s is not a valid manifest: %s", show(name).text,
              show(otherwise).text);
}

static uint64_t number_decode(json_int_t number, const char *name) {
    require(number >= 0 && number < MAX_NUMBER, name, "a number is out of range");
    return (uint64_t)number;
}

static struct id id_decode(const char *text, const char *name) {
    struct id id;
    size_t digits = sizeof id.text - 1;
    require(text && strspn(text, "0123456789abcdef") == digits && !text[digits], name,
            "an id is not 32 hex digits");
    memcpy(id.text, text, sizeof id.text);
    return id;
}

static struct blob blob_decode(json_t *json, enum blob_kind kind, const char *name) {
    struct blob blob = {0};
    const char *file;
    json_int_t size;
    json_error_t error;
    if (kind == BLOB_PATCH && json_is_null(json)) return blob;
    require(!json_unpack_ex(json, &error, 0, "{ss sI}", "file", &file, "size", &size), name,
            error.text);
    if (!blob_parse(&blob, file, number_decode(size, name), kind))
        fatal(EXIT_REFUSED, "%s points to '%s', which is not a file of the release",
              show(name).text, show(file).text);
    return blob;
}

static struct generation generation_decode(json_t *json, const char *name) {
    json_int_t number, time, keys;
    const char *rule, *content, *set;
    json_t *bundle, *patch;
    json_error_t error;
    require(!json_unpack_ex(json, &error, 0, "{sI sI sI ss ss ss so so}", "generation", &number,
                            "time", &time, "keys", &keys, "key_rule", &rule, "content_id", &content,
                            "set_id", &set, "bundle", &bundle, "patch", &patch),
            name, error.text);
    struct generation generation = {
        .number = number_decode(number, name),
        .time = number_decode(time, name),
        .keys = number_decode(keys, name),
        .content = id_decode(content, name),
        .set = id_decode(set, name),
        .bundle = blob_decode(bundle, BLOB_BUNDLE, name),
        .patch = blob_decode(patch, BLOB_PATCH, name),
    };
    require(strlen(rule) < sizeof generation.key_rule, name, "the key rule is too long");
    snprintf(generation.key_rule, sizeof generation.key_rule, "%s", rule);
    return generation;
}

/* jansson's parser reports a failed allocation as a syntax error, or skips a byte. */
static void *allocate_for_json(size_t size) { return allocate(size, 1); }

void manifest_decode(struct manifest *manifest, const char *text, size_t size, const char *name) {
    json_error_t error;
    json_set_alloc_funcs(allocate_for_json, free);
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error), *earlier, *withdrawn;
    require(root, name, error.text);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    require(version > 0, name, "it has no version");
    if (version > MANIFEST_VERSION)
        fatal(EXIT_REFUSED,
              "%s has manifest version %lld and this xorpack reads up to %d: upgrade it",
              show(name).text, (long long)version, MANIFEST_VERSION);

    const char *set_name;
    require(!json_unpack_ex(root, &error, 0, "{ss so so}", "name", &set_name, "earlier", &earlier,
                            "withdrawn", &withdrawn),
            name, error.text);
    require(name_is_valid(set_name), name, "the set's name is not valid");
    snprintf(manifest->name, sizeof manifest->name, "%s", set_name);
    manifest->count = 1 + json_array_size(earlier);
    manifest->withdrawn_count = json_array_size(withdrawn);
    require(manifest->count <= MAX_KEPT && manifest->withdrawn_count <= MAX_WITHDRAWN, name,
            "a list is too long");
    for (size_t i = 0; i < manifest->count; i++)
        manifest->generations[i] =
            generation_decode(i ? json_array_get(earlier, i - 1) : root, name);
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        manifest->withdrawn[i] = id_decode(json_string_value(json_array_get(withdrawn, i)), name);
    json_decref(root);
}

void manifest_advance(struct manifest *manifest, struct generation live, size_t keep) {
    struct generation *all = manifest->generations;
    size_t earlier = 0;
    for (size_t i = 0; i < manifest->count && earlier + 1 < keep; i++)
        if (!id_equal(all[i].content, live.content)) all[earlier++] = all[i];
    memmove(all + 1, all, earlier * sizeof *all);
    all[0] = live;
    manifest->count = earlier + 1;
}

bool manifest_has_file(const struct manifest *manifest, const char *name) {
    for (size_t i = 0; i < manifest->count; i++)
        if (generation_has_file(&manifest->generations[i], name)) return true;
    return false;
}

static void forget_withdrawn(struct manifest *manifest, struct id id) {
    size_t left = 0;
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        if (!id_equal(manifest->withdrawn[i], id))
            manifest->withdrawn[left++] = manifest->withdrawn[i];
    manifest->withdrawn_count = left;
}

void manifest_withdraw(struct manifest *manifest, struct id id) {
    forget_withdrawn(manifest, id);
    if (manifest->withdrawn_count == MAX_WITHDRAWN)
        forget_withdrawn(manifest, manifest->withdrawn[0]);
    manifest->withdrawn[manifest->withdrawn_count++] = id;
}

bool manifest_has_withdrawn(const struct manifest *manifest, const struct generation *generation) {
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        if (id_equal(manifest->withdrawn[i], generation->content) ||
            id_equal(manifest->withdrawn[i], generation->set))
            return true;
    return false;
}

void manifest_reinstate(struct manifest *manifest, const struct generation *generation) {
    forget_withdrawn(manifest, generation->content);
    forget_withdrawn(manifest, generation->set);
}
