#pragma once

#include "pipeline/cli/options.h"

extern const struct command build_command, query_command, verify_command, inspect_command,
    unpack_command, snapshot_command, patch_command, diff_command, plan_command, partition_command,
    shard_command, merge_command, keypair_command, publish_command, rollback_command, sync_command,
    status_command;
