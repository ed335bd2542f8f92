/* One thread's work on one frame: solve its shards, compress them, and check every key. */
#pragma once

#include "formats/bundle/frame.h"
#include "pipeline/spill/walk.h"
#include "shard/build.h"

/* It starts zeroed. */
struct frame_builder {
    struct shard_builder shards;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    struct buffer table, *scratch;
    xorpack_error starvation;
    /* These add up over frames, until the owner resets them: */
    struct tally distinct;
    uint64_t retries;
    struct buffer failures; /* of xorpack_failed_attempt */
};

/* Fills the entries of one of the morsel's frames and of its shards, and appends its stored bytes
 * to `stored`. If a shard runs out of attempts, the frame gets no bytes. `distinct_counts` gets,
 * for each shard, how many hashes at the front of its group are the distinct ones. */
xorpack_status frame_build(struct frame_builder *builder, const struct recipe *recipe,
                           struct layer *layer, uint64_t frame, struct morsel *morsel,
                           struct buffer *stored, size_t distinct_counts[1 << MAX_FRAME_SHARD_BITS],
                           xorpack_error *error);
void frame_builder_free(struct frame_builder *builder);

/* What it takes for a layer of so many keys. */
struct visitor_memory frame_builder_memory(const struct layer *layer, const struct recipe *recipe,
                                           uint64_t keys);
