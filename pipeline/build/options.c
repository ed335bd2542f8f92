#include "pipeline/build/options.h"

#include "formats/bundle/index.h"
#include "formats/io/figures.h"
#include "formats/io/machine.h"
#include "pipeline/spill/store.h"

#include <math.h>
#include <strings.h>

#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) return error_set(error, XORPACK_ERROR_ARGUMENT, __VA_ARGS__);            \
    } while (0)

uint64_t layout_least_memory(enum layout layout) {
    return layout == LAYOUT_FUSE ? 128 << 20 : MIN_MEMORY;
}

xorpack_status options_bits_for_rate(const struct build_options *options, uint64_t keys,
                                     unsigned probes, unsigned *bits, xorpack_error *error) {
    double rate = 1;
    for (*bits = table_least_bits(options->recipe.layout);; ++*bits) {
        rate = probes * layer_rate(*bits, max_u64(keys, 1));
        if (rate <= options->wanted_rate || *bits == MAX_BITS) break;
    }
    REQUIRE(rate <= options->wanted_rate,
            SETTING_IS("fpr",
                       "%g") " is out of reach: with %s keys, 32 bits and a 64-bit hash give %.3g",
            options->wanted_rate, figure_count(keys).text, rate);
    return XORPACK_OK;
}

static xorpack_status settle_layout(struct recipe *recipe, const char *name, xorpack_error *error) {
    for (recipe->layout = 0; recipe->layout < LAYOUTS; recipe->layout++)
        if (!name || !strcasecmp(name, layout_names[recipe->layout])) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     SETTING("layout") " takes xor, fuse or ribbon, not '%s'", show(name).text);
}

static xorpack_status settle_width(struct build_options *options,
                                   const xorpack_build_options *given, xorpack_error *error) {
    struct recipe *recipe = &options->recipe;
    const unsigned least = table_least_bits(recipe->layout);
    options->wanted_rate = given->false_positive_rate;
    options->smallest = given->bits == XORPACK_BITS_AUTO;
    recipe->bits =
        given->bits && !options->smallest ? given->bits : key_default_bits(options->rule.type);
    REQUIRE(options->wanted_rate >= 0 && options->wanted_rate <= 0.5,
            SETTING("fpr") " takes a rate above 0 and up to 0.5");
    REQUIRE(!given->bits || options->wanted_rate == 0,
            "give " SETTING("bits") " or " SETTING("fpr") ", not both");
    REQUIRE(recipe->bits >= least && recipe->bits <= MAX_BITS,
            SETTING("bits") " takes %u to %d under the %s layout, not %u", least, MAX_BITS,
            layout_names[recipe->layout], recipe->bits);
    REQUIRE(!options->smallest || recipe->layout == LAYOUT_RIBBON,
            SETTING_IS("bits", "auto") " needs " SETTING_IS("layout", "ribbon") " and a universe");
    return options->wanted_rate > 0 ? options_bits_for_rate(options, 0, 1, &recipe->bits, error)
                                    : XORPACK_OK;
}

static xorpack_status settle_filter(struct build_options *options,
                                    const xorpack_build_options *given, xorpack_error *error) {
    REQUIRE((unsigned)given->key_type < KEY_TYPES, SETTING("keys") " is not a key rule");
    options->rule = (struct key_rule){.type = given->key_type ? given->key_type : XORPACK_KEYS_TEXT,
                                      .seed = given->seed};
    TRY(settle_layout(&options->recipe, given->layout, error));
    TRY(settle_width(options, given, error));
    REQUIRE(given->slots_per_key == 0 || (given->slots_per_key >= 1 && given->slots_per_key <= 4),
            SETTING("slots-per-key") " takes a number from 1 to 4");
    REQUIRE(given->slots_per_key == 0 || options->recipe.layout != LAYOUT_RIBBON,
            SETTING("slots-per-key") " does not apply to a ribbon, which finds its own size");
    REQUIRE(given->max_attempts <= MAX_ATTEMPTS, SETTING("max-attempts") " takes 1 to %d",
            MAX_ATTEMPTS);
    options->recipe.slots_per_1000_keys = (unsigned)lround(1000 * given->slots_per_key);
    options->recipe.max_attempts = given->max_attempts ? given->max_attempts : DEFAULT_ATTEMPTS;
    return XORPACK_OK;
}

xorpack_status options_settle(struct build_options *options, const xorpack_build_options *given,
                              const char *output, xorpack_error *error) {
    *options = (struct build_options){
        .output = path_format("%s", output ? output : ""),
        .save_hashes = path_format("%s", given->save_hashes ? given->save_hashes : ""),
        /* Not /tmp, which is often memory. */
        .spill_directory = given->temporary_directory
                               ? path_format("%s", given->temporary_directory)
                               : path_directory(output ? output : "."),
        .force = given->force,
        .allow_empty = given->allow_empty,
        .partition_bits = PARTITION_BITS,
        .progress = given->progress,
        .progress_context = given->progress_context,
    };
    struct stat directory;
    REQUIRE(!given->temporary_directory ||
                (!stat(given->temporary_directory, &directory) && S_ISDIR(directory.st_mode)),
            SETTING("tmp") " %s is not a directory", show(given->temporary_directory).text);
    REQUIRE(!given->memory || given->memory >= MIN_MEMORY,
            SETTING("memory") " must be at least %dM", MIN_MEMORY >> 20);
    REQUIRE(given->threads <= MAX_THREADS, SETTING("threads") " takes 1 to %d", MAX_THREADS);
    return settle_filter(options, given, error);
}
