#include "pipeline/build/corrections.h"

#include "pipeline/build/layer.h"
#include "pipeline/spill/sets.h"

#include <inttypes.h>

enum {
    ADDITION_EXTRA_BITS = 6, /* every stranger meets that layer: 1/64 more matches */
    NEGLIGIBLE_BITS = 4096,
    NARROWEST_LAYER = 5,
};

struct cascade {
    enum role role;
    unsigned least_first_bits;
    struct store *wrong; /* their answer is wrong; the cascade frees this store */
    struct store *right; /* they get the same answer, and rightly */
    uint64_t right_count;
};

/* A bit more costs `held` bits here, and halves the keys of the next layer, at about five bits
 * each. A small layer is made wide enough to be the last. */
static unsigned layer_width(uint64_t held, uint64_t others, unsigned least) {
    uint64_t final = log2_up(others) + 4;
    uint64_t bits = held * final <= NEGLIGIBLE_BITS ? final : log2_up(others / held + 1) + 1;
    return (unsigned)min_u64(max_u64(bits, max_u64(least, NARROWEST_LAYER)), MAX_BITS);
}

static xorpack_status select_new(struct store **out, struct store *from, const struct view *view,
                                 bool answer, xorpack_error *error) {
    TRY(store_create_like(out, from, error));
    return store_select(from, view, answer, *out, NULL, error);
}

static xorpack_status write_cascade(xorpack_builder *builder, const struct stored *patched,
                                    struct cascade cascade, xorpack_error *error) {
    const struct stored *written = &builder->bundle.stored;
    struct store *held = cascade.wrong, *others = cascade.right;
    uint64_t other_count = cascade.right_count;
    for (bool first = true; held->tally.count; first = false) {
        /* The xor layout needs the least memory to build, and these layers are small. */
        struct recipe recipe = {
            .layout = LAYOUT_XOR,
            .bits =
                layer_width(held->tally.count, other_count, first ? cascade.least_first_bits : 0),
            .layer_seed = written->index.layer_count + (patched ? patched->index.layer_count : 0),
            .max_attempts = DEFAULT_ATTEMPTS};
        struct layer *layer;
        TRY(layer_write(builder, first ? cascade.role : ROLE_NEXT, &recipe, held, NULL, &layer,
                        error));

        struct view view;
        struct store *matched;
        view_of_layer(&view, written, layer);
        TRY(select_new(&matched, others, &view, true, error));
        if (others != cascade.right) store_free(others);
        other_count = held->tally.count;
        others = held;
        held = matched;
    }
    if (others != cascade.right) store_free(others);
    store_free(held);
    return XORPACK_OK;
}

xorpack_status promises_check(xorpack_builder *builder, const struct stored *patched,
                              const struct promises *promises, xorpack_error *error) {
    struct view view;
    uint64_t wrongly_maybe, wrongly_no;
    TRY(view_of_files(&view, patched, &builder->bundle.stored, error));
    TRY(store_select(promises->no, &view, true, NULL, &wrongly_maybe, error));
    TRY(store_select(promises->maybe, &view, false, NULL, &wrongly_no, error));
    if (!wrongly_maybe && !wrongly_no) return XORPACK_OK;
    return error_set(
        error, XORPACK_ERROR_IO,
        "%" PRIu64
        " keys failed the final check, so nothing was written; check the machine's memory",
        wrongly_maybe + wrongly_no);
}

xorpack_status corrections_write(xorpack_builder *builder, const struct stored *patched,
                                 const struct promises *promises, xorpack_error *error) {
    struct view before;
    TRY(view_of_files(&before, patched, &builder->bundle.stored, error));

    struct cascade removal = {ROLE_REMOVE, 0, NULL, promises->maybe, promises->maybe_count};
    TRY(select_new(&removal.wrong, promises->no, &before, true, error));
    TRY(write_cascade(builder, patched, removal, error));
    if (patched) { /* a base layer that was just built holds all its members */
        struct cascade addition = {ROLE_ADD, before.layers[0].bits + ADDITION_EXTRA_BITS, NULL,
                                   promises->no, promises->no->tally.count};
        TRY(select_new(&addition.wrong, promises->maybe, &before, false, error));
        TRY(write_cascade(builder, patched, addition, error));
    }
    return promises_check(builder, patched, promises, error);
}
