/* A shell command whose output is read. */
#pragma once

#include "formats/io/error.h"

#include <sys/types.h>

struct running_command {
    pid_t pid; /* 0 unless it is running */
    int output;
};

/* Its stdin is empty, and its stderr is ours. `directory` may be NULL. */
xorpack_status command_start(struct running_command *command, const char *line,
                             const char *directory, const char *name, xorpack_error *error);

/* For a command whose output has ended. It is an error if any part of the command failed. */
xorpack_status command_wait(struct running_command *command, const char *name,
                            xorpack_error *error);

/* Ends it, if it is running. */
void command_stop(struct running_command *command);
