#include "pipeline/cluster/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PLAN_OWNER = 1 };
#define PLAN_REMEDY "make it with 'xorpack plan'"

/* Tasks run in other directories. */
static struct path absolute(const char *path) {
    char here[PATH_MAX];
    bool relative = *path != '/' && strcmp(path, "-") != 0 && getcwd(here, sizeof here);
    return relative ? path_format("%s/%s", here, path) : path_format("%s", path);
}

static void put_path(struct note *note, const char *path) {
    note_put_text(note, path ? absolute(path).text : NULL);
}

static void put_filter(struct note *note, const xorpack_build_options *options) {
    note_put_word(note, options->key_type);
    note_put_word(note, options->seed);
    note_put_text(note, options->layout);
    note_put_word(note, options->bits);
    note_put_word(note, options->max_attempts);
    note_put(note, &options->false_positive_rate, sizeof(double));
    note_put(note, &options->slots_per_key, sizeof(double));
}

static void take_filter(struct work_file *file, xorpack_build_options *options) {
    options->key_type = (xorpack_key_type)work_file_take_word(file);
    options->seed = work_file_take_word(file);
    options->layout = work_file_take_text(file);
    options->bits = (uint32_t)work_file_take_word(file);
    options->max_attempts = (uint32_t)work_file_take_word(file);
    work_file_take(file, &options->false_positive_rate, sizeof(double));
    work_file_take(file, &options->slots_per_key, sizeof(double));
}

/* These do not change the bundle, so they are no part of the plan's id. */
static void put_defaults(struct note *note, const struct plan *plan) {
    note_put_word(note, plan->options.threads);
    note_put_word(note, plan->options.memory);
    put_path(note, plan->options.temporary_directory);
    put_path(note, plan->options.save_hashes);
    put_path(note, plan->report);
}

static void take_defaults(struct work_file *file, struct plan *plan) {
    plan->options.threads = (uint32_t)work_file_take_word(file);
    plan->options.memory = work_file_take_word(file);
    plan->options.temporary_directory = work_file_take_text(file);
    plan->options.save_hashes = work_file_take_text(file);
    plan->report = work_file_take_text(file);
}

static void put_strings(struct note *note, const struct strings *strings) {
    for (size_t i = 0; i < strings->count; i++) note_put_text(note, strings->items[i]);
    note_put_text(note, NULL);
}

static xorpack_status take_strings(struct plan *plan, struct strings *strings,
                                   xorpack_error *error) {
    for (const char *text; (text = work_file_take_text(&plan->file));)
        TRY(feeds_append(plan->feeds, strings, text, error));
    return XORPACK_OK;
}

static xorpack_status open_share(struct feed *feed, unsigned task, unsigned tasks,
                                 xorpack_error *error) {
    struct input_options options;
    TRY(feed_options(feed, &options, error));
    source_free(feed->source);
    return source_of_share(&feed->source, feed->paths.items, feed->paths.count, &options, task,
                           tasks, error);
}

static xorpack_status put_feed(struct note *note, struct feeds *feeds, struct feed *feed,
                               xorpack_error *error) {
    if (feed->command)
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            "[%s %s] is a command, whose output tasks cannot share; save it to a file first",
            list_names[feed->list], show(feed->name).text);
    for (const char **path = feed->paths.items; path < feed->paths.items + feed->paths.count;
         path++)
        TRY(feeds_copy(feeds, absolute(*path).text, path, error));
    TRY(open_share(feed, 0, 1, error));
    note_put_word(note, feed->list);
    note_put_text(note, feed->name);
    note_put_word(note, feed->from_set_file);
    note_put_word(note, feed->allow_empty);
    note_put_word(note, source_fingerprint(feed->source));
    put_strings(note, &feed->paths);
    put_strings(note, &feed->settings);
    return XORPACK_OK;
}

static xorpack_status take_feed(struct plan *plan, uint64_t *fingerprint, xorpack_error *error) {
    struct work_file *file = &plan->file;
    struct feed *feed;
    uint64_t list = work_file_take_word(file);
    const char *name = work_file_take_text(file);
    if (list >= LISTS || !name) return work_file_fault(file, "is damaged", error);
    TRY(feeds_add(plan->feeds, (enum list)list, name, &feed, error));
    feed->from_set_file = work_file_take_word(file);
    feed->allow_empty = work_file_take_word(file);
    *fingerprint = work_file_take_word(file);
    TRY(take_strings(plan, &feed->paths, error));
    return take_strings(plan, &feed->settings, error);
}

