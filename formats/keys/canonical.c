#include "formats/keys/canonical.h"

static size_t put_text(struct text text, bool fold, char *out, size_t room) {
    if (text.length > room) return text.length;
    if (fold) lower_into(out, text);
    else memcpy(out, text.bytes, text.length);
    return text.length;
}

size_t key_canonical(const struct key_rule *rule, struct text key, char *out, size_t room) {
    if (key_type_covers(rule->type)) {
        struct cover cover;
        return cover_parse(rule, key, &cover) ? 0 : cover_canonical(&cover, out, room);
    }
    struct key_form form;
    char spelling[DIGEST_TEXT_ROOM];
    if (!key_acceptable(rule, key_understand(rule, key, &form))) return 0;
    if (key_type_is_text(rule->type)) return put_text(form.text, form.fold, out, room);
    struct text text = rule->type == XORPACK_KEYS_INT ? number_as_text(form.number, false, spelling)
                       : rule->type == XORPACK_KEYS_UUID
                           ? uuid_as_text(form.digest, spelling)
                           : digest_as_text(rule->type, form.digest, form.text.length, spelling);
    return put_text(text, false, out, room);
}

static char *put_range(const struct cover *cover, char *at) {
    const struct address_range range = cover->range;
    unsigned level = cover_level(cover);
    at += address_as_text(range.first, at);
    if (level == LEVEL_OF_ONE_KEY) return at;
    if (level == LEVEL_NONE) {
        *at++ = '-';
        return at + address_as_text(range.last, at);
    }
    char digits[NUMBER_TEXT_ROOM];
    unsigned before_family = address_is_ipv4(range.first) ? ADDRESS_BITS - IPV4_BITS : 0;
    struct text length = number_as_text(level - 1 - before_family, false, digits);
    *at++ = '/';
    return mempcpy(at, length.bytes, length.length);
}

size_t cover_canonical(const struct cover *cover, char *out, size_t room) {
    char text[LONGEST_CANONICAL], *end = text;
    if (cover->type == XORPACK_KEYS_IP) {
        end = put_range(cover, text);
    } else {
        if (cover->wildcard) end = mempcpy(end, "*.", 2);
        end = mempcpy(end, cover->name, cover->name_length);
    }
    return put_text((struct text){text, (size_t)(end - text)}, false, out, room);
}

unsigned cover_level(const struct cover *cover) {
    if (!cover_is_wide(cover)) return LEVEL_OF_ONE_KEY;
    if (cover->type == XORPACK_KEYS_DOMAIN) return name_labels(cover_name(cover));
    ip_address hosts = cover->range.first ^ cover->range.last;
    if (hosts & (hosts + 1) || cover->range.first & hosts) return LEVEL_NONE;
    int host_bits =
        __builtin_popcountll((uint64_t)hosts) + __builtin_popcountll((uint64_t)(hosts >> 64));
    return LEVEL_OF_ONE_KEY - (unsigned)host_bits;
}

bool cover_widen(struct cover *cover, unsigned level) {
    if (level == LEVEL_NONE || level >= LEVEL_OF_ONE_KEY) return false;
    if (cover->type == XORPACK_KEYS_IP) {
        cover->range = prefix_around(cover->range.first, level - 1);
        return true;
    }
    unsigned labels = name_labels(cover_name(cover));
    if (level > labels || level > MOST_WILDCARD_LABELS) return false;
    size_t start = 0;
    while (labels > level) labels -= cover->name[start++] == '.';
    cover->name_length = (uint8_t)(cover->name_length - start);
    memmove(cover->name, cover->name + start, cover->name_length);
    cover->wildcard = true;
    return true;
}
