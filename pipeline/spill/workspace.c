#include "pipeline/spill/workspace.h"

#include "formats/io/machine.h"
#include "shard/bytes.h"

enum {
    ENOUGH_FOR_THREADS = 256 << 20,
    ADVICE_STEP = 16 << 20,
    USUAL_WINDOW = 9 << 20 /* all that zstd needs without --long or --ultra */
};

static uint64_t whole_budget(const struct workspace *workspace) {
    return workspace->cap - PROGRAM_MEMORY;
}

void workspace_init(struct workspace *workspace, unsigned threads, uint64_t cap,
                    const char *directory) {
    *workspace = (struct workspace){
        .threads = threads ? threads : machine_threads(),
        .cap = cap ? cap : max_u64(machine_memory() / 2, MIN_MEMORY),
        .directory = directory,
    };
    workspace->budget.left = whole_budget(workspace);
}

/* Half of a small budget, and a quarter of a large one. */
uint64_t workspace_working_share(const struct workspace *workspace) {
    uint64_t budget = whole_budget(workspace);
    return max_u64(budget / 4, min_u64(budget / 2, ENOUGH_FOR_THREADS));
}

uint64_t workspace_store_share(const struct workspace *workspace) {
    return whole_budget(workspace) - workspace_working_share(workspace);
}

uint64_t workspace_window_share(const struct workspace *workspace) {
    return max_u64(workspace_working_share(workspace) / 4 * 3, USUAL_WINDOW);
}

unsigned workspace_threads_within(const struct workspace *workspace, uint64_t memory,
                                  uint64_t each) {
    return (unsigned)max_u64(min_u64(workspace->threads, memory / max_u64(each, 1)), 1);
}

uint64_t workspace_advised_cap(const struct workspace *workspace, uint64_t least) {
    uint64_t held = whole_budget(workspace) - workspace->budget.left - workspace->stored;
    struct workspace larger = {
        .cap = round_up(least + 2 * (held + workspace->shortfall), ADVICE_STEP)};
    while (workspace_window_share(&larger) < workspace->window_wanted) larger.cap += ADVICE_STEP;
    return larger.cap > workspace->cap ? larger.cap : 2 * workspace->cap;
}
