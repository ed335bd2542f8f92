#include "formats/source/text/pwned.h"

/* Reads the digits at the end of a line, and leaves what is before them. */
static bool take_count(struct text *line, uint64_t *count) {
    enum { MOST_DIGITS = 19 };
    size_t digits = 0;
    *count = 0;
    for (uint64_t unit = 1; line->length && digits < MOST_DIGITS; digits++, unit *= 10) {
        char last = line->bytes[line->length - 1];
        if (!is_digit(last)) break;
        *count += unit * (uint64_t)(last - '0');
        line->length--;
    }
    return digits;
}

bool pwned_line_read(struct splitter *splitter, struct text *key) {
    const struct dialect *dialect = splitter->dialect;
    const struct text line = *key;
    struct text hash = text_trim(line);
    if (!hash.length) return true;
    if (*hash.bytes == '#') return splitter_omit_comment(splitter, line);

    uint64_t count;
    bool counted = take_count(&hash, &count) && hash.length && text_end(hash)[-1] == ':';
    hash.length -= counted;
    bool whole = hash.length == SHA1_DIGITS || hash.length == NTLM_DIGITS;
    if (!counted || (!whole && !is_range_length(hash.length)))
        return splitter_reject(splitter, line, "'%s' is not HASH:count, with a SHA-1 or NTLM hash",
                               show_briefly(line).text);
    if (!whole && !*dialect->range)
        return splitter_stop(splitter, line,
                             "the hash lacks its first five digits, and the file's name is not "
                             "those digits; give the folder of range files as it was downloaded");
    /* The service pads its answers with made-up hashes, whose count is 0. */
    if (count < max_u64(dialect->options->min_count, 1)) {
        splitter_omit(splitter, OMITTED_RARE, line.bytes);
        return false;
    }
    *key = hash;
    if (whole) return true;
    char *joined = splitter_room(splitter);
    memcpy(mempcpy(joined, dialect->range, RANGE_DIGITS), hash.bytes, hash.length);
    *key = (struct text){joined, RANGE_DIGITS + hash.length};
    splitter->scratch_used += key->length;
    return true;
}
