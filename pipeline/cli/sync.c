#include "pipeline/cli/commands.h"
#include "pipeline/cli/print.h"
#include "pipeline/cli/release_options.h"
#include "pipeline/progress.h"
#include "pipeline/release/node.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEFAULT_THREADS = 4 }; /* the node is busy serving, and its disk sets the pace */

struct sync {
    struct node node;
    struct network network;
    struct words public_keys;
    struct mirror mirror;
    bool swapped;
};

static void set_duration(void *seconds, const char *name, const char *text) {
    static const char units[] = "smhd";
    static const double lengths[] = {1, 60, 3600, 86400};
    char *end;
    double value = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end) : NULL;
    if (unit) value *= lengths[unit - units], end++;
    if (!isdigit((uint8_t)*text) || *end || value < 1 || value > 1e12)
        fatal(EXIT_REFUSED, "--%s takes a time such as 90s, 30m, 36h or 2d, not '%s'", name,
              show(text).text);
    *(uint64_t *)seconds = (uint64_t)value;
}

static void set_retries(void *retries, const char *name, const char *text) {
    *(unsigned *)retries = (unsigned)parse_integer(name, text, 0, 1000);
}

static void set_timeout(void *seconds, const char *name, const char *text) {
    *(unsigned *)seconds = (unsigned)parse_integer(name, text, 1, 86400);
}

#define SYNC(field) offsetof(struct sync, field)
static const struct flag sync_flags[] = {
    {"into", 0, "DIR", "the node's directory", set_text, SYNC(node.directory)},
    {"public-key", 0, "FILE", "a key to trust; repeat it while keys change", add_word,
     SYNC(public_keys)},
    {"name", 0, "NAME", "refuse any other set, even the first time", set_name, SYNC(node.name)},
    {"max-age", 0, "TIME", "refuse a release signed longer ago, such as 36h", set_duration,
     SYNC(node.max_age)},
    {"retries", 0, "N", "further attempts while a file gets nowhere (4)", set_retries,
     SYNC(network.retries)},
    {"timeout", 0, "SECONDS", "give up an attempt that is stalled this long (30)", set_timeout,
     SYNC(network.timeout)},
    {"ca-file", 0, "FILE", "certificates to trust for https (the system's)", set_text,
     SYNC(network.ca_file)},
    {0},
};

static void print_result(void *context, const char *failure) {
    const struct sync *sync = context;
    const struct generation *live = sync->node.state.generations;
    json_t *result =
        json_pack("{ss sI sI}", "status", failure ? "failed" : "ok", "bytes",
                  (json_int_t)sync->mirror.received, "retries", (json_int_t)sync->mirror.retries);
    json_t *more = failure
                       ? json_pack("{ss}", "error", failure)
                       : json_pack("{sb ss sI sI sI ss}", "changed", sync->swapped, "name",
                                   sync->node.state.name, "generation", (json_int_t)live->number,
                                   "time", (json_int_t)live->time, "keys", (json_int_t)live->keys,
                                   "content_id", live->content.text);
    print_json(json_object_update_new(result, more) ? NULL : result);
    fflush(stdout);
}

static int run(const struct command *command, int argc, char **argv) {
    struct sync sync = {.network = {.retries = 4, .timeout = 30}};
    struct job job = {0};
    bool json = false;
    const struct flag_group groups[] = {{"Options", sync_flags, &sync},
                                        {NULL, thread_flags, &job.machine},
                                        {NULL, json_flags, &json},
                                        {NULL, quiet_flags, &job},
                                        {0}};
    struct words places = flags_parse(command, groups, argc, argv);
    if (places.count != 1 || !*places.items[0] || !sync.node.directory || !sync.public_keys.count)
        usage_error(command, "sync needs one DIR or URL, --into and --public-key");
    if (json) fatal_set_hook(print_result, &sync);
    unsigned most_threads = job.machine.threads ? job.machine.threads : DEFAULT_THREADS;
    machine_settle(&job.machine);
    sync.node.threads = (unsigned)min_u64(job.machine.threads, most_threads);

    crypto_start();
    keyring_read(&sync.node.ring, sync.public_keys.items, sync.public_keys.count);
    mirror_open(&sync.mirror, places.items[0], &sync.network);
    sync.swapped = node_sync(&sync.node, &sync.mirror);
    mirror_close(&sync.mirror);

    fatal_set_hook(NULL, NULL);
    if (json) print_result(&sync, NULL);
    char remark[64];
    snprintf(remark, sizeof remark, "%s fetched", figure_bytes(sync.mirror.received).text);
    if (!job.report.quiet)
        print_generation(sync.swapped ? "now serving" : "still serving", &sync.node.state, remark);
    return EXIT_DONE;
}

const struct command sync_command = {
    "sync",
    "Bring a node up to date with a release.",
    "sync DIR|URL --into DIR --public-key FILE [OPTION]...",
    "Leaves the live image at DIR/current.xpk, which it replaces by rename. After any failure the\n"
    "node serves what it had. Exits 2 for a release that cannot be trusted, and 4 if the network\n"
    "or the disk failed.\n\n"
    "Examples:\n"
    "  xorpack sync /mnt/releases/keys --into node --public-key release.pub\n"
    "  xorpack sync https://example.com/keys --into node --public-key release.pub --max-age 36h\n",
    run,
};
