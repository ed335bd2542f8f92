#include "pipeline/ask.h"

#include "formats/query/set.h"
#include "shard/distinct.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

struct worker {
    struct asking *asking;
    struct buffer lines;
};

static void *join(void *asking) {
    struct worker *worker = allocate(1, sizeof *worker);
    worker->asking = asking;
    return worker;
}

/* A record as it was read, a raw number in decimal, or a saved hash in hex. */
static void add_line(struct buffer *lines, const struct hashed_batch *batch, size_t i) {
    enum { LONGEST_NUMBER = 24 };
    if (batch->text)
        buffer_append(lines, batch->text->rows[i],
                      (size_t)(batch->text->row_ends[i] + 1 - batch->text->rows[i]));
    else if (batch->numbers)
        lines->size += (size_t)snprintf(buffer_room(lines, LONGEST_NUMBER), LONGEST_NUMBER,
                                        "%" PRIu64 "\n", batch->numbers[i]);
    else
        lines->size += (size_t)snprintf(buffer_room(lines, LONGEST_NUMBER), LONGEST_NUMBER,
                                        "%016" PRIx64 "\n", batch->hashes[i]);
}

static void take(void *state, const struct hashed_batch *batch) {
    struct worker *worker = state;
    struct asking *asking = worker->asking;
    bool answers[BATCH_KEYS];
    size_t maybes = stack_answer_many(&asking->set->stack, batch->hashes, batch->count, answers);
    size_t selected = asking->answer ? maybes : batch->count - maybes;
    for (size_t i = 0; asking->pardoned && selected && i < batch->count; i++)
        if (answers[i] == asking->answer &&
            bsearch(&batch->hashes[i], asking->pardoned, asking->pardoned_count, 8, compare_hashes))
            answers[i] = !answers[i], selected--;
    if (!selected) return;

    if (!atomic_fetch_add(&asking->selected, selected) && !asking->print) {
        add_line(&worker->lines, batch,
                 (size_t)((bool *)rawmemchr(answers, asking->answer) - answers));
        asking->example = show_bytes(worker->lines.bytes, worker->lines.size - 1);
    }
    for (size_t i = 0; asking->print && i < batch->count; i++)
        if (answers[i] == asking->answer) add_line(&worker->lines, batch, i);
}

static void flush(void *state) {
    struct worker *worker = state;
    FILE *out = worker->asking->print;
    if (worker->lines.size &&
        (fwrite(worker->lines.bytes, worker->lines.size, 1, out) != 1 || fflush(out)))
        fatal_errno("write to", "stdout");
    worker->lines.size = 0;
}

static void leave(void *state) {
    buffer_free(&((struct worker *)state)->lines);
    free(state);
}

void ask_keys(struct asking *asking, const struct keys *keys, const struct machine *machine) {
    _Static_assert((int)BATCH_KEYS <= (int)STACK_BATCH, "a batch is answered in one call");
    struct key_rule rule = *set_rule(asking->set);
    struct consumer consumer = {
        asking, join, take, asking->print ? flush : NULL, leave, (uint64_t)3 * MAX_LINE};
    asking->asked += keys_read(keys, &rule, machine, consumer).keys.count;
}
