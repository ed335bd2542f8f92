/* What turns one stream of bytes into another. Each kind embeds this as its first member. */
#pragma once

#include "formats/source/text/text.h"

/* A decoder is offered at least this much input, and this much room, unless the input ends. */
enum { DECODER_LEAST_INPUT = 32, DECODER_LEAST_ROOM = 4 };

struct room {
    char *at;
    size_t left;
};

struct decoder {
    /* Moves both on. It need not use up either. */
    xorpack_status (*decode)(struct decoder *decoder, struct text *in, struct room *out,
                             xorpack_error *error);
    void (*free)(struct decoder *decoder);
    const char *format, *file_name; /* for messages */
    const char *unfinished;         /* what is wrong if the input ends here; NULL if it may */
};

#define CUT_SHORT "cut short"

static inline xorpack_status decoder_refuse(const struct decoder *decoder, const char *cause,
                                            xorpack_error *error) {
    return error_set(error, BAD_INPUT, "%s: bad %s data (%s); fetch or export the file again",
                     decoder->file_name, decoder->format, cause);
}

static inline void room_use(struct room *room, size_t size) {
    room->at += size;
    room->left -= size;
}
