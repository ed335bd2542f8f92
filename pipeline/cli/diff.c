#include "pipeline/cli/commands.h"
#include "pipeline/sieve.h"

#include <inttypes.h>

static int run(const struct command *command, int argc, char **argv) {
    struct build_options options = {0};
    struct job *job = &options.job;
    struct old_and_new sets = {0};
    const struct flag_group groups[] = {{"Sets", old_and_new_flags, &sets},
                                        {NULL, rule_flags, &options.filter},
                                        {"Input", input_flags, &options.input},
                                        MACHINE_GROUPS(options),
                                        {0}};
    if (flags_parse(command, groups, argc, argv).count || !sets.old.count || !sets.new.count)
        usage_error(command, "diff needs --old and --new, and nothing else");

    struct keys new;
    options_list_keys(&options, sets.old);
    options_settle_filter(&options);
    keys_list(&new, sets.new.items, sets.new.count, options.input);
    job_begin(job, &new.files);
    job_partition(job);
    struct store *later = store_create(&job->machine, BUCKET_BITS);
    partition(&new, &job->rule, later);

    struct sieved gone =
        sieve_run((struct sieve){.from = job->lists[LIST_MEMBERS], .except = later});
    printf("{\"old\": %" PRIu64 ", \"new\": %" PRIu64 ", \"added\": %" PRIu64
           ", \"removed\": %" PRIu64 "}\n",
           gone.from.count, gone.except.count,
           gone.except.count - (gone.from.count - gone.kept.count), gone.kept.count);
    store_free(later);
    input_list_free(&new.files);
    job_free(job);
    return EXIT_DONE;
}

const struct command diff_command = {
    "diff",
    "Count the keys added and removed between two sets.",
    "diff --old INPUT --new INPUT [OPTION]...",
    "Prints JSON. If --old is saved hashes, their key rule and seed apply.\n\n"
    "Example:\n"
    "  xorpack diff --old live.hashes --new tonight.txt\n",
    run,
};
