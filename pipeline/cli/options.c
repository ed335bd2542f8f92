#include "pipeline/cli/options.h"

#include <math.h>
#include <strings.h>

static void set_bits(void *bits, const char *name, const char *text) {
    *(unsigned *)bits = (unsigned)parse_integer(name, text, MIN_BITS, MAX_BITS);
}

static void set_rate(void *rate, const char *name, const char *text) {
    *(double *)rate = parse_real(name, text, 1e-99, 0.5);
}

static void set_layout(void *layout, const char *name, const char *text) {
    *(enum layout *)layout = parse_choice(name, text, layout_names, 0, LAYOUTS);
}

static void set_slots(void *per_1000, const char *name, const char *text) {
    *(unsigned *)per_1000 = (unsigned)lround(1000 * parse_real(name, text, 1, 4));
}

static void set_attempts(void *attempts, const char *name, const char *text) {
    *(unsigned *)attempts = (unsigned)parse_integer(name, text, 1, MAX_ATTEMPTS);
}

static void set_key_type(void *type, const char *name, const char *text) {
    *(xorpack_key_type *)type =
        parse_choice(name, text, key_type_names, XORPACK_KEYS_TEXT, KEY_TYPES);
}

static void set_format(void *format, const char *name, const char *text) {
    *(enum format *)format = parse_choice(name, text, format_names, FORMAT_LINES, NAMED_FORMATS);
}

static void set_column(void *column, const char *name, const char *text) {
    set_text(column, name, text);
    if (!text[strspn(text, "0123456789")]) parse_integer(name, text, 1, MAX_LINE);
}

static void set_delimiter(void *field, const char *name, const char *text) {
    if (!strcasecmp(text, "space")) text = " ";
    if (!strcasecmp(text, "tab") || !strcmp(text, "\\t")) text = "\t";
    if (strlen(text) != 1 || strchr("\"\r\n", *text))
        fatal(EXIT_REFUSED,
              "--%s takes one byte other than a quote or a line end, or 'space' or 'tab', not '%s'",
              name, show(text).text);
    *(char *)field = *text;
}

static void set_comment(void *comment, const char *name, const char *text) {
    set_text(comment, name, text);
    if (strchr(text, '\n') || strchr(" \t\r", *text))
        fatal(EXIT_REFUSED, "--%s cannot start with a space or hold a newline", name);
}

static void set_threads(void *threads, const char *name, const char *text) {
    *(unsigned *)threads = (unsigned)parse_integer(name, text, 1, MAX_THREADS);
}

static void set_memory(void *memory, const char *name, const char *text) {
    set_size(memory, name, text);
    if (*(uint64_t *)memory < MIN_MEMORY)
        fatal(EXIT_REFUSED, "--%s must be at least %dM, not '%s'", name, MIN_MEMORY >> 20,
              show(text).text);
}

#define FILTER(field) offsetof(struct filter_options, field)
const struct flag filter_flags[] = {
    {"bits", 0, "N", "fingerprint bits, 4 to 32: the rate is 2^-N (8)", set_bits,
     FILTER(recipe.bits)},
    {"fpr", 0, "P", "the fewest bits that meet this false-positive rate", set_rate, FILTER(rate)},
    {"layout", 0, "xor|fuse", "fuse is smaller, xor builds faster (xor)", set_layout,
     FILTER(recipe.layout)},
    {"slots-per-key", 0, "X", "table size, 1 to 4 (what the layout needs)", set_slots,
     FILTER(recipe.slots_per_1000_keys)},
    {"max-attempts", 0, "N", "seeds to try for each shard, up to 100 (40)", set_attempts,
     FILTER(recipe.max_attempts)},
    {0},
};

const struct flag rule_flags[] = {
    {"keys", 0, "RULE", "text, nocase, exact, hex, uuid or int (text)", set_key_type, FILTER(type)},
    {"seed", 0, "N", "hash seed; keep it secret if keys may be hostile (0)", set_text,
     FILTER(seed)},
    {0},
};

#define INPUT(field) offsetof(struct input_options, field)
const struct flag input_flags[] = {
    {"format", 0, "FORMAT", "lines, csv, tsv, jsonl or u64le (by extension)", set_format,
     INPUT(format)},
    {"column", 0, "NAME|N", "the keys' column or JSON field; N counts from 1", set_column,
     INPUT(column)},
    {"delimiter", 0, "C|space", "what separates cells (found out)", set_delimiter,
     INPUT(delimiter)},
    {"comment", 0, "PREFIX", "skip lines that start with this", set_comment, INPUT(comment)},
    {"no-quotes", 0, NULL, "quotes in a table are ordinary text", set_switch, INPUT(no_quotes)},
    {0},
};

