#include "pipeline/release/minisign.h"

#include "pipeline/guard.h"
#include "pipeline/release/files.h"
#include "shard/bytes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define UNTRUSTED "untrusted comment: "
#define TRUSTED "trusted comment: "
#define BASE64 sodium_base64_VARIANT_ORIGINAL

enum { MAX_KEY_FILE = 4096, MAX_COMMENT = 256, PREHASH_SIZE = 64 };

_Static_assert(sizeof(struct public_key) == 42 && sizeof(struct secret_key) == 158 &&
                   sizeof(struct file_signature) == 74,
               "these are stored as they are");

void crypto_start(void) {
    if (sodium_init() < 0) fatal(EXIT_SYSTEM, "libsodium could not start");
}

struct key_id key_id_show(const uint8_t id[KEY_ID_SIZE]) {
    struct key_id shown;
    snprintf(shown.text, sizeof shown.text, "%016" PRIX64, load_le(id, KEY_ID_SIZE));
    return shown;
}

struct encoded {
    char text[sodium_base64_ENCODED_LEN(sizeof(struct secret_key), BASE64)];
};

static struct encoded encode(const void *bytes, size_t size) {
    struct encoded encoded;
    sodium_bin2base64(encoded.text, sizeof encoded.text, bytes, size, BASE64);
    return encoded;
}

/* Cuts off the next line and returns what follows the prefix, or NULL if it has no such prefix. */
static char *next_line(char **text, const char *prefix) {
    char *line = strsep(text, "\n");
    if (!line || strncmp(line, prefix, strlen(prefix)) != 0) return NULL;
    line[strcspn(line, "\r")] = 0;
    return line + strlen(prefix);
}

static bool decode_line(char **text, void *into, size_t size) {
    size_t got;
    const char *line = next_line(text, "");
    return line && !sodium_base642bin(into, size, line, strlen(line), NULL, &got, NULL, BASE64) &&
           got == size;
}

static void key_file_read(const char *path, const char *kind, void *key, size_t size) {
    char *text = small_file_read(path, MAX_KEY_FILE, NULL), *rest = text;
    if (!next_line(&rest, UNTRUSTED) || !decode_line(&rest, key, size) || memcmp(key, "Ed", 2) != 0)
        fatal(EXIT_REFUSED, "%s is not a %s key; 'xorpack keypair' makes one", show(path).text,
              kind);
    sodium_memzero(text, MAX_KEY_FILE);
    free(text);
}

static void key_file_create(const char *path, mode_t mode, const char *kind, struct key_id id,
                            const void *key, size_t size) {
    char *text = format(UNTRUSTED "xorpack %s key %s\n%s\n", kind, id.text, encode(key, size).text),
         *directory = directory_of(path);
    struct output output;
    output_open(&output, path, mode);
    output_append(&output, text, strlen(text));
    output_sync(&output);
    /* Unlike a rename, a link fails if another process has just made the file. */
    if (link(output.temporary, path)) fatal_errno("create", path);
    fatal_remember(path); /* half a pair is of no use */
    output_abandon(&output);
    directory_sync(directory);
    sodium_memzero(text, strlen(text));
    free(text);
    free(directory);
}

static void require_absent(const char *path) {
    if (path_exists(path))
        fatal(EXIT_REFUSED, "%s exists, and a key is never overwritten", show(path).text);
}

struct key_id keypair_write(const char *secret_path, const char *public_path) {
    guard_distinct(secret_path, public_path);
    require_absent(secret_path);
    require_absent(public_path);

    struct secret_key secret = {.algorithm = {'E', 'd'}, .checksum_algorithm = {'B', '2'}};
    struct public_key public;
    randombytes_buf(secret.id, sizeof secret.id);
    crypto_sign_keypair(public.key, secret.key);
    public = secret_key_public(&secret);

    crypto_generichash_state sum;
    crypto_generichash_init(&sum, NULL, 0, sizeof secret.checksum);
    crypto_generichash_update(&sum, (const uint8_t *)secret.algorithm, sizeof secret.algorithm);
    crypto_generichash_update(&sum, secret.id, sizeof secret.id);
    crypto_generichash_update(&sum, secret.key, sizeof secret.key);
    crypto_generichash_final(&sum, secret.checksum, sizeof secret.checksum);

    struct key_id id = key_id_show(secret.id);
    key_file_create(secret_path, 0600, "secret", id, &secret, sizeof secret);
    key_file_create(public_path, 0644, "public", id, &public, sizeof public);
    fatal_forget(secret_path);
    fatal_forget(public_path);
    sodium_memzero(&secret, sizeof secret);
    return id;
}

void secret_key_read(struct secret_key *key, const char *path) {
    key_file_read(path, "secret", key, sizeof *key);
    if (key->encryption[0])
        fatal(EXIT_REFUSED, "%s is locked with a password, which xorpack does not ask for",
              show(path).text);
    /* Not the checksum, which minisign leaves out of a key that has no password. */
    uint8_t public[crypto_sign_PUBLICKEYBYTES], derived[crypto_sign_SECRETKEYBYTES];
    crypto_sign_seed_keypair(public, derived, key->key);
    if (sodium_memcmp(derived, key->key, sizeof derived))
        fatal(EXIT_REFUSED, "%s is damaged: its two halves do not agree", show(path).text);
    sodium_memzero(derived, sizeof derived);
}

