/* The first step of a cluster: each task hashes its share of the input into a file of runs.
 *
 * The excluded keys are not shared out. Every step reads all of them itself, since members are
 * compared with them in full. */
#pragma once

#include "pipeline/cluster/plan.h"

/* Sets *worked to false, and does nothing, if the task's file is whole already. */
xorpack_status partition_task(const struct plan *plan, xorpack_builder *builder, unsigned task,
                              bool *worked, xorpack_error *error);

/* Gives the builder its lists, from the files of all the tasks. */
xorpack_status partitions_load(const struct plan *plan, xorpack_builder *builder,
                               xorpack_error *error);