#define LIST(field) offsetof(struct list_options, field)
const struct flag list_flags[] = {
    {"exclude", 0, "INPUT", "keys that must answer \"no\", even if they are members", add_word,
     LIST(exclude)},
    {"universe", 0, "INPUT", "all keys that will be asked: answers are exact on them", add_word,
     LIST(universe)},
    {0},
};

const struct flag list_format_flags[] = {
    {"list-column", 0, "NAME|N", "--column for those lists (they are plain lines)", set_column,
     LIST(column)},
    {"list-format", 0, "FORMAT", "--format for those lists (by extension)", set_format,
     LIST(format)},
    {0},
};

const struct flag thread_flags[] = {
    {"threads", 0, "N", "threads to use (all)", set_threads, offsetof(struct machine, threads)},
    {0},
};

const struct flag memory_flags[] = {
    {"memory", 0, "SIZE", "memory cap (half of what machine or cgroup allows)", set_memory,
     offsetof(struct machine, memory)},
    {"tmp", 0, "DIR", "where hashes spill past the cap (beside the output)", set_text,
     offsetof(struct machine, tmp)},
    {0},
};

#define JOB(field) offsetof(struct job, field)
const struct flag output_flags[] = {
    {"output", 'o', "FILE", "the file to write", set_text, JOB(output)},
    {0},
};

const struct flag result_flags[] = {
    {"report", 0, "FILE", "write JSON about the run, also on failure; - is stdout", set_text,
     JOB(report.path)},
    {"save-hashes", 0, "FILE", "keep the keys' hashes, to patch against later", set_text,
     JOB(save_hashes)},
    {"force", 0, NULL, "replace a foreign file, or a set with an empty one", set_switch,
     JOB(force)},
    {0},
};

const struct flag quiet_flags[] = {
    {"quiet", 'q', NULL, "no progress and no summary", set_switch, JOB(report.quiet)},
    {0},
};

struct input_options side_list_options(const struct list_options *lists,
                                       const struct input_options *members) {
    struct input_options options = lists->column ? *members : (struct input_options){0};
    options.format = lists->format;
    options.column = lists->column;
    options.side_list = true;
    return options;
}

void options_list_keys(struct build_options *options, struct words members) {
    const struct list_options *lists = &options->lists;
    struct keys *keys = options->job.keys;
    struct input_options side = side_list_options(lists, &options->input);
    keys_list(&keys[LIST_MEMBERS], members.items, members.count, options->input);
    keys_list(&keys[LIST_EXCLUDE], lists->exclude.items, lists->exclude.count, side);
    keys_list(&keys[LIST_UNIVERSE], lists->universe.items, lists->universe.count, side);
}

void options_settle_filter(struct build_options *options) {
    const struct filter_options *filter = &options->filter;
    struct job *job = &options->job;
    bool raw = options->input.format == FORMAT_U64LE;
    if (filter->rate > 0 && filter->recipe.bits)
        fatal(EXIT_REFUSED, "give --bits or --fpr, not both");
    if (raw && filter->type && filter->type != XORPACK_KEYS_INT)
        fatal(EXIT_REFUSED, "--format u64le implies --keys int, not --keys %s",
              key_type_names[filter->type]);

    struct key_rule implied = {.type = raw ? XORPACK_KEYS_INT : XORPACK_KEYS_TEXT};
    keys_imply_rule(&job->keys[LIST_MEMBERS], &implied);
    job->rule.type = filter->type ? filter->type : implied.type;
    job->rule.seed =
        filter->seed ? parse_integer("seed", filter->seed, 0, UINT64_MAX) : implied.seed;
    job->recipe = filter->recipe;
    job->wanted_rate = filter->rate;
    if (!job->recipe.bits) job->recipe.bits = filter->rate > 0 ? bits_for_rate(filter->rate, 0) : 8;
    if (!job->recipe.max_attempts) job->recipe.max_attempts = DEFAULT_ATTEMPTS;
}

const struct flag old_and_new_flags[] = {
    {"old", 0, "INPUT", "the earlier set", add_word, offsetof(struct old_and_new, old)},
    {"new", 0, "INPUT", "the later set", add_word, offsetof(struct old_and_new, new)},
    {0},
};

const struct flag json_flags[] = {
    {"json", 0, NULL, "print JSON", set_switch, 0},
    {0},
};
