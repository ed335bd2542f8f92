#include "pipeline/cli/options.h"

#include "formats/io/files.h"
#include "formats/io/machine.h"
#include "formats/keys/rule.h"
#include "shard/table.h"

#include <stdio.h>
#include <strings.h>

#define REQUEST(field) offsetof(struct request, field)
#define OPTION(field) REQUEST(options.field)
#define LIST_PREFIX "list-"

static void set_bits(void *bits, const char *name, const char *text) {
    *(uint32_t *)bits = strcasecmp(text, "auto") ? (uint32_t)parse_integer(name, text, 1, MAX_BITS)
                                                 : XORPACK_BITS_AUTO;
}

static void set_rate(void *rate, const char *name, const char *text) {
    *(double *)rate = parse_real(name, text, 1e-99, 0.5);
}

static void set_layout(void *layout, const char *name, const char *text) {
    *(const char **)layout = layout_names[parse_choice(name, text, layout_names, 0, LAYOUTS)];
}

static void set_slots(void *slots, const char *name, const char *text) {
    *(double *)slots = parse_real(name, text, 1, 4);
}

static void set_attempts(void *attempts, const char *name, const char *text) {
    *(uint32_t *)attempts = (uint32_t)parse_integer(name, text, 1, MAX_ATTEMPTS);
}

const struct flag filter_flags[] = {
    {"bits", 0, "N|auto", "fingerprint bits: the rate is 2^-N (8; 16 for domain, ip)", set_bits,
     OPTION(bits)},
    {"fpr", 0, "P", "the fewest bits that meet this false-positive rate", set_rate,
     OPTION(false_positive_rate)},
    {"layout", 0, "xor|fuse|ribbon", "ribbon is the smallest, xor builds fastest (xor)", set_layout,
     OPTION(layout)},
    {"slots-per-key", 0, "X", "size of an xor or fuse table, 1 to 4 (what it needs)", set_slots,
     OPTION(slots_per_key)},
    {"max-attempts", 0, "N", "seeds to try for each shard, up to 100 (40)", set_attempts,
     OPTION(max_attempts)},
    {0},
};

static void set_key_type(void *type, const char *name, const char *text) {
    *(xorpack_key_type *)type =
        parse_choice(name, text, key_type_names, XORPACK_KEYS_TEXT, KEY_TYPES);
}

/* A seed may be a secret, so it is not repeated in the message. */
static void set_seed(void *context, const char *name, const char *text) {
    struct request *request = context;
    request->has_seed = true;
    if (!read_integer(text, &request->options.seed))
        fatal(EXIT_REFUSED,
              SETTING("%s") " takes a whole number below 2^64, in decimal or after 0x", name);
}

static void set_seed_file(void *request, const char *name, const char *path) {
    char text[64] = "";
    size_t size = sizeof text - 1;
    xorpack_error error;
    must(file_read_start(path, text, &size, &error), &error);
    struct text seed = text_trim((struct text){text, size});
    text[seed.bytes - text + (ptrdiff_t)seed.length] = 0;
    set_seed(request, name, seed.bytes);
}

const struct flag rule_flags[] = {
    {"keys", 0, "RULE", "text, nocase, exact, hex, uuid, int, domain, ip or serial (text)",
     set_key_type, OPTION(key_type)},
    {"seed", 0, "N", "hash seed; keep it secret if keys may be hostile (0)", set_seed, 0},
    {"seed-file", 0, "FILE", "the same from a file, where other users cannot see it", set_seed_file,
     0},
    {0},
};

static void set_once(void *string, const char *name, const char *text) {
    if (*(const char **)string)
        fatal(EXIT_REFUSED,
              "--%s is given twice; to read several sources in different ways, describe them in "
              "one --set FILE",
              name);
    set_text(string, name, text ? text : "yes");
}

const struct flag set_flags[] = {
    {"set", 0, "FILE", "sources, each with its own options, and the filter's", set_once,
     REQUEST(set_file)},
    {0},
};

const struct flag *input_flags(void) {
    static struct flag flags[INPUT_SETTINGS + 1];
    for (size_t i = 0; i < INPUT_SETTINGS; i++) {
        const struct input_setting *setting = &input_settings[i];
        flags[i] = (struct flag){
            setting->name, 0,        setting->value_name,
            setting->help, set_once, REQUEST(input.values) + i * sizeof(const char *)};
    }
    return flags;
}

const struct flag *list_input_flags(void) {
    static struct flag flags[INPUT_SETTINGS + 1];
    static char names[INPUT_SETTINGS][32];
    for (size_t i = 0; i < INPUT_SETTINGS; i++) {
        const struct input_setting *setting = &input_settings[i];
        const char *help = !strcmp(setting->name, "format")
                               ? "--format for those lists, which inherit nothing"
                           : !strcmp(setting->name, "column")
                               ? "their --column; every input option has a --list- twin"
                               : NULL;
        snprintf(names[i], sizeof names[i], LIST_PREFIX "%s", setting->name);
        flags[i] = (struct flag){
            names[i], 0,        setting->value_name,
            help,     set_once, REQUEST(list_input.values) + i * sizeof(const char *)};
    }
    return flags;
}

const struct flag exclude_flags[] = {
    {"exclude", 0, "INPUT", "keys that must answer \"no\", even if they are members", add_word,
     REQUEST(exclude)},
    {0},
};

const struct flag list_flags[] = {
    {"universe", 0, "INPUT", "all keys that will be asked: answers are exact on them", add_word,
     REQUEST(universe)},
    {"allow-empty", 0, NULL, "accept such a list with no keys", set_switch, OPTION(allow_empty)},
    {0},
};

const struct flag old_and_new_flags[] = {
    {"old", 0, "INPUT", "the earlier set", add_word, REQUEST(old)},
    {"new", 0, "INPUT", "the later set", add_word, REQUEST(new)},
    {0},
};

static void set_threads(void *threads, const char *name, const char *text) {
    *(uint32_t *)threads = (uint32_t)parse_integer(name, text, 1, MAX_THREADS);
}

const struct flag thread_flags[] = {
    {"threads", 0, "N", "threads to use (all that machine or cgroup allows)", set_threads,
     OPTION(threads)},
    {0},
};

const struct flag memory_flags[] = {
    {"memory", 0, "SIZE", "memory cap (half of what machine or cgroup allows)", set_size,
     OPTION(memory)},
    {"tmp", 0, "DIR", "where hashes spill past the cap (beside the output)", set_text,
     OPTION(temporary_directory)},
    {0},
};

const struct flag quiet_flags[] = {
    {"quiet", 'q', NULL, "no progress and no summary", set_switch, REQUEST(quiet)},
    {0},
};

const struct flag output_flags[] = {
    {"output", 'o', "PATH", "where to write", set_text, REQUEST(output)},
    {0},
};

const struct flag report_flags[] = {
    {"report", 0, "FILE", "write JSON about the run, also on failure; - is stdout", set_text,
     REQUEST(report)},
    {0},
};

const struct flag hashes_flags[] = {
    {"save-hashes", 0, "FILE", "keep the keys' hashes, to patch against later", set_text,
     OPTION(save_hashes)},
    {0},
};

const struct flag force_flags[] = {
    {"force", 0, NULL, "replace a foreign file, or a set that seems cut short", set_switch,
     OPTION(force)},
    {0},
};

const struct flag json_flags[] = {
    {"json", 0, NULL, "print JSON", set_switch, 0},
    {0},
};
