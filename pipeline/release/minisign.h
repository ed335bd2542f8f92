/* Ed25519 keys and signatures in minisign's file formats. */
#pragma once

#include "pipeline/release/blob.h"

enum { KEY_ID_SIZE = 8, MAX_SIGNATURE_FILE = 4096, MAX_TRUSTED_KEYS = 32 };

/* These three are the bytes that a line of base64 stands for. */
struct public_key {
    char algorithm[2];
    uint8_t id[KEY_ID_SIZE], key[crypto_sign_PUBLICKEYBYTES];
};

struct secret_key {
    char algorithm[2], encryption[2], checksum_algorithm[2];
    uint8_t encryption_settings[48];
    uint8_t id[KEY_ID_SIZE], key[crypto_sign_SECRETKEYBYTES], checksum[crypto_generichash_BYTES];
};

struct file_signature {
    char algorithm[2];
    uint8_t id[KEY_ID_SIZE], bytes[crypto_sign_BYTES];
};

struct keyring {
    size_t count;
    struct public_key keys[MAX_TRUSTED_KEYS + 1]; /* and a publisher's own */
};

/* A signature file, whose trusted comment names the manifest that it signs. */
struct signature {
    struct file_signature of_manifest;
    struct blob manifest;
    const struct public_key *signer; /* NULL if it was parsed without a ring */
};

struct key_id {
    char text[2 * KEY_ID_SIZE + 1];
};
struct key_id key_id_show(const uint8_t id[KEY_ID_SIZE]);

/* Before any other use of libsodium. */
xorpack_status crypto_start(xorpack_error *error);

/* Writes both files or neither, and overwrites none. */
xorpack_status keypair_write(const char *secret_path, const char *public_path, struct key_id *id,
                             xorpack_error *error);

xorpack_status secret_key_read(struct secret_key *key, const char *path, xorpack_error *error);
struct public_key secret_key_public(const struct secret_key *key);
xorpack_status keyring_read(struct keyring *ring, const char *const *paths, size_t count,
                            xorpack_error *error);

struct signature_file {
    char text[MAX_SIGNATURE_FILE + 1];
};
struct signature_file signature_make(const struct secret_key *key, const char *manifest,
                                     size_t size);

/* Takes the text apart, in place, and refuses it unless a key of the ring signed it. With no ring
 * nothing is verified, which is only good for showing it. */
xorpack_status signature_parse(struct signature *signature, char *text, const char *name,
                               const struct keyring *ring, xorpack_error *error);
xorpack_status signature_check(const struct signature *signature, const char *manifest, size_t size,
                               const char *name, xorpack_error *error);
