#include "pipeline/ask/ask.h"

#include "formats/bundle/allowed.h"
#include "formats/query/set.h"

#include <inttypes.h>
#include <stdio.h>

enum { PRINTED_MEMORY = 3 << 20 /* a piece of input, and room to grow */ };
_Static_assert((int)BATCH_KEYS <= (int)STACK_BATCH, "a batch is answered in one call");

static bool is_stored(const xorpack *set, const struct cover *cover) {
    struct cover_walk walk = cover_walk_start(set_rule(set), cover);
    for (uint64_t hash; cover_walk_next(&walk, &hash);)
        if (!stack_answer(&set->stack, hash)) return false;
    return !(walk.depths & ~set->stored.index.depths);
}

static bool answer_wide(const struct asking *asking, struct text entry) {
    const struct index *index = &asking->set->stored.index;
    struct cover cover;
    cover_parse(&index->rule, entry, &cover);
    if (allowed_holds(index->rule.type, index->allowed, &cover)) return false;
    return asking->answer || is_stored(asking->set, &cover);
}

static size_t answer_batch(const struct asking *asking, const struct batch *batch, bool *answers) {
    const xorpack *set = asking->set;
    if (!batch->keys || !key_type_covers(set_rule(set)->type))
        return stack_answer_many(&set->stack, batch->hashes, batch->count, answers);
    bool single[BATCH_KEYS];
    size_t maybes =
        xorpack_ask_many(set, batch->keys, batch->lengths, batch->count, answers, single);
    for (size_t i = 0; i < batch->count; i++) {
        if (single[i]) continue;
        answers[i] = answer_wide(asking, (struct text){batch->keys[i], batch->lengths[i]});
        maybes += answers[i];
    }
    return maybes;
}

/* A record as it was read, a raw number in decimal, or a saved hash in hex. */
static struct text record_of(const struct batch *batch, size_t i, char digits[NUMBER_TEXT_SIZE]) {
    if (batch->rows)
        return (struct text){batch->rows[i], (size_t)(batch->row_ends[i] - batch->rows[i])};
    if (batch->keys || batch->numbers) return batch_key(batch, i, digits);
    snprintf(digits, NUMBER_TEXT_SIZE, "%016" PRIx64, batch->hashes[i]);
    return text_of(digits);
}

static xorpack_status add_line(struct buffer *lines, struct text record, xorpack_error *error) {
    TRY(buffer_reserve(lines, record.length + 1, error));
    *(char *)mempcpy(buffer_end(lines), record.bytes, record.length) = '\n';
    lines->size += record.length + 1;
    return XORPACK_OK;
}

static xorpack_status take(void *context, const struct batch *batch, xorpack_error *error) {
    struct intake *intake = context;
    struct asking *asking = intake->context;
    bool answers[BATCH_KEYS];
    char digits[NUMBER_TEXT_SIZE];
    if (asking->observe) TRY(asking->observe(asking->context, batch, error));
    size_t maybes = answer_batch(asking, batch, answers);
    size_t selected = asking->answer ? maybes : batch->count - maybes;
    for (size_t i = 0; asking->excuses && selected && i < batch->count; i++) {
        if (answers[i] != asking->answer || !asking->excuses(asking->context, batch, i)) continue;
        answers[i] = !answers[i];
        selected--;
    }
    if (!selected) return XORPACK_OK;

    if (!atomic_fetch_add(&asking->selected, selected)) {
        size_t first = (size_t)((bool *)rawmemchr(answers, asking->answer) - answers);
        struct text record = record_of(batch, first, digits);
        asking->example = show_bytes(record.bytes, record.length);
    }
    for (size_t i = 0; asking->print && i < batch->count; i++)
        if (answers[i] == asking->answer)
            TRY(add_line(&intake->buffer, record_of(batch, i, digits), error));
    return XORPACK_OK;
}

static xorpack_status flush(void *context, xorpack_error *error) {
    struct intake *intake = context;
    const struct asking *asking = intake->context;
    size_t size = intake->buffer.size;
    intake->buffer.size = 0;
    return size ? asking->print(asking->context, intake->buffer.bytes, size, error) : XORPACK_OK;
}

xorpack_status ask_source(struct asking *asking, struct source *source, struct workspace *workspace,
                          xorpack_error *error) {
    const struct consumer consumer = {.take = take,
                                      .flush = asking->print ? flush : NULL,
                                      .context = asking,
                                      .buffer_memory = asking->print ? PRINTED_MEMORY : 0,
                                      .asks = !asking->is_list};
    struct source_totals totals;
    TRY(source_read(source, set_rule(asking->set), workspace, &consumer, &totals, error));
    asking->asked += totals.keys;
    return XORPACK_OK;
}
