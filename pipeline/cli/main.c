#include "pipeline/cli/commands.h"
#include "shard/bytes.h"

#include <stdio.h>

static const struct command *const commands[] = {
    &build_command, &query_command,  &verify_command,   &inspect_command, &unpack_command,
    &patch_command, &diff_command,   &snapshot_command, &plan_command,    &partition_command,
    &shard_command, &merge_command,  &keypair_command,  &publish_command, &rollback_command,
    &sync_command,  &status_command,
};

static void print_overview(FILE *out) {
    fputs("xorpack builds, ships and queries static filters.\n\nUsage: xorpack COMMAND "
          "[OPTION]...\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExample:\n"
          "  xorpack build keys.txt -o keys.xpkz\n"
          "  xorpack query keys.xpkz -k alice@example.com\n\n"
          "'xorpack COMMAND --help' tells more. Exit codes: 0 done, 1 nothing found, 2 refused,\n"
          "3 a shard could not be built, 4 the system failed.\n",
          out);
}

static int run(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_REFUSED;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("xorpack " XORPACK_VERSION);
        return EXIT_DONE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        if (argc == 2) {
            print_overview(stdout);
            return EXIT_DONE;
        }
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!strcmp(argv[1], commands[i]->name))
            return commands[i]->run(commands[i], argc - 1, argv + 1);
    fatal(EXIT_REFUSED, "'%s' is not a command; see 'xorpack --help'", show(argv[1]).text);
}

int main(int argc, char **argv) {
    fatal_install();
    command_exit(run(argc, argv));
}