struct public_key secret_key_public(const struct secret_key *key) {
    struct public_key public = {.algorithm = {'E', 'd'}};
    memcpy(public.id, key->id, sizeof public.id);
    crypto_sign_ed25519_sk_to_pk(public.key, key->key);
    return public;
}

void keyring_read(struct keyring *ring, const char *const *paths, size_t count) {
    if (count > MAX_TRUSTED_KEYS)
        fatal(EXIT_REFUSED, "--public-key may be given %d times at most", MAX_TRUSTED_KEYS);
    for (ring->count = 0; ring->count < count; ring->count++)
        key_file_read(paths[ring->count], "public", &ring->keys[ring->count], sizeof *ring->keys);
}

/* What the second signature covers: the first one, then the trusted comment. */
struct endorsement {
    uint8_t bytes[crypto_sign_BYTES + MAX_COMMENT];
    size_t size;
};

static struct endorsement endorsement_of(const struct file_signature *first, const char *comment) {
    size_t length = strnlen(comment, MAX_COMMENT);
    struct endorsement endorsement = {.size = sizeof first->bytes + length};
    memcpy(mempcpy(endorsement.bytes, first->bytes, sizeof first->bytes), comment, length);
    return endorsement;
}

static void prehash(uint8_t hash[PREHASH_SIZE], const char *bytes, size_t size) {
    crypto_generichash(hash, PREHASH_SIZE, (const uint8_t *)bytes, size, NULL, 0);
}

char *signature_make(const struct secret_key *key, const char *manifest, size_t size) {
    struct file_signature first = {.algorithm = {'E', 'D'}};
    uint8_t hash[PREHASH_SIZE], second[crypto_sign_BYTES];
    char comment[MAX_COMMENT];
    memcpy(first.id, key->id, sizeof first.id);
    prehash(hash, manifest, size);
    crypto_sign_detached(first.bytes, NULL, hash, sizeof hash, key->key);
    snprintf(comment, sizeof comment, "xorpack manifest %s %zu",
             blob_of_bytes(manifest, size, BLOB_MANIFEST).name, size);
    struct endorsement endorsement = endorsement_of(&first, comment);
    crypto_sign_detached(second, NULL, endorsement.bytes, endorsement.size, key->key);
    return format(UNTRUSTED "xorpack release\n%s\n" TRUSTED "%s\n%s\n",
                  encode(&first, sizeof first).text, comment, encode(second, sizeof second).text);
}

static _Noreturn void refuse_forgery(const char *name) {
    fatal(EXIT_REFUSED, "the signature in %s is wrong: it is damaged or forged", show(name).text);
}

static bool comment_parse(char *comment, struct blob *manifest) {
    static const char opening[] = "xorpack manifest ";
    if (strncmp(comment, opening, strlen(opening)) != 0) return false;
    char *size = comment + strlen(opening), *name = strsep(&size, " "), *end;
    return size && blob_parse(manifest, name, strtoull(size, &end, 10), BLOB_MANIFEST) && !*end;
}

void signature_parse(struct signature *signature, char *text, const char *name,
                     const struct keyring *ring) {
    struct file_signature *first = &signature->of_manifest;
    uint8_t second[crypto_sign_BYTES];
    char *comment = next_line(&text, UNTRUSTED) && decode_line(&text, first, sizeof *first)
                        ? next_line(&text, TRUSTED)
                        : NULL;
    if (!comment || strlen(comment) > MAX_COMMENT || !decode_line(&text, second, sizeof second) ||
        memcmp(first->algorithm, "ED", 2) != 0)
        fatal(EXIT_REFUSED, "%s is not a signature file", show(name).text);

    signature->signer = NULL;
    for (const struct public_key *key = ring->keys; key < ring->keys + ring->count; key++)
        if (!memcmp(key->id, first->id, sizeof key->id)) signature->signer = key;
    struct endorsement endorsement = endorsement_of(first, comment);
    if (signature->signer && crypto_sign_verify_detached(second, endorsement.bytes,
                                                         endorsement.size, signature->signer->key))
        refuse_forgery(name);
    if (!comment_parse(comment, &signature->manifest))
        fatal(EXIT_REFUSED, "the trusted comment of %s does not name a manifest in the release",
              show(name).text);
}

void signature_require_signer(const struct signature *signature, const char *name) {
    if (!signature->signer)
        fatal(EXIT_REFUSED, "%s is signed by key %s, which no --public-key holds", show(name).text,
              key_id_show(signature->of_manifest.id).text);
}

void signature_check(const struct signature *signature, const char *manifest, size_t size,
                     const char *name) {
    uint8_t hash[PREHASH_SIZE];
    prehash(hash, manifest, size);
    if (crypto_sign_verify_detached(signature->of_manifest.bytes, hash, sizeof hash,
                                    signature->signer->key))
        refuse_forgery(name);
}
