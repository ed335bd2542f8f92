#include "formats/source/decode/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

struct unicode {
    struct decoder decoder;
    iconv_t converter;
};

const char *marked_encoding(struct text bytes) {
    if (text_starts(bytes, TEXT("\xff\xfe\0\0")) || text_starts(bytes, TEXT("\0\0\xfe\xff")))
        return "UTF-32";
    return text_starts(bytes, TEXT("\xff\xfe")) || text_starts(bytes, TEXT("\xfe\xff")) ? "UTF-16"
                                                                                        : NULL;
}

static xorpack_status decode(struct decoder *decoder, struct text *in, struct room *out,
                             xorpack_error *error) {
    iconv_t converter = ((struct unicode *)decoder)->converter;
    size_t result = iconv(converter, (char **)&in->bytes, &in->length, &out->at, &out->left);
    decoder->unfinished = in->length ? CUT_SHORT : NULL;
    bool invalid = result == (size_t)-1 && errno == EILSEQ;
    return invalid ? decoder_refuse(decoder, "an invalid character", error) : XORPACK_OK;
}

static void free_unicode(struct decoder *decoder) {
    iconv_close(((struct unicode *)decoder)->converter);
    free(decoder);
}

struct decoder *unicode_decoder(const char *encoding) {
    struct unicode *unicode = malloc(sizeof *unicode);
    if (!unicode) return NULL;
    *unicode =
        (struct unicode){{decode, free_unicode, .format = encoding}, iconv_open("UTF-8", encoding)};
    if ((intptr_t)unicode->converter != -1) return &unicode->decoder;
    free(unicode);
    return NULL;
}
