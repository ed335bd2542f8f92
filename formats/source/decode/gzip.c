#include "formats/source/decode/gzip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

struct gzip {
    struct decoder decoder;
    enum { BETWEEN_MEMBERS, IN_HEADER, IN_DATA } place;
    bool is_bgzip, has_data; /* of the latest member */
    struct isal_gzip_header header;
    struct inflate_state inflater;
};

/* bgzip puts a field named "BC" first in each header. */
static bool starts_bgzip_block(struct text in) {
    enum { FLAGS_AT = 3, HAS_FIELDS = 4, FIRST_FIELD_AT = 12 };
    return text_starts(text_from(in, FIRST_FIELD_AT), TEXT("BC")) &&
           in.bytes[FLAGS_AT] & HAS_FIELDS;
}

static void begin_member(struct gzip *gzip, struct text in) {
    isal_inflate_reset(&gzip->inflater);
    isal_gzip_header_init(&gzip->header);
    gzip->place = IN_HEADER;
    gzip->is_bgzip = starts_bgzip_block(in);
    gzip->has_data = false;
    gzip->decoder.unfinished = CUT_SHORT;
}

/* A bgzip file that is cut between blocks is valid gzip. Only its empty last block shows it whole.
 */
static void end_member(struct gzip *gzip) {
    gzip->place = BETWEEN_MEMBERS;
    gzip->decoder.unfinished =
        gzip->is_bgzip && gzip->has_data ? CUT_SHORT ": bgzip's end block is missing" : NULL;
}

static int inflate_some(struct gzip *gzip) {
    if (gzip->place == IN_DATA) return isal_inflate(&gzip->inflater);
    int result = isal_read_gzip_header(&gzip->inflater, &gzip->header);
    if (result == ISAL_DECOMP_OK) gzip->place = IN_DATA;
    return result == ISAL_END_INPUT ? ISAL_DECOMP_OK : result;
}

static xorpack_status decode(struct decoder *decoder, struct text *in, struct room *out,
                             xorpack_error *error) {
    struct gzip *gzip = (struct gzip *)decoder;
    struct inflate_state *inflater = &gzip->inflater;
    if (gzip->place == BETWEEN_MEMBERS) {
        /* Tapes and some servers pad a file with zeros. */
        bool padded = in->length && !*in->bytes;
        while (in->length && !*in->bytes) *in = text_from(*in, 1);
        if (padded || !in->length) return XORPACK_OK;
        begin_member(gzip, *in);
    }
    inflater->next_in = (uint8_t *)in->bytes;
    inflater->avail_in = (uint32_t)in->length;
    inflater->next_out = (uint8_t *)out->at;
    inflater->avail_out = (uint32_t)out->left;
    int result = inflate_some(gzip);
    if (result == ISAL_INCORRECT_CHECKSUM)
        return decoder_refuse(decoder, "a wrong checksum", error);
    if (result != ISAL_DECOMP_OK) return decoder_refuse(decoder, "damaged", error);

    gzip->has_data |= inflater->avail_out < out->left;
    *in = text_from(*in, in->length - inflater->avail_in);
    room_use(out, out->left - inflater->avail_out);
    if (inflater->block_state == ISAL_BLOCK_FINISH) end_member(gzip);
    return XORPACK_OK;
}

static void free_gzip(struct decoder *decoder) { free(decoder); }

struct decoder *gzip_decoder(void) {
    struct gzip *gzip = malloc(sizeof *gzip);
    if (!gzip) return NULL;
    gzip->decoder = (struct decoder){decode, free_gzip, "gzip", .unfinished = CUT_SHORT};
    gzip->place = BETWEEN_MEMBERS;
    isal_inflate_init(&gzip->inflater);
    gzip->inflater.crc_flag = ISAL_GZIP_NO_HDR_VER; /* we read headers, and it checks trailers */
    return &gzip->decoder;
}
