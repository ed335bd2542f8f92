#include "pipeline/release/minisign.h"

#include "shard/bytes.h"

#include <errno.h>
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

xorpack_status crypto_start(xorpack_error *error) {
    if (sodium_init() >= 0) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_IO, "libsodium could not start");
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

static xorpack_status key_file_read(const char *path, const char *kind, void *key, size_t size,
                                    xorpack_error *error) {
    char text[MAX_KEY_FILE + 1] = "";
    char *rest = text;
    TRY(file_read_start(path, text, &(size_t){MAX_KEY_FILE}, error));
    bool valid =
        next_line(&rest, UNTRUSTED) && decode_line(&rest, key, size) && !memcmp(key, "Ed", 2);
    sodium_memzero(text, sizeof text);
    if (valid) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_FOREIGN,
                     "%s is not a %s key; 'xorpack keypair' makes one", show(path).text, kind);
}

static xorpack_status refuse_overwriting(const char *path, xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_ARGUMENT, "%s exists, and a key is never overwritten",
                     show(path).text);
}

/* Unlike a rename, a link fails if the file is there, even if another process has just made it. */
static xorpack_status link_into_place(const struct staged_file *file, const char *path,
                                      xorpack_error *error) {
    if (TEMP_FAILURE_RETRY(fsync(file->fd))) return error_from_errno(error, "write", path);
    if (link(file->hidden.text, path))
        return errno == EEXIST ? refuse_overwriting(path, error)
                               : error_from_errno(error, "create", path);
    xorpack_status status = directory_flush(path_directory(path).text, error);
    if (status) unlink(path);
    return status;
}

static xorpack_status key_file_create(const char *path, mode_t mode, const char *kind,
                                      struct key_id id, const void *key, size_t size,
                                      xorpack_error *error) {
    char text[MAX_KEY_FILE];
    snprintf(text, sizeof text, UNTRUSTED "xorpack %s key %s\n%s\n", kind, id.text,
             encode(key, size).text);
    struct staged_file file;
    xorpack_status status = staged_open(&file, path, mode, error);
    if (!status) status = staged_append(&file, text, strlen(text), error);
    if (!status) status = link_into_place(&file, path, error);
    staged_close(&file);
    sodium_memzero(text, sizeof text);
    return status;
}

static void secret_key_generate(struct secret_key *secret) {
    uint8_t public[crypto_sign_PUBLICKEYBYTES];
    *secret = (struct secret_key){.algorithm = {'E', 'd'}, .checksum_algorithm = {'B', '2'}};
    randombytes_buf(secret->id, sizeof secret->id);
    crypto_sign_keypair(public, secret->key);

    crypto_generichash_state sum;
    crypto_generichash_init(&sum, NULL, 0, sizeof secret->checksum);
    crypto_generichash_update(&sum, (const uint8_t *)secret->algorithm, sizeof secret->algorithm);
    crypto_generichash_update(&sum, secret->id, sizeof secret->id);
    crypto_generichash_update(&sum, secret->key, sizeof secret->key);
    crypto_generichash_final(&sum, secret->checksum, sizeof secret->checksum);
}

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && same_inode(&first, &second);
}

xorpack_status keypair_write(const char *secret_path, const char *public_path, struct key_id *id,
                             xorpack_error *error) {
    struct secret_key secret;
    secret_key_generate(&secret);
    struct public_key public = secret_key_public(&secret);
    *id = key_id_show(secret.id);
    xorpack_status status =
        key_file_create(secret_path, 0600, "secret", *id, &secret, sizeof secret, error);
    sodium_memzero(&secret, sizeof secret);
    TRY(status);

    if (same_file(secret_path, public_path))
        status = error_set(error, XORPACK_ERROR_ARGUMENT, "%s is named for two outputs",
                           show(secret_path).text);
    else status = key_file_create(public_path, 0644, "public", *id, &public, sizeof public, error);
    if (status) unlink(secret_path); /* half a pair is of no use */
    return status;
}

