#include "pipeline/cluster/plan.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/print.h"
#include "pipeline/forecast.h"
#include "pipeline/progress.h"

struct plan_options {
    const char *count, *work, *tasks;
};

static const struct flag plan_flags[] = {
    {"count", 0, "N", "predict sizes for this many keys, up to 1e12", set_text,
     offsetof(struct plan_options, count)},
    {"work", 0, "DIR", "a directory that every task can reach", set_text,
     offsetof(struct plan_options, work)},
    {"tasks", 0, "N", "how many tasks each step has, up to 4096", set_text,
     offsetof(struct plan_options, tasks)},
    {0},
};

static void predict(struct job *job, uint64_t keys, bool json) {
    if (job->wanted_rate > 0) job->recipe.bits = bits_for_rate(job->wanted_rate, keys);
    machine_settle(&job->machine);
    struct forecast forecast = forecast_for(&job->recipe, keys, &job->machine);
    const char *layout = layout_names[job->recipe.layout];
    if (json) {
        print_json(json_pack(
            "{sI si ss sI sf sI sI sI sI sI}", "keys", (json_int_t)keys, "bits",
            (int)job->recipe.bits, "layout", layout, "shards", (json_int_t)forecast.shards,
            "false_positive_rate", forecast.rate, "bundle_bytes", (json_int_t)forecast.bundle,
            "edge_memory", (json_int_t)forecast.edge_memory, "build_memory",
            (json_int_t)forecast.build_memory, "temporary_disk",
            (json_int_t)forecast.temporary_disk, "bloom_bytes", (json_int_t)forecast.bloom));
        return;
    }
    printf("keys            %s in %s shards, %s, %u bits\n", figure_count(keys).text,
           figure_count(forecast.shards).text, layout, job->recipe.bits);
    printf("false positives %s\n", figure_rate(forecast.rate).text);
    print_size("bundle", forecast.bundle, keys);
    print_size("edge memory", forecast.edge_memory, keys);
    print_size("a Bloom filter", forecast.bloom, keys);
    printf("build memory    %s, under a cap of %s\n", figure_bytes(forecast.build_memory).text,
           figure_bytes(job->machine.memory).text);
    printf("temporary disk  %s\n", figure_bytes(forecast.temporary_disk).text);
}

static int run(const struct command *command, int argc, char **argv) {
    struct plan_options plan = {0};
    struct build_options options = {0};
    struct job *job = &options.job;
    bool json = false;
    const struct flag_group groups[] = {{"Options", plan_flags, &plan},
                                        {NULL, json_flags, &json},
                                        FILTER_GROUPS(options),
                                        INPUT_GROUPS(options),
                                        MACHINE_GROUPS(options),
                                        {"Output of merge", result_flags, job},
                                        {0}};
    struct words inputs = flags_parse(command, groups, argc, argv);
    if (plan.count ? inputs.count || plan.work || plan.tasks
                   : !inputs.count || !plan.work || !plan.tasks)
        usage_error(command, "plan needs either --count, or an INPUT with --work and --tasks");
    options_list_keys(&options, inputs);
    options_settle_filter(&options);
    if (plan.count) {
        predict(job, parse_integer("count", plan.count, 1, 1000000000000), json);
    } else {
        const struct list_options *lists = &options.lists;
        const struct roots roots[LISTS] = {{inputs.items, inputs.count},
                                           {lists->exclude.items, lists->exclude.count},
                                           {lists->universe.items, lists->universe.count}};
        unsigned tasks = (unsigned)parse_integer("tasks", plan.tasks, 1, MAX_TASKS);
        plan_write(job, roots, plan.work, tasks);
        if (!job->report.quiet)
            fprintf(stderr, "planned tasks 0 to %u in %s\n", tasks - 1, show(plan.work).text);
    }
    job_free(job);
    return EXIT_DONE;
}

const struct command plan_command = {
    "plan",
    "Predict a filter's sizes, or plan a build in tasks.",
    "plan --count N [--json] [OPTION]...\nplan INPUT... --work DIR --tasks N [OPTION]...",
    "After a plan, run partition for each task, then shard for each task, then merge.\n\n"
    "Examples:\n"
    "  xorpack plan --count 1e9 --fpr 1e-4 --layout fuse\n"
    "  xorpack plan export/ --column id --keys int --work work --tasks 16\n",
    run,
};
