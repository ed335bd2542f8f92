#include "pipeline/cluster/plan.h"
#include "formats/io/figures.h"
#include "pipeline/build/forecast.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/driver.h"
#include "pipeline/cli/print.h"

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

static void print_forecast_as_json(const struct forecast *forecast, uint64_t keys,
                                   const char *layout) {
    print_json(json_pack(
        "{sI si ss sI si sf sI sI sI sI sI sI}", "keys", (json_int_t)keys, "bits",
        (int)forecast->bits, "layout", layout, "shards", (json_int_t)forecast->shards, "probes",
        (int)forecast->probes, "false_positive_rate", forecast->rate, "bundle_bytes",
        (json_int_t)forecast->bundle, "edge_memory", (json_int_t)forecast->edge_memory,
        "build_memory", (json_int_t)forecast->build_memory, "least_memory",
        (json_int_t)forecast->least_memory, "temporary_disk", (json_int_t)forecast->temporary_disk,
        "bloom_bytes", (json_int_t)forecast->bloom));
}

static void print_forecast(const struct forecast *forecast, uint64_t keys, const char *layout,
                           uint64_t cap) {
    printf("keys            %s in %s shards, %s, %u bits\n", figure_count(keys).text,
           figure_count(forecast->shards).text, layout, forecast->bits);
    printf("false positives %s", figure_rate(forecast->rate).text);
    if (forecast->probes > 1) printf(", at %u probes a query", forecast->probes);
    putchar('\n');
    print_size("bundle", forecast->bundle, keys);
    print_size("edge memory", forecast->edge_memory, keys);
    print_size("a Bloom filter", forecast->bloom, keys);
    printf("build memory    %s, under a cap of %s; it needs a cap of %s\n",
           figure_bytes(forecast->build_memory).text, figure_bytes(cap).text,
           figure_bytes(forecast->least_memory).text);
    printf("temporary disk  %s\n", figure_bytes(forecast->temporary_disk).text);
}

static void predict(const xorpack_builder *builder, uint64_t keys, bool json) {
    const char *layout = layout_names[builder->options.recipe.layout];
    struct forecast forecast;
    xorpack_error error;
    must(forecast_build(builder, keys, &forecast, &error), &error);
    if (json) print_forecast_as_json(&forecast, keys, layout);
    else print_forecast(&forecast, keys, layout, builder->workspace.cap);
}

static void plan_tasks(struct driver *driver, const struct plan_options *options) {
    struct plan plan = {.work = options->work,
                        .tasks = (unsigned)parse_integer("tasks", options->tasks, 1, MAX_TASKS),
                        .options = driver->request.options,
                        .report = driver->request.report,
                        .feeds = &driver->feeds};
    xorpack_error error;
    must(plan_write(&plan, &error), &error);
    if (!driver->request.quiet)
        fprintf(stderr, "planned tasks 0 to %u in %s\n", plan.tasks - 1, show(plan.work).text);
}

static int run_plan(const struct command *command, int argc, char **argv) {
    struct plan_options plan = {0};
    struct driver driver = {0};
    struct request *request = &driver.request;
    bool json = false;
    const struct flag_group groups[] = {{"Options", plan_flags, &plan},
                                        {NULL, json_flags, &json},
                                        FILTER_GROUPS(*request),
                                        INPUT_GROUPS(*request),
                                        MACHINE_GROUPS(*request),
                                        {"Output of merge", report_flags, request},
                                        {NULL, hashes_flags, request},
                                        {NULL, force_flags, request},
                                        {0}};
    struct words inputs = flags_parse(command, groups, argc, argv);
    bool has_keys = inputs.count || request->set_file;
    if (plan.count ? inputs.count || plan.work || plan.tasks
                   : !has_keys || !plan.work || !plan.tasks)
        usage_error(command,
                    "plan needs either --count, or an INPUT or --set with --work and --tasks");
    sources_of_request(&driver.feeds, request, inputs);
    if (!plan.count) driver_open_feeds(&driver, LIST_MEMBERS);

    /* The builder checks the options now, rather than in each task. */
    xorpack_build_options options = request->options;
    xorpack_error error;
    options.save_hashes = NULL;
    if (!plan.count) options.temporary_directory = NULL; /* it is on the tasks' machines */
    must(builder_create(&driver.builder, NULL, &options, &error), &error);
    if (plan.count)
        predict(driver.builder, parse_integer("count", plan.count, 1, 1000000000000), json);
    else plan_tasks(&driver, &plan);
    driver_free(&driver);
    return EXIT_DONE;
}

const struct command plan_command = {
    "plan",
    "Predict a filter's sizes, or plan a build in tasks.",
    "plan --count N [--json] [OPTION]...\nplan INPUT... --work DIR --tasks N [OPTION]...\n"
    "plan --set FILE --work DIR --tasks N [OPTION]...",
    "After a plan, run partition for each task, then shard for each task, then merge.\n\n"
    "Examples:\n"
    "  xorpack plan --count 1e9 --fpr 1e-4 --layout fuse\n"
    "  xorpack plan export/ --column id --keys int --work work --tasks 16\n",
    run_plan,
};
