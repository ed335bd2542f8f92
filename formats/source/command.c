#include "formats/source/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* The command must not inherit an ignored SIGPIPE, or it would not end when we stop reading. */
static int spawn_with_default_signals(pid_t *pid, const char *line,
                                      const posix_spawn_file_actions_t *actions) {
    char *const words[] = {"bash", "-eo", "pipefail",   "-O", "inherit_errexit",
                           "-c",   "--",  (char *)line, NULL};
    posix_spawnattr_t attributes;
    sigset_t none, broken_pipe;
    sigemptyset(&none);
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int cause = posix_spawnp(pid, words[0], actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* Returns an errno. */
static int spawn(pid_t *pid, const char *line, const char *directory, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!cause)
        cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!cause && directory) cause = posix_spawn_file_actions_addchdir_np(&actions, directory);
    if (!cause) cause = spawn_with_default_signals(pid, line, &actions);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

xorpack_status command_start(struct running_command *command, const char *line,
                             const char *directory, const char *name, xorpack_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return error_from_errno(error, "run the command of", name);
    int cause = spawn(&command->pid, line, directory, ends[1]);
    close(ends[1]);
    command->output = ends[0];
    if (!cause) return XORPACK_OK;
    close(ends[0]);
    command->pid = 0;
    errno = cause;
    return error_from_errno(error, "run the command of", name);
}

xorpack_status command_wait(struct running_command *command, const char *name,
                            xorpack_error *error) {
    int result;
    pid_t pid = command->pid;
    command->pid = 0;
    close(command->output);
    if (TEMP_FAILURE_RETRY(waitpid(pid, &result, 0)) < 0)
        return error_from_errno(error, "wait for the command of", name);
    if (WIFEXITED(result) && !WEXITSTATUS(result)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s: its command failed with %s %d, so its keys may be incomplete",
                     show(name).text, WIFEXITED(result) ? "exit status" : "signal",
                     WIFEXITED(result) ? WEXITSTATUS(result) : WTERMSIG(result));
}

void command_stop(struct running_command *command) {
    if (!command->pid) return;
    kill(command->pid, SIGKILL);
    (void)command_wait(command, "", NULL);
}
