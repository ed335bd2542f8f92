/* The last two steps of a cluster: each task builds its share of the base layer into a part, and
 * one process joins the parts and completes the bundle. */
#pragma once

#include "pipeline/cluster/plan.h"

/* Sets *worked to false, and does nothing, if the task's part is whole already. A shard that fails
 * is no failure of the task: the merge must still run, to report those of all the tasks. */
xorpack_status shard_task(const struct plan *plan, xorpack_builder *builder, unsigned task,
                          bool *worked, xorpack_error *error);

xorpack_status merge_tasks(const struct plan *plan, xorpack_builder *builder, xorpack_error *error);
