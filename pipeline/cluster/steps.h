/* The steps of a build, a task at a time, through one file for each task and step. A step that
 * finds its file whole does nothing, and returns false. */
#pragma once

#include "pipeline/cluster/plan.h"

bool step_partition(const struct plan *plan, struct job *job, unsigned task);
bool step_shard(const struct plan *plan, struct job *job, unsigned task);
void step_merge(const struct plan *plan, struct job *job);

enum step { STEP_PARTITION, STEP_SHARD };

/* One task's file, and how to make it again. */
struct task_file {
    char *path, *remedy;
    uint64_t owner;
};

struct task_file task_file_of(const struct plan *plan, enum step step, unsigned task);
void task_file_free(struct task_file *file);

/* Opens it, or stops with the task to rerun. */
void task_file_open(const struct task_file *file, struct sealed *sealed);

/* Gives the job its stores, made of every partition task's file. */
void partitions_load(const struct plan *plan, struct job *job);
