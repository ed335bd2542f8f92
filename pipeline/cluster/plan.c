#include "pipeline/cluster/plan.h"

#include "pipeline/guard.h"

#include <stdlib.h>
#include <unistd.h>

enum { PLAN_OWNER = 1 };

/* Words alone, so that no padding can make two equal plans differ. */
struct settings {
    uint64_t tasks, key_type, seed, layout, bits, slots_per_1000_keys, max_attempts;
    double wanted_rate;
};

struct list_settings {
    uint64_t given, format, delimiter, no_quotes, side_list, roots, files;
};

struct share {
    uint64_t task, begin, end, size, seconds, nanoseconds;
};

/* What does not change the bundle is kept apart from the plan's id. */
struct defaults {
    uint64_t threads, memory;
};

static void put_path(struct buffer *note, const char *path) {
    char *here = path && *path != '/' && strcmp(path, "-") != 0 ? must_have(getcwd(NULL, 0)) : NULL;
    char *absolute = here ? format("%s/%s", here, path) : NULL;
    note_put_text(note, here ? absolute : path);
    free(here);
    free(absolute);
}

static struct share share_of(const struct input_file *file, unsigned task) {
    const struct stat *status = &file->status;
    return (struct share){task,
                          file->begin,
                          file->end,
                          (uint64_t)status->st_size,
                          (uint64_t)status->st_mtim.tv_sec,
                          (uint64_t)status->st_mtim.tv_nsec};
}

static void put_share(void *note, const struct input_file *file, unsigned task) {
    struct share share = share_of(file, task);
    put_path(note, file->path);
    buffer_append(note, &share, sizeof share);
}

static void put_list(struct buffer *note, const struct job *job, const struct keys *keys,
                     struct roots roots, unsigned tasks) {
    const struct input_options *options = &keys->options;
    for (const struct input_file *file = keys->files.files;
         file < keys->files.files + keys->files.count; file++)
        if (!S_ISREG(file->status.st_mode) || input_is_stdin(file))
            fatal(EXIT_REFUSED,
                  "%s is not a regular file, so tasks cannot read it; save it to one first",
                  show(file->path).text);
    struct list_settings settings = {
        keys->given,        options->format,    (uint8_t)options->delimiter,
        options->no_quotes, options->side_list, roots.count,
        keys->files.count};
    buffer_append(note, &settings, sizeof settings);
    note_put_text(note, options->column);
    note_put_text(note, options->comment);
    for (size_t i = 0; i < roots.count; i++) put_path(note, roots.paths[i]);
    split_files(keys, &job->rule, tasks, put_share, note);
    note_put_text(note, NULL);
}

void plan_write(const struct job *job, const struct roots roots[LISTS], const char *work,
                unsigned tasks) {
    const struct recipe *recipe = &job->recipe;
    struct settings settings = {tasks,
                                job->rule.type,
                                job->rule.seed,
                                recipe->layout,
                                recipe->bits,
                                recipe->slots_per_1000_keys,
                                recipe->max_attempts,
                                job->wanted_rate};
    struct buffer note = {0};
    uint64_t id = 0;
    buffer_append(&note, &id, sizeof id);
    buffer_append(&note, &settings, sizeof settings);
    for (int list = 0; list < LISTS; list++)
        put_list(&note, job, &job->keys[list], roots[list], tasks);
    id = checksum(note.bytes, note.size);
    memcpy(note.bytes, &id, sizeof id);
    buffer_append(&note, &(struct defaults){job->machine.threads, job->machine.memory},
                  sizeof(struct defaults));
    put_path(&note, job->machine.tmp);
    put_path(&note, job->report.path);
    put_path(&note, job->save_hashes);

    char *path = format("%s/plan", work);
    struct sealed old;
    directory_make(work);
    for (int list = 0; list < LISTS; list++) guard_inputs(path, &job->keys[list].files);
    bool same = !sealed_open(&old, path, PLAN_OWNER) && load_le(sealed_take(&old, 8), 8) == id;
    if (!same && old.fd >= 0 && !job->force)
        fatal(EXIT_REFUSED,
              "%s holds another plan, or the inputs changed since it; use an empty directory, or "
              "start over with --force",
              show(work).text);
    sealed_close(&old);

    struct output output;
    output_open(&output, path, 0666);
    sealed_finish(&output, PLAN_OWNER, &note);
    output_commit(&output);
    buffer_free(&note);
    free(path);
}

