#include "pipeline/build/snapshot.h"

#include "pipeline/build/guard.h"
#include "pipeline/build/lists.h"

#include <inttypes.h>
#include <stdio.h>

#define SET_FILE "set.ini"
#define MEMBERS_FILE "members.hashes"
#define EXCLUDED_FILE "exclude.txt"
#define UNIVERSE_FILE "universe.hashes"
#define OPENING "; A snapshot, written by xorpack.\n"

enum { TEXT_BLOCK = 128 << 10 };

struct snapshot {
    xorpack_builder *builder;
    const char *directory;
    struct saved_writer members, universe;
    struct staged_file excluded, set;
    struct buffer text; /* on its way to `excluded` */
    struct staged_file *written[4];
    size_t written_count;
};

xorpack_status snapshot_begin(xorpack_builder *builder, const struct feeds *feeds,
                              const char *directory, xorpack_error *error) {
    static const char *const lists[] = {MEMBERS_FILE, EXCLUDED_FILE, UNIVERSE_FILE};
    struct path set = path_format("%s/" SET_FILE, directory);
    char opening[sizeof OPENING] = "";
    size_t size = sizeof opening - 1;
    builder->exclusions.wanted_in_full = true;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TRY(feeds_guard(feeds, path_format("%s/%s", directory, lists[i]).text, error));
    if (builder->options.force || file_read_start(set.text, opening, &size, NULL) ||
        !strcmp(opening, OPENING))
        return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s exists and is not a snapshot's; " SETTING("force") " replaces it",
                     show(set.text).text);
}

static xorpack_status write_hashes(struct snapshot *snapshot, struct saved_writer *saved,
                                   enum list number, const char *name, xorpack_error *error) {
    const struct build_options *options = &snapshot->builder->options;
    const struct key_list *list = &snapshot->builder->lists[number];
    struct path path = path_format("%s/%s", snapshot->directory, name);
    if (!list->given) return XORPACK_OK;
    TRY(saved_writer_open(saved, path.text, mode_for_seed(&options->rule), &options->rule,
                          list->depths, error));
    TRY(saved_writer_finish(saved, list->hashes, error));
    snapshot->written[snapshot->written_count++] = &saved->file;
    if (options->force || number != LIST_MEMBERS) return XORPACK_OK;
    return guard_shrinking_file(path.text, saved->header.sums.tally.count, list->piped, error);
}

static xorpack_status flush_text(struct snapshot *snapshot, xorpack_error *error) {
    TRY(staged_append(&snapshot->excluded, snapshot->text.bytes, snapshot->text.size, error));
    snapshot->text.size = 0;
    return XORPACK_OK;
}

static xorpack_status write_line(void *context, uint64_t hash, struct text key,
                                 xorpack_error *error) {
    struct snapshot *snapshot = context;
    (void)hash;
    if (snapshot->builder->options.rule.type != XORPACK_KEYS_EXACT) key = text_trim(key);
    if (memchr(key.bytes, '\n', key.length))
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            "the excluded key '%s' holds a newline, which a snapshot cannot keep; mend it",
            show_bytes(key.bytes, key.length).text);
    TRY(buffer_append(&snapshot->text, key.bytes, key.length, error));
    TRY(buffer_append(&snapshot->text, "\n", 1, error));
    return snapshot->text.size < TEXT_BLOCK ? XORPACK_OK : flush_text(snapshot, error);
}

static xorpack_status write_excluded(struct snapshot *snapshot, xorpack_error *error) {
    xorpack_builder *builder = snapshot->builder;
    if (!builder->lists[LIST_EXCLUDED].given) return XORPACK_OK;
    TRY(staged_open(&snapshot->excluded, path_format("%s/" EXCLUDED_FILE, snapshot->directory).text,
                    0666, error));
    TRY(key_log_scan(&builder->exclusions.keys, &builder->workspace.monitor, write_line, snapshot,
                     error));
    snapshot->written[snapshot->written_count++] = &snapshot->excluded;
    return flush_text(snapshot, error);
}

static xorpack_status write_set_file(struct snapshot *snapshot, xorpack_error *error) {
    const struct build_options *options = &snapshot->builder->options;
    const struct key_list *lists = snapshot->builder->lists;
    const struct recipe *recipe = &options->recipe;
    char width[64], slots[64] = "", text[1024];
    if (options->smallest) snprintf(width, sizeof width, "bits = auto");
    else if (options->wanted_rate > 0)
        snprintf(width, sizeof width, "fpr = %.17g", options->wanted_rate);
    else snprintf(width, sizeof width, "bits = %u", recipe->bits);
    if (recipe->slots_per_1000_keys)
        snprintf(slots, sizeof slots, "slots-per-key = %g\n", recipe->slots_per_1000_keys / 1000.0);
    snprintf(text, sizeof text,
             OPENING "[set]\nkeys = %s\nseed = %" PRIu64 "\nlayout = %s\n%s\n%smax-attempts = %u\n"
                     "\n[members snapshot]\npath = " MEMBERS_FILE "\nallow-empty = yes\n%s%s",
             key_type_names[options->rule.type], options->rule.seed, layout_names[recipe->layout],
             width, slots, recipe->max_attempts,
             lists[LIST_EXCLUDED].given ? "\n[exclude snapshot]\npath = " EXCLUDED_FILE
                                          "\nformat = lines\nallow-empty = yes\n"
                                        : "",
             lists[LIST_UNIVERSE].given ? "\n[universe snapshot]\npath = " UNIVERSE_FILE
                                          "\nallow-empty = yes\n"
                                        : "");
    TRY(staged_open(&snapshot->set, path_format("%s/" SET_FILE, snapshot->directory).text,
                    mode_for_seed(&options->rule), error));
    snapshot->written[snapshot->written_count++] = &snapshot->set;
    return staged_append(&snapshot->set, text, strlen(text), error);
}

static xorpack_status write_all(struct snapshot *snapshot, xorpack_error *error) {
    xorpack_builder *builder = snapshot->builder;
    struct build_results *results = &builder->results;
    TRY(lists_finish(builder, error));
    TRY(write_hashes(snapshot, &snapshot->members, LIST_MEMBERS, MEMBERS_FILE, error));
    TRY(write_hashes(snapshot, &snapshot->universe, LIST_UNIVERSE, UNIVERSE_FILE, error));
    TRY(write_excluded(snapshot, error));
    TRY(write_set_file(snapshot, error));
    results->written.keys = snapshot->members.header.sums.tally.count;
    results->written.key_type_name = key_type_names[builder->options.rule.type];
    results->duplicates = builder->lists[LIST_MEMBERS].hashes->tally.count - results->written.keys;
    for (size_t i = 0; i < snapshot->written_count; i++)
        results->size += snapshot->written[i]->size;
    return staged_commit_together(snapshot->written, snapshot->written_count, error);
}

xorpack_status snapshot_write(xorpack_builder *builder, const char *directory,
                              xorpack_error *error) {
    struct snapshot snapshot = {.builder = builder, .directory = directory};
    xorpack_status status = write_all(&snapshot, error);
    staged_close(&snapshot.members.file);
    staged_close(&snapshot.universe.file);
    staged_close(&snapshot.excluded);
    staged_close(&snapshot.set);
    buffer_free(&snapshot.text);
    return status;
}
