/* The plan of a build in tasks: its options and its feeds, as they were when it was made. */
#pragma once

#include "merge/work_file.h"
#include "pipeline/build/feeds.h"

enum { MAX_TASKS = 4096 };

struct plan {
    const char *work; /* the directory */
    unsigned tasks;
    uint64_t id; /* of all that decides the bundle */
    xorpack_build_options options;
    const char *report;
    struct feeds *feeds;
    uint64_t *fingerprints; /* for each feed */
    struct work_file file;  /* the strings above point into it */
};

/* Takes `work`, `tasks`, `options`, `report` and `feeds`, whose paths it makes absolute. Writing
 * the same plan again changes nothing. */
xorpack_status plan_write(struct plan *plan, xorpack_error *error);

/* Takes `work` and an empty `feeds`, and fills in the rest. Free it whatever the status. */
xorpack_status plan_read(struct plan *plan, xorpack_error *error);
void plan_free(struct plan *plan);

/* Opens one task's share of the feeds of a list, or all of them if `tasks` is 1. Refuses files that
 * changed since the plan. */
xorpack_status plan_open_feeds(const struct plan *plan, enum list list, unsigned task,
                               unsigned tasks, xorpack_error *error);

unsigned plan_partition_bits(const struct plan *plan);

/* The file that a task leaves, and how to make it again. */
enum step { STEP_PARTITION, STEP_SHARD };
struct task_file {
    struct path path;
    char remedy[64];
    uint64_t owner;
};
struct task_file plan_task_file(const struct plan *plan, enum step step, unsigned task);
