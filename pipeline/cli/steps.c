/* partition, shard and merge. */
#include "pipeline/cli/commands.h"
#include "pipeline/cli/driver.h"
#include "pipeline/cluster/partition.h"
#include "pipeline/cluster/shards.h"

#include <stdio.h>

struct step_options {
    const char *work, *task;
};

static const struct flag work_flags[] = {
    {"work", 0, "DIR", "the directory that holds the plan", set_text,
     offsetof(struct step_options, work)},
    {0},
};

static const struct flag task_flags[] = {
    {"task", 0, "I", "which task this is, from 0", set_text, offsetof(struct step_options, task)},
    {0},
};

static const char *either(const char *given, const char *planned) {
    return given ? given : planned;
}

/* The filter is the plan's, and the rest is too unless the command line says otherwise. */
static void follow_plan(struct driver *driver, struct plan *plan, const char *work, bool merges) {
    struct request *request = &driver->request;
    const xorpack_build_options given = request->options;
    xorpack_build_options *options = &request->options;
    xorpack_error error;
    *plan = (struct plan){.work = work, .feeds = &driver->feeds};
    must(plan_read(plan, &error), &error);
    *options = plan->options;
    options->force = given.force;
    options->allow_empty = true;
    if (given.threads) options->threads = given.threads;
    if (given.memory) options->memory = given.memory;
    options->temporary_directory =
        either(given.temporary_directory, either(options->temporary_directory, work));
    options->save_hashes = merges ? either(given.save_hashes, options->save_hashes) : NULL;
    request->report = merges ? either(request->report, plan->report) : NULL;
}

static int run_task(const struct command *command, int argc, char **argv) {
    struct step_options step = {0};
    struct driver driver = {0};
    const struct flag_group groups[] = {{"Options", work_flags, &step},
                                        {NULL, task_flags, &step},
                                        MACHINE_GROUPS(driver.request),
                                        {0}};
    if (flags_parse(command, groups, argc, argv).count || !step.work || !step.task)
        usage_error(command, "%s needs --work and --task, and takes its inputs from the plan",
                    command->name);

    struct plan plan;
    unsigned task = (unsigned)parse_integer("task", step.task, 0, MAX_TASKS - 1);
    follow_plan(&driver, &plan, step.work, false);
    if (task >= plan.tasks)
        fatal(EXIT_REFUSED, "--task %u is not in the plan, whose tasks are 0 to %u", task,
              plan.tasks - 1);

    bool worked, partitions = command == &partition_command;
    xorpack_error error;
    driver_begin(&driver, WROTE_BUNDLE, NULL);
    driver_check(
        &driver,
        (partitions ? partition_task : shard_task)(&plan, driver.builder, task, &worked, &error),
        &error);
    bool failures = driver.builder->results.failures.size;
    driver_free(&driver);
    plan_free(&plan);
    if (!driver.request.quiet)
        fprintf(stderr, "%s task %u %s\n", command->name, task,
                !worked    ? "was already done"
                : failures ? "has failed shards, which merge will report"
                           : "is done");
    return EXIT_DONE;
}

static int run_merge(const struct command *command, int argc, char **argv) {
    struct step_options step = {0};
    struct driver driver = {0};
    struct request *request = &driver.request;
    const struct flag_group groups[] = {{"Options", work_flags, &step},
                                        {"Output", output_flags, request},
                                        RESULT_GROUPS(*request),
                                        MACHINE_GROUPS(*request),
                                        {0}};
    if (flags_parse(command, groups, argc, argv).count || !step.work || !request->output)
        usage_error(command, "merge needs --work and -o, and takes its inputs from the plan");

    struct plan plan;
    xorpack_error error;
    follow_plan(&driver, &plan, step.work, true);
    /* The inputs are listed once more: to see that none has changed, and that none is the output.
     */
    for (enum list list = 0; list < LISTS; list++)
        must(plan_open_feeds(&plan, list, 0, 1, &error), &error);
    driver_begin(&driver, WROTE_BUNDLE, request->output);
    feeds_close(&driver.feeds);
    driver_check(&driver, merge_tasks(&plan, driver.builder, &error), &error);
    driver_report(&driver);
    driver_free(&driver);
    plan_free(&plan);
    return EXIT_DONE;
}

const struct command partition_command = {
    "partition",
    "Hash one task's share of a plan's input.",
    "partition --work DIR --task I [OPTION]...",
    "Safe to kill and to run again, even beside itself.\n\n"
    "Example:\n"
    "  seq 0 15 | parallel xorpack partition --work work --task {}\n",
    run_task,
};

const struct command shard_command = {
    "shard",
    "Build one task's range of shards, once every partition task is done.",
    "shard --work DIR --task I [OPTION]...",
    "Safe to kill and to run again, even beside itself.\n\n"
    "Example:\n"
    "  seq 0 15 | parallel xorpack shard --work work --task {}\n",
    run_task,
};

const struct command merge_command = {
    "merge",
    "Join the shard tasks' parts into a bundle.",
    "merge --work DIR -o BUNDLE [OPTION]...",
    "The bundle has the same bytes that 'xorpack build' gives.\n\n"
    "Example:\n"
    "  xorpack merge --work work -o keys.xpkz\n",
    run_merge,
};