xorpack_status secret_key_read(struct secret_key *key, const char *path, xorpack_error *error) {
    TRY(key_file_read(path, "secret", key, sizeof *key, error));
    if (key->encryption[0])
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "%s is locked with a password, which xorpack does not ask for",
                         show(path).text);
    /* Not the checksum, which minisign leaves out of a key that has no password. */
    uint8_t public[crypto_sign_PUBLICKEYBYTES], derived[crypto_sign_SECRETKEYBYTES];
    crypto_sign_seed_keypair(public, derived, key->key);
    bool agree = !sodium_memcmp(derived, key->key, sizeof derived);
    sodium_memzero(derived, sizeof derived);
    if (agree) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_DAMAGED, "%s is damaged: its two halves do not agree",
                     show(path).text);
}

struct public_key secret_key_public(const struct secret_key *key) {
    struct public_key public = {.algorithm = {'E', 'd'}};
    memcpy(public.id, key->id, sizeof public.id);
    crypto_sign_ed25519_sk_to_pk(public.key, key->key);
    return public;
}

xorpack_status keyring_read(struct keyring *ring, const char *const *paths, size_t count,
                            xorpack_error *error) {
    if (count > MAX_TRUSTED_KEYS)
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         SETTING("public-key") " may be given %d times at most", MAX_TRUSTED_KEYS);
    for (size_t i = 0; i < count; i++)
        TRY(key_file_read(paths[i], "public", &ring->keys[i], sizeof *ring->keys, error));
    ring->count = count;
    return XORPACK_OK;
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

struct signature_file signature_make(const struct secret_key *key, const char *manifest,
                                     size_t size) {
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
    struct signature_file file;
    snprintf(file.text, sizeof file.text, UNTRUSTED "xorpack release\n%s\n" TRUSTED "%s\n%s\n",
             encode(&first, sizeof first).text, comment, encode(second, sizeof second).text);
    return file;
}

static xorpack_status refuse_forgery(const char *name, xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_DAMAGED,
                     "the signature in %s is wrong: it is damaged or forged", show(name).text);
}

static bool comment_parse(char *comment, struct blob *manifest) {
    static const char opening[] = "xorpack manifest ";
    if (strncmp(comment, opening, strlen(opening)) != 0) return false;
    char *size = comment + strlen(opening), *end;
    const char *name = strsep(&size, " ");
    return size && blob_parse(manifest, name, strtoull(size, &end, 10), BLOB_MANIFEST) && !*end;
}

static xorpack_status find_signer(struct signature *signature, const char *name,
                                  const struct keyring *ring, xorpack_error *error) {
    const uint8_t *id = signature->of_manifest.id;
    for (size_t i = 0; i < ring->count; i++)
        if (!memcmp(ring->keys[i].id, id, KEY_ID_SIZE)) signature->signer = &ring->keys[i];
    if (signature->signer) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_DAMAGED,
                     "%s is signed by key %s, which no " SETTING("public-key") " holds",
                     show(name).text, key_id_show(id).text);
}

xorpack_status signature_parse(struct signature *signature, char *text, const char *name,
                               const struct keyring *ring, xorpack_error *error) {
    struct file_signature *first = &signature->of_manifest;
    uint8_t second[crypto_sign_BYTES];
    char *comment = next_line(&text, UNTRUSTED) && decode_line(&text, first, sizeof *first)
                        ? next_line(&text, TRUSTED)
                        : NULL;
    if (!comment || strlen(comment) > MAX_COMMENT || !decode_line(&text, second, sizeof second) ||
        memcmp(first->algorithm, "ED", 2) != 0)
        return error_set(error, XORPACK_ERROR_FOREIGN, "%s is not a signature file",
                         show(name).text);

    signature->signer = NULL;
    if (ring) {
        TRY(find_signer(signature, name, ring, error));
        struct endorsement endorsement = endorsement_of(first, comment);
        if (crypto_sign_verify_detached(second, endorsement.bytes, endorsement.size,
                                        signature->signer->key))
            return refuse_forgery(name, error);
    }
    if (comment_parse(comment, &signature->manifest)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_DAMAGED,
                     "the trusted comment of %s does not name a manifest in the release",
                     show(name).text);
}

xorpack_status signature_check(const struct signature *signature, const char *manifest, size_t size,
                               const char *name, xorpack_error *error) {
    uint8_t hash[PREHASH_SIZE];
    prehash(hash, manifest, size);
    if (crypto_sign_verify_detached(signature->of_manifest.bytes, hash, sizeof hash,
                                    signature->signer->key))
        return refuse_forgery(name, error);
    return XORPACK_OK;
}
