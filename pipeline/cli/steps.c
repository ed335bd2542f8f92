/* partition, shard and merge. */
#include "pipeline/cluster/steps.h"
#include "pipeline/cli/commands.h"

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

static int run_task(const struct command *command, int argc, char **argv) {
    struct step_options step = {0};
    struct build_options options = {0};
    struct job *job = &options.job;
    const struct flag_group groups[] = {
        {"Options", work_flags, &step}, {NULL, task_flags, &step}, MACHINE_GROUPS(options), {0}};
    if (flags_parse(command, groups, argc, argv).count || !step.work || !step.task)
        usage_error(command, "%s needs --work and --task, and takes its inputs from the plan",
                    command->name);

    struct plan plan;
    unsigned task = (unsigned)parse_integer("task", step.task, 0, MAX_TASKS - 1);
    plan_read(&plan, job, step.work, task);
    job_begin(job, NULL);
    bool worked = (command == &partition_command ? step_partition : step_shard)(&plan, job, task);
    if (!job->report.quiet)
        fprintf(stderr, "%s task %u %s\n", command->name, task,
                !worked                     ? "was already done"
                : job->report.failures.size ? "has failed shards, which merge will report"
                                            : "is done");
    job_free(job);
    plan_free(&plan);
    return EXIT_DONE;
}

static int run_merge(const struct command *command, int argc, char **argv) {
    struct step_options step = {0};
    struct build_options options = {0};
    const struct flag_group groups[] = {
        {"Options", work_flags, &step}, RESULT_GROUPS(options), MACHINE_GROUPS(options), {0}};
    if (flags_parse(command, groups, argc, argv).count || !step.work || !options.job.output)
        usage_error(command, "merge needs --work and -o, and takes its inputs from the plan");

    struct plan plan;
    plan_read(&plan, &options.job, step.work, EVERY_TASK);
    job_begin(&options.job, NULL);
    step_merge(&plan, &options.job);
    job_free(&options.job);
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