static xorpack_status refuse_other_plan(const struct plan *plan, const char *path,
                                        xorpack_error *error) {
    struct work_file old;
    xorpack_status status = work_file_open(&old, path, PLAN_OWNER, PLAN_REMEDY, error);
    bool other = old.fd >= 0 && (status || work_file_take_word(&old) != plan->id);
    work_file_close(&old);
    if (status && status != XORPACK_ERROR_DAMAGED) return status;
    if (!other || plan->options.force) return XORPACK_OK;
    return error_set(
        error, XORPACK_ERROR_ARGUMENT,
        "%s holds another plan, or the inputs changed since it; use an empty directory, "
        "or start over with " SETTING("force"),
        show(plan->work).text);
}

static xorpack_status describe(struct plan *plan, struct note *note, xorpack_error *error) {
    note_put_word(note, 0); /* the place of the id */
    note_put_word(note, plan->tasks);
    put_filter(note, &plan->options);
    note_put_word(note, plan->feeds->count);
    for (size_t i = 0; i < plan->feeds->count; i++)
        TRY(put_feed(note, plan->feeds, plan->feeds->items[i], error));
    if (note->out_of_memory) return error_no_memory(error);
    plan->id = checksum(note->bytes.bytes, note->bytes.size);
    memcpy(note->bytes.bytes, &plan->id, sizeof plan->id);
    put_defaults(note, plan);
    return XORPACK_OK;
}

xorpack_status plan_write(struct plan *plan, xorpack_error *error) {
    const struct path path = path_format("%s/plan", plan->work);
    const mode_t mode = mode_for_seed(&(struct key_rule){.seed = plan->options.seed});
    struct note note = {0};
    struct staged_file file = {0};
    xorpack_status status = describe(plan, &note, error);
    if (!status) status = directory_create(plan->work, error);
    if (!status) status = feeds_guard(plan->feeds, path.text, error);
    if (!status) status = refuse_other_plan(plan, path.text, error);
    if (!status) status = staged_open(&file, path.text, mode, error);
    if (!status) status = work_file_seal(&file, PLAN_OWNER, &note, error);
    staged_close(&file);
    buffer_free(&note.bytes);
    return status;
}

xorpack_status plan_read(struct plan *plan, xorpack_error *error) {
    struct work_file *file = &plan->file;
    TRY(work_file_open(file, path_format("%s/plan", plan->work).text, PLAN_OWNER, PLAN_REMEDY,
                       error));
    plan->id = work_file_take_word(file);
    plan->tasks = (unsigned)work_file_take_word(file);
    take_filter(file, &plan->options);
    uint64_t feeds = work_file_take_word(file);
    plan->fingerprints = calloc(feeds + 1, sizeof *plan->fingerprints);
    if (!plan->fingerprints) return error_no_memory(error);
    for (uint64_t i = 0; i < feeds; i++) TRY(take_feed(plan, &plan->fingerprints[i], error));
    take_defaults(file, plan);
    return work_file_check_taken(file, error);
}

void plan_free(struct plan *plan) {
    work_file_close(&plan->file);
    free(plan->fingerprints);
}

xorpack_status plan_open_feeds(const struct plan *plan, enum list list, unsigned task,
                               unsigned tasks, xorpack_error *error) {
    for (size_t i = 0; i < plan->feeds->count; i++) {
        struct feed *feed = plan->feeds->items[i];
        if (feed->list != list) continue;
        TRY(open_share(feed, task, tasks, error));
        if (source_fingerprint(feed->source) != plan->fingerprints[i])
            return error_set(error, XORPACK_ERROR_ARGUMENT,
                             "%s changed since the plan; plan again with " SETTING(
                                 "force") ", and then run every step",
                             show(feed->name).text);
    }
    return XORPACK_OK;
}

/* With four partitions to a task, few are read by two tasks. */
unsigned plan_partition_bits(const struct plan *plan) {
    return (unsigned)min_u64(max_u64(log2_up(plan->tasks) + 2, PARTITION_BITS), MAX_PARTITION_BITS);
}

struct task_file plan_task_file(const struct plan *plan, enum step step, unsigned task) {
    const char *name = step == STEP_PARTITION ? "partition" : "shard";
    struct task_file file = {.path = path_format("%s/%s-%04u", plan->work, name, task),
                             .owner = plan->id ^ scramble(2 * task + step + 1)};
    snprintf(file.remedy, sizeof file.remedy, "rerun 'xorpack %s " SETTING_IS("task", "%u") "'",
             name, task);
    return file;
}