static _Noreturn void refuse_changed(const char *path) {
    fatal(EXIT_REFUSED,
          "%s changed since the plan; run 'xorpack plan --force' and then every step again",
          show(path).text);
}

/* A part that arrived after the plan would otherwise be left out without a word. */
static void take_roots(struct sealed *file, const struct list_settings *settings, bool recount) {
    struct input_list now = {0};
    const char *root = NULL;
    for (uint64_t i = 0; i < settings->roots; i++) {
        root = sealed_take_text(file);
        if (recount) MUST(input_list_add(&now, root, &error));
    }
    if (recount && now.count != settings->files)
        refuse_changed(settings->roots > 1 ? "an input directory" : root);
    input_list_free(&now);
}

static void take_list(struct sealed *file, struct keys *keys, unsigned task) {
    struct list_settings settings;
    sealed_copy(file, &settings, sizeof settings);
    *keys = (struct keys){.given = settings.given,
                          .options = {.format = (enum format)settings.format,
                                      .delimiter = (char)settings.delimiter,
                                      .no_quotes = settings.no_quotes,
                                      .side_list = settings.side_list}};
    keys->options.column = sealed_take_text(file);
    keys->options.comment = sealed_take_text(file);
    take_roots(file, &settings, task == 0 || task == EVERY_TASK);

    for (const char *path; (path = sealed_take_text(file));) {
        struct share planned;
        sealed_copy(file, &planned, sizeof planned);
        if (task != EVERY_TASK && task != planned.task) continue;
        size_t number = keys->files.count;
        MUST(input_list_add(&keys->files, path, &error));
        if (keys->files.count != number + 1) refuse_changed(path);
        struct input_file *input = &keys->files.files[number];
        input->begin = planned.begin;
        input->end = planned.end;
        struct share now = share_of(input, (unsigned)planned.task);
        if (memcmp(&now, &planned, sizeof now) != 0) refuse_changed(path);
    }
}

static void take_default(struct sealed *file, const char **setting, bool wanted) {
    const char *planned = sealed_take_text(file);
    if (wanted && !*setting) *setting = planned;
}

void plan_read(struct plan *plan, struct job *job, const char *work, unsigned task) {
    struct settings settings;
    struct defaults defaults;
    char *path = format("%s/plan", work);
    *plan = (struct plan){.work = work};
    const char *fault = sealed_open(&plan->file, path, PLAN_OWNER);
    if (fault)
        fatal(EXIT_REFUSED, "%s %s; run 'xorpack plan INPUT... --work DIR --tasks N'",
              show(path).text, fault);
    free(path);

    sealed_copy(&plan->file, &plan->id, sizeof plan->id);
    sealed_copy(&plan->file, &settings, sizeof settings);
    plan->tasks = (unsigned)settings.tasks;
    /* With several buckets to a task, few are read by two. */
    plan->bucket_bits =
        (unsigned)min_u64(max_u64(log2_up(plan->tasks) + 2, BUCKET_BITS), MAX_BUCKET_BITS);
    if (task != EVERY_TASK && task >= plan->tasks)
        fatal(EXIT_REFUSED, "--task %u is not in the plan, whose tasks are 0 to %u", task,
              plan->tasks - 1);
    job->rule =
        (struct key_rule){.type = (xorpack_key_type)settings.key_type, .seed = settings.seed};
    job->recipe =
        (struct recipe){(enum layout)settings.layout, (unsigned)settings.bits, 0,
                        (unsigned)settings.slots_per_1000_keys, (unsigned)settings.max_attempts};
    job->wanted_rate = settings.wanted_rate;
    for (int list = 0; list < LISTS; list++) take_list(&plan->file, &job->keys[list], task);

    sealed_copy(&plan->file, &defaults, sizeof defaults);
    if (!job->machine.threads) job->machine.threads = (unsigned)defaults.threads;
    if (!job->machine.memory) job->machine.memory = defaults.memory;
    take_default(&plan->file, &job->machine.tmp, true);
    take_default(&plan->file, &job->report.path, task == EVERY_TASK);
    take_default(&plan->file, &job->save_hashes, task == EVERY_TASK);
    if (!job->machine.tmp) job->machine.tmp = work;
}

void plan_free(struct plan *plan) { sealed_close(&plan->file); }
