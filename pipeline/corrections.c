#include "pipeline/corrections.h"

#include "pipeline/shards.h"

#include <inttypes.h>

enum {
    ADDITION_EXTRA_BITS = 6, /* every stranger meets that layer: 1/64 more matches */
    NEGLIGIBLE_BITS = 4096,
};

struct corrector {
    struct writer *writer;
    const struct stored *base;
    struct report *report;
};

static void view_everything(struct view *view, const struct corrector *corrector) {
    view->count = 0;
    if (corrector->base) view_add_file(view, corrector->base);
    view_add_file(view, &corrector->writer->stored);
}

/* A bit more costs `held` bits here, and halves the keys of the next layer, at about five bits
 * each. A small layer is made wide enough to be the last. */
static unsigned layer_width(uint64_t held, uint64_t others) {
    uint64_t final = log2_up(others) + 4;
    uint64_t bits = held * final <= NEGLIGIBLE_BITS ? final : log2_up(others / held + 1) + 1;
    return (unsigned)min_u64(max_u64(bits, MIN_BITS + 1), MAX_BITS);
}

static const struct layer *write_layer(const struct corrector *corrector, enum role role,
                                       unsigned bits, struct store *keys) {
    struct writer *writer = corrector->writer;
    unsigned number = writer->stored.index.layer_count +
                      (corrector->base ? corrector->base->index.layer_count : 0);
    /* The xor layout needs the least memory to build, and these layers are small. */
    struct recipe recipe = {
        .layout = LAYOUT_XOR, .bits = bits, .layer_seed = number, .max_attempts = DEFAULT_ATTEMPTS};
    struct layer *layer = writer_add_layer(writer, layer_shape(role, &recipe, keys->tally.count));
    struct shards_job job = {.keys = keys,
                             .distinct = keys->tally.count,
                             .recipe = recipe,
                             .layer = layer,
                             .end_frame = layer_frames(layer),
                             .output = &writer->output,
                             .report = corrector->report};
    if (!shards_build(&job)) fatal_too_skewed();
    corrector->report->recipe = recipe;
    report_require_built(corrector->report);
    return layer;
}

/* Flips the answer for `wrong`, and for none of `right`. Each layer holds those of one side that
 * matched the layer before it by chance. */
static void write_cascade(const struct corrector *corrector, enum role role, unsigned least_bits,
                          struct store *wrong, struct store *right, uint64_t right_count) {
    struct store *held = wrong, *others = right;
    for (uint64_t other_count = right_count; held->tally.count; role = ROLE_NEXT, least_bits = 0) {
        unsigned bits = (unsigned)max_u64(layer_width(held->tally.count, other_count), least_bits);
        struct view view = {0};
        view_add_layer(&view, &corrector->writer->stored, write_layer(corrector, role, bits, held));
        struct store *matched =
            sieve_to_store((struct sieve){.from = others, .view = &view, .answer = true}, NULL);
        if (others != right) store_free(others);
        other_count = held->tally.count;
        others = held;
        held = matched;
    }
    if (others != right) store_free(others);
    store_free(held);
}

void corrections_write(struct writer *writer, const struct stored *base,
                       const struct promises *promises, struct report *report) {
    struct corrector corrector = {writer, base, report};
    struct view view;
    view_everything(&view, &corrector);
    struct sieve wrongly_maybe = {.from = promises->no, .view = &view, .answer = true};
    struct sieve wrongly_no = {.from = promises->maybe, .view = &view, .answer = false};

    write_cascade(&corrector, ROLE_REMOVE, 0, sieve_to_store(wrongly_maybe, NULL), promises->maybe,
                  promises->maybe_count);
    if (base) /* a base that was just built holds all its members */
        write_cascade(&corrector, ROLE_ADD,
                      (unsigned)min_u64(view.layers[0].bits + ADDITION_EXTRA_BITS, MAX_BITS),
                      sieve_to_store(wrongly_no, NULL), promises->no, promises->no->tally.count);

    view_everything(&view, &corrector);
    uint64_t broken = sieve_run(wrongly_maybe).kept.count + sieve_run(wrongly_no).kept.count;
    if (broken)
        fatal(EXIT_SYSTEM,
              "%" PRIu64
              " keys failed the final check, so nothing was written; check the machine's memory",
              broken);
}
