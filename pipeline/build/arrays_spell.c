/* xorpack_spell_arrow: Arrow's rows as the text that a key file would hold. */
#include "formats/source/arrays/arrow_stream.h"
#include "pipeline/build/public.h"

#include <stdlib.h>

/* The rule under which every type of cell comes out as plain text. */
#define AS_TEXT XORPACK_KEYS_HEX

struct speller {
    xorpack_text_callback *take;
    void *context;
    struct decoded decoded;
};

static xorpack_status spell_window(void *context, const struct chunks *window,
                                   xorpack_error *error) {
    struct speller *speller = context;
    struct decoded *decoded = &speller->decoded;
    for (uint64_t row = window->first_row; row < window->end_row; row += decoded->count) {
        TRY(chunks_decode(window, AS_TEXT, row, window->end_row, decoded, error));
        if (!speller->take(speller->context, decoded->keys, decoded->lengths, decoded->count))
            return error_set(error, XORPACK_ERROR_CANCELLED, "cancelled while reading");
    }
    return XORPACK_OK;
}

xorpack_status xorpack_spell_arrow(struct ArrowArrayStream *stream, xorpack_text_callback *take,
                                   void *context, xorpack_error *error) {
    xorpack_error failure;
    xorpack_status status;
    struct speller *speller = malloc(sizeof *speller);
    if (speller) {
        speller->take = take;
        speller->context = context;
        status = arrow_stream_read(stream, AS_TEXT, spell_window, speller, &failure);
    } else status = error_no_memory(&failure);
    free(speller);
    arrow_stream_release(stream);
    return public_result(status, &failure, error);
}
