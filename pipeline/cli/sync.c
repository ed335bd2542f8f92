#include "formats/io/figures.h"
#include "formats/io/machine.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/print.h"
#include "pipeline/cli/release_options.h"
#include "pipeline/release/node.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEFAULT_THREADS = 4 }; /* the node is busy serving, and its disk sets the pace */

enum { MAX_URL = 8192 };

struct sync_flags {
    struct sync_options options;
    struct network network;
    struct words public_keys;
    const char *url_file;
};

static void set_duration(void *seconds, const char *name, const char *text) {
    static const char units[] = "smhd";
    static const double lengths[] = {1, 60, 3600, 86400};
    char *end;
    double value = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end) : NULL;
    if (unit) {
        value *= lengths[unit - units];
        end++;
    }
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

#define SYNC(field) offsetof(struct sync_flags, field)
static const struct flag sync_flags[] = {
    {"into", 0, "DIR", "the node's directory", set_text, SYNC(options.directory)},
    {"url-file", 0, "FILE", "holds the URL, to keep its password or token out of ps", set_text,
     SYNC(url_file)},
    {"public-key", 0, "FILE", "a key to trust; repeat it while keys change", add_word,
     SYNC(public_keys)},
    {"name", 0, "NAME", "refuse any other set, even the first time", set_name,
     SYNC(options.acceptance.name)},
    {"max-age", 0, "TIME", "refuse a release signed longer ago, such as 36h", set_duration,
     SYNC(options.acceptance.max_age)},
    {"retries", 0, "N", "further attempts while a file gets nowhere (4)", set_retries,
     SYNC(network.retries)},
    {"timeout", 0, "SECONDS", "give up an attempt that is stalled this long (30)", set_timeout,
     SYNC(network.timeout)},
    {"ca-file", 0, "FILE", "the only authorities to trust for https (the system's)", set_text,
     SYNC(network.ca_file)},
    {0},
};

static void print_outcome(const struct mirror *mirror, const char *status, json_t *more) {
    json_t *outcome =
        json_pack("{ss sI sI}", "status", status, "bytes", (json_int_t)mirror->received, "retries",
                  (json_int_t)mirror->retries);
    print_json(json_object_update_new(outcome, more) ? NULL : outcome);
    fflush(stdout);
}

static void print_failure(void *mirror, const char *message) {
    print_outcome(mirror, "failed", json_pack("{ss}", "error", message));
}

static void print_success(const struct mirror *mirror, const struct sync_result *result) {
    const struct generation *live = result->state.generations;
    print_outcome(mirror, "ok",
                  json_pack("{sb ss sI sI sI ss}", "changed", result->swapped, "name",
                            result->state.name, "generation", (json_int_t)live->number, "time",
                            (json_int_t)live->time, "keys", (json_int_t)live->keys, "content_id",
                            live->content.text));
}

static const char *read_url(const char *path) {
    static char url[MAX_URL + 1];
    xorpack_error error;
    must(file_read_start(path, url, &(size_t){MAX_URL}, &error), &error);
    size_t length = strcspn(url, "\r\n");
    if (!length || length == MAX_URL)
        fatal(EXIT_REFUSED, "the first line of %s is not a URL", show(path).text);
    url[length] = 0;
    return url;
}

static int run(const struct command *command, int argc, char **argv) {
    struct sync_flags flags = {.options.notify = print_notice,
                               .network = {.retries = 4, .timeout = 30}};
    struct sync_options *options = &flags.options;
    struct request shared = {0};
    bool json = false, quiet = false;
    const struct flag_group groups[] = {{"Options", sync_flags, &flags},
                                        {NULL, thread_flags, &shared},
                                        {NULL, json_flags, &json},
                                        {NULL, silent_flags, &quiet},
                                        {0}};
    struct words places = flags_parse(command, groups, argc, argv);
    bool one_source = flags.url_file ? !places.count : places.count == 1 && *places.items[0];
    if (!one_source || !options->directory || !flags.public_keys.count)
        usage_error(command, "sync needs one DIR, URL or --url-file, --into and --public-key");
    struct mirror mirror = {0};
    if (json) fatal_set_hook(print_failure, &mirror);
    options->threads = shared.options.threads
                           ? shared.options.threads
                           : (unsigned)min_u64(machine_threads(), DEFAULT_THREADS);

    struct sync_result result;
    const char *source = flags.url_file ? read_url(flags.url_file) : places.items[0];
    xorpack_error error;
    must(crypto_start(&error), &error);
    must(keyring_read(&options->ring, flags.public_keys.items, flags.public_keys.count, &error),
         &error);
    must(mirror_open(&mirror, source, &flags.network, &error), &error);
    must(node_sync(options, &mirror, &result, &error), &error);
    mirror_close(&mirror);

    fatal_set_hook(NULL, NULL);
    if (json) print_success(&mirror, &result);
    char remark[64];
    snprintf(remark, sizeof remark, "%s fetched", figure_bytes(mirror.received).text);
    if (!quiet)
        print_generation(result.swapped ? "now serving" : "still serving", result.state.name,
                         result.state.generations, remark);
    return EXIT_DONE;
}

const struct command sync_command = {
    "sync",
    "Bring a node up to date with a release.",
    "sync DIR|URL --into DIR --public-key FILE [OPTION]...\n"
    "sync --url-file FILE --into DIR --public-key FILE [OPTION]...",
    "Leaves the live image at DIR/current.xpk, which it replaces by rename. After any failure the\n"
    "node serves what it had. Exits 2 for a release that cannot be trusted, and 4 if the network\n"
    "or the disk failed.\n\n"
    "Examples:\n"
    "  xorpack sync /mnt/releases/keys --into node --public-key release.pub\n"
    "  xorpack sync https://example.com/keys --into node --public-key release.pub --max-age 36h\n",
    run,
};
