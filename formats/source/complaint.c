#include "formats/source/complaint.h"

#include "formats/keys/canonical.h"

#include <stdio.h>

static const char *what_keys_are(xorpack_key_type type) {
    switch (type) {
    case XORPACK_KEYS_HEX: return "an even number of hex digits, 256 at most";
    case XORPACK_KEYS_UUID: return "a UUID";
    case XORPACK_KEYS_DOMAIN: return "a domain name";
    case XORPACK_KEYS_IP: return "an IP address";
    case XORPACK_KEYS_SERIAL: return "a serial number in hex";
    default: return "a whole number in decimal digits";
    }
}

struct shown key_complaint(const struct key_rule *rule, struct text key) {
    struct key_form form;
    struct shown complaint;
    struct shown shown = show_bytes(key.bytes, key.length);
    int quoted = snprintf(complaint.text, sizeof complaint.text, "'%.140s' ", shown.text);
    char *out = complaint.text + quoted;
    size_t room = sizeof complaint.text - (size_t)quoted;
    switch (key_understand(rule, key, &form)) {
    case KEY_BLANK: snprintf(out, room, "is blank, so it is no key"); break;
    case KEY_OUT_OF_RANGE:
        if (rule->type == XORPACK_KEYS_SERIAL) snprintf(out, room, "has more than 256 hex digits");
        else snprintf(out, room, "does not fit 64 bits, as " SETTING_IS("keys", "int") " needs");
        break;
    case KEY_INEXACT:
        snprintf(out, room,
                 "is too large for a float to hold exactly, so its last digits may be lost; export "
                 "it as an integer");
        break;
    case KEY_WIDE:
        snprintf(out, room, "is a wildcard or a range, which can be listed but not asked");
        break;
    case KEY_WRONG_LENGTH:
        snprintf(out, room, "has %zu hex digits where the set's keys have %u", 2 * form.text.length,
                 2 * rule->digest_length);
        break;
    default:
        snprintf(out, room, "is not %s, as " SETTING_IS("keys", "%s") " needs",
                 what_keys_are(rule->type), key_type_names[rule->type]);
    }
    return complaint;
}

struct shown key_as_understood(const struct key_rule *rule, struct text key) {
    char canonical[sizeof(struct shown)];
    size_t length = key_canonical(rule, key, canonical, sizeof canonical);
    bool written = length && length <= sizeof canonical;
    return written ? show_bytes(canonical, length) : show_bytes(key.bytes, key.length);
}
