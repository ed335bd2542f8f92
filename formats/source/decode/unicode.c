#include "formats/source/decode/unicode.h"

#include "formats/source/decode/appended.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct unicode {
    struct decoder decoder;
    iconv_t converter;
    struct appended_text appended;
    char cause[80];
};

const char *marked_encoding(struct text bytes) {
    if (text_starts(bytes, TEXT("\xff\xfe\0\0")) || text_starts(bytes, TEXT("\0\0\xfe\xff")))
        return "UTF-32";
    return text_starts(bytes, TEXT("\xff\xfe")) || text_starts(bytes, TEXT("\xfe\xff")) ? "UTF-16"
                                                                                        : NULL;
}

static xorpack_status decode(struct decoder *decoder, struct text *in, struct room *out,
                             xorpack_error *error) {
    struct unicode *unicode = (struct unicode *)decoder;
    const char *first = in->bytes;
    size_t result =
        iconv(unicode->converter, (char **)&in->bytes, &in->length, &out->at, &out->left);
    decoder->unfinished = in->length ? CUT_SHORT : NULL;
    bool invalid = result == (size_t)-1 && errno == EILSEQ;
    if (invalid) return decoder_refuse(decoder, "an invalid character", error);
    if (strcmp(decoder->format, "UTF-16") != 0) return XORPACK_OK;

    bool found = appended_text_scan(&unicode->appended, text_between(first, in->bytes));
    if (!found && !appended_text_ends_file(&unicode->appended)) return XORPACK_OK;
    snprintf(unicode->cause, sizeof unicode->cause,
             "line %" PRIu64 " is 8-bit text, as >> appends it", unicode->appended.newlines + 1);
    decoder->unfinished = unicode->cause;
    return found ? decoder_refuse(decoder, unicode->cause, error) : XORPACK_OK;
}

static void free_unicode(struct decoder *decoder) {
    iconv_close(((struct unicode *)decoder)->converter);
    free(decoder);
}

struct decoder *unicode_decoder(const char *encoding) {
    struct unicode *unicode = malloc(sizeof *unicode);
    if (!unicode) return NULL;
    *unicode = (struct unicode){.decoder = {decode, free_unicode, .format = encoding},
                                .converter = iconv_open("UTF-8", encoding)};
    if ((intptr_t)unicode->converter != -1) return &unicode->decoder;
    free(unicode);
    return NULL;
}
