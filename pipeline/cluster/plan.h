/* The plan of a build in tasks: its options, its input files, and which task reads what. */
#pragma once

#include "merge/sealed.h"
#include "pipeline/job.h"

enum { MAX_TASKS = 4096 };

struct plan {
    const char *work;
    unsigned tasks, bucket_bits;
    uint64_t id;
    struct sealed file; /* the job's strings point into it */
};

struct roots {
    const char *const *paths;
    size_t count;
};

/* `roots` are the inputs as the user named them. Writing the same plan again changes nothing. */
void plan_write(const struct job *job, const struct roots roots[LISTS], const char *work,
                unsigned tasks);

/* Fills the job, but for what the user has set already, and gives it the files of one task, or of
 * all if `task` is EVERY_TASK. Refuses if those changed since the plan. */
enum { EVERY_TASK = MAX_TASKS };
void plan_read(struct plan *plan, struct job *job, const char *work, unsigned task);
void plan_free(struct plan *plan);

/* Shares the files out by size, cutting those that can be cut between records. */
void split_files(const struct keys *keys, const struct key_rule *rule, unsigned tasks,
                 void (*take)(void *context, const struct input_file *share, unsigned task),
                 void *context);
