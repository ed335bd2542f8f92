#include "pipeline/build/feeds.h"

#include "formats/io/figures.h"
#include "pipeline/build/guard.h"
#include "pipeline/build/lists.h"
#include "pipeline/spill/read.h"

#include <stdlib.h>

const char *const list_names[LISTS] = {"members", "exclude", "universe", "old"};

static xorpack_status push(struct strings *strings, const char *text, xorpack_error *error) {
    const char **items =
        reallocarray(strings->items, power_of_two(log2_up(strings->count + 1)), sizeof *items);
    if (!items) return error_no_memory(error);
    items[strings->count++] = text;
    strings->items = items;
    return XORPACK_OK;
}

xorpack_status feeds_copy(struct feeds *feeds, const char *text, const char **copy,
                          xorpack_error *error) {
    char *own = strdup(text);
    xorpack_status status = own ? push(&feeds->owned, own, error) : error_no_memory(error);
    if (status) free(own);
    else *copy = own;
    return status;
}

xorpack_status feeds_append(struct feeds *feeds, struct strings *strings, const char *text,
                            xorpack_error *error) {
    TRY(feeds_copy(feeds, text, &text, error));
    return push(strings, text, error);
}

xorpack_status feeds_add(struct feeds *feeds, enum list list, const char *name, struct feed **out,
                         xorpack_error *error) {
    struct feed **items = reallocarray(feeds->items, feeds->count + 1, sizeof(struct feed *));
    if (items) feeds->items = items;
    *out = items ? calloc(1, sizeof **out) : NULL;
    if (!*out) return error_no_memory(error);
    feeds->items[feeds->count++] = *out;
    (*out)->list = list;
    return feeds_copy(feeds, name, &(*out)->name, error);
}

xorpack_status feed_options(const struct feed *feed, struct input_options *options,
                            xorpack_error *error) {
    *options = (struct input_options){0};
    for (size_t i = 0; i < feed->settings.count; i += 2)
        TRY(input_option_set(options, feed->settings.items[i], feed->settings.items[i + 1], error));
    return XORPACK_OK;
}

xorpack_status feeds_set(struct feeds *feeds, struct feed *feed, const char *name,
                         const char *value, xorpack_error *error) {
    struct input_options options;
    TRY(feeds_append(feeds, &feed->settings, name, error));
    TRY(feeds_append(feeds, &feed->settings, value, error));
    return feed_options(feed, &options, error);
}

static void feed_close(struct feed *feed) {
    source_free(feed->source);
    feed->source = NULL;
}

void feeds_close(struct feeds *feeds) {
    for (size_t i = 0; i < feeds->count; i++) feed_close(feeds->items[i]);
}

void feeds_free(struct feeds *feeds) {
    feeds_close(feeds);
    for (size_t i = 0; i < feeds->count; i++) {
        free(feeds->items[i]->paths.items);
        free(feeds->items[i]->settings.items);
        free(feeds->items[i]);
    }
    for (size_t i = 0; i < feeds->owned.count; i++) free((char *)feeds->owned.items[i]);
    free(feeds->items);
    free(feeds->owned.items);
    *feeds = (struct feeds){0};
}

static xorpack_status feed_open(struct feed *feed, xorpack_error *error) {
    struct input_options options;
    TRY(feed_options(feed, &options, error));
    if (!feed->command)
        return source_of_files(&feed->source, feed->paths.items, feed->paths.count, &options,
                               error);
    struct path name = path_format("[%s %s]", list_names[feed->list], feed->name);
    return source_of_command(&feed->source, feed->command, feed->directory, name.text, &options,
                             error);
}

xorpack_status feeds_open(struct feeds *feeds, xorpack_error *error) {
    unsigned stdin_readers = 0;
    for (size_t i = 0; i < feeds->count; i++) {
        struct feed *feed = feeds->items[i];
        feeds->failed = feed;
        if (!feed->source) TRY(feed_open(feed, error));
        feed->source->excludes = feed->list == LIST_EXCLUDED;
        for (size_t path = 0; path < feed->paths.count; path++)
            stdin_readers += !strcmp(feed->paths.items[path], "-");
    }
    feeds->failed = NULL;
    if (stdin_readers < 2) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "'-' is given twice, but stdin can be read only once");
}

xorpack_status feeds_guard(const struct feeds *feeds, const char *output, xorpack_error *error) {
    struct stat file;
    if (!output || stat(output, &file) || !S_ISREG(file.st_mode)) return XORPACK_OK;
    for (size_t i = 0; i < feeds->count; i++)
        if (feeds->items[i]->source && source_reads_file(feeds->items[i]->source, &file))
            return error_output_is_input(output, error);
    return XORPACK_OK;
}

xorpack_status feeds_imply_rule(const struct feeds *feeds, enum list list, struct key_rule *rule,
                                xorpack_error *error) {
    for (size_t i = feeds->count; i--;) /* so that the first has the last word */
        if (feeds->items[i]->list == list)
            TRY(source_imply_rule(feeds->items[i]->source, rule, error));
    return XORPACK_OK;
}

/* The source has checked this too, but for only one task's share if it was read in a cluster. */
static xorpack_status limit_bad_rows(const struct feed *feed, xorpack_error *error) {
    struct input_options options;
    TRY(feed_options(feed, &options, error));
    if (options.max_bad_percent > 0 || feed->totals.bad <= options.max_bad) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s has %s bad rows, which is more than " SETTING("max-bad") " allows",
                     show(feed->name).text, figure_count(feed->totals.bad).text);
}

xorpack_status feed_check_totals(const struct feed *feed, xorpack_error *error) {
    TRY(limit_bad_rows(feed, error));
    if (feed->totals.keys || feed->allow_empty) return XORPACK_OK;
    if (feed->from_set_file)
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "[%s %s] has no keys, as after a failed download; check it, or accept "
                         "that with " SETTING_IS("allow-empty", "yes"),
                         list_names[feed->list], show(feed->name).text);
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     SETTING_IS("%s", "%s") " has no keys, as after a failed download; check it, "
                                            "or accept that with " SETTING("allow-empty"),
                     list_names[feed->list], show(feed->name).text);
}

static xorpack_status ignore_keys(void *context, const struct batch *batch, xorpack_error *error) {
    (void)context, (void)batch, (void)error;
    return XORPACK_OK;
}

/* A feed's totals are of all its paths, so each that is small enough to be a failed download is
 * read once more, alone. Its rows have been judged, and only the count of its keys matters. */
static xorpack_status require_keys_in(const char *path, const struct feed *feed,
                                      xorpack_builder *builder, xorpack_error *error) {
    enum { SMALL = 64 << 10 };
    struct stat file;
    if (!strcmp(path, "-") || stat(path, &file) ||
        !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return XORPACK_OK;
    struct input_options options;
    struct source *source;
    TRY(feed_options(feed, &options, error));
    TRY(source_of_files(&source, &path, 1, &options, error));
    source->excludes = feed->list == LIST_EXCLUDED;
    bool small = !source->piped && source->size <= SMALL;
    struct source_totals totals = {0};
    xorpack_status status =
        small ? source_read(source, &builder->options.rule, &builder->workspace,
                            &(struct consumer){.take = ignore_keys}, &totals, error)
              : XORPACK_OK;
    source_free(source);
    if (status && status != XORPACK_ERROR_ARGUMENT) return status;
    if (!small || totals.keys) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "[%s %s]: %s has no keys, as after a failed download; check it, or accept "
                     "that with " SETTING_IS("allow-empty", "yes"),
                     list_names[feed->list], show(feed->name).text, show(path).text);
}

static xorpack_status feed_read(struct feed *feed, xorpack_builder *builder, xorpack_error *error) {
    TRY(lists_read(builder, feed->list, feed->source, &feed->totals, error));
    feed->was_read = true;
    budget_release(&builder->workspace.budget, feed->source->memory);
    feed_close(feed);
    TRY(feed_check_totals(feed, error));
    bool each_needs_keys = feed->from_set_file && !feed->allow_empty && feed->paths.count > 1;
    for (size_t i = 0; each_needs_keys && i < feed->paths.count; i++)
        TRY(require_keys_in(feed->paths.items[i], feed, builder, error));
    return XORPACK_OK;
}

xorpack_status feeds_read(struct feeds *feeds, xorpack_builder *builder, xorpack_error *error) {
    /* Members are compared with the excluded keys as they are read. */
    static const enum list order[LISTS] = {LIST_EXCLUDED, LIST_OLD, LIST_MEMBERS, LIST_UNIVERSE};
    uint64_t listings = 0;
    for (size_t i = 0; i < feeds->count; i++) {
        TRY(lists_open(builder, feeds->items[i]->list, error));
        if (feeds->items[i]->source) listings += feeds->items[i]->source->memory;
    }
    TRY(stores_reserve_beside(&builder->workspace, listings, error));
    for (const enum list *list = order; list < order + LISTS; list++)
        for (size_t i = 0; i < feeds->count; i++) {
            if (feeds->items[i]->list != *list || !feeds->items[i]->source) continue;
            feeds->failed = feeds->items[i];
            TRY(feed_read(feeds->items[i], builder, error));
        }
    feeds->failed = NULL;
    return XORPACK_OK;
}
