#include "pipeline/cli/flags.h"

#include "shard/bytes.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_FLAGS = 96, FIRST_LONG = 256, MAX_WORD_LISTS = 16 };

void usage_error(const struct command *command, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fatal(EXIT_REFUSED, "%s; see 'xorpack %s --help'", message, command->name);
}

static _Noreturn void print_help(const struct command *command, const struct flag_group *groups) {
    printf("%s\n\n", command->summary);
    for (const char *form = command->usage; *form;
         form += strcspn(form, "\n"), form += *form == '\n')
        printf("%s xorpack %.*s\n", form == command->usage ? "Usage:" : "      ",
               (int)strcspn(form, "\n"), form);
    for (; groups->flags; groups++) {
        if (groups->title) printf("\n%s:\n", groups->title);
        for (const struct flag *flag = groups->flags; flag->name; flag++) {
            if (!flag->help) continue;
            int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
            width += printf("--%s %s", flag->name, flag->value ? flag->value : "");
            printf("%*s%s\n", width < 29 ? 30 - width : 1, "", flag->help);
        }
    }
    printf("\n%s", command->details);
    command_exit(EXIT_DONE);
}

static const struct flag *given_flags[MAX_FLAGS];

static const struct flag **place_among_given(const struct flag *flag) {
    const struct flag **place = given_flags;
    while (*place && *place != flag) place++;
    return place;
}

bool flag_was_given(const struct flag *flag) { return *place_among_given(flag); }

static void take_flag(const struct flag *flag, void *target) {
    *place_among_given(flag) = flag;
    flag->set((char *)target + flag->offset, flag->name, optarg);
}

struct words flags_parse(const struct command *command, const struct flag_group *groups, int argc,
                         char **argv) {
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_FLAGS] = ":h", *letter = letters + 2;
    int count = 1;
    for (const struct flag_group *group = groups; group->flags; group++)
        for (const struct flag *flag = group->flags; flag->name; flag++, count++) {
            options[count] =
                (struct option){flag->name, flag->value ? required_argument : no_argument, NULL,
                                flag->letter ? flag->letter : FIRST_LONG + count};
            if (flag->letter) *letter++ = flag->letter;
            if (flag->letter && flag->value) *letter++ = ':';
        }
    for (int found; (found = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (found == 'h') print_help(command, groups);
        if (found == ':') usage_error(command, "%s needs a value", show(argv[optind - 1]).text);
        if (found == '?' && optopt > 0 && optopt < FIRST_LONG)
            usage_error(command, "%s has no option -%s", command->name,
                        show_bytes(&(char){(char)optopt}, 1).text);
        if (found == '?')
            usage_error(command, "%s has no option %s", command->name, show(argv[optind - 1]).text);
        const struct option *option = options + 1;
        for (const struct flag_group *group = groups; group->flags; group++)
            for (const struct flag *flag = group->flags; flag->name; flag++)
                if (option++->val == found) take_flag(flag, group->target);
    }
    return (struct words){(const char **)argv + optind, (size_t)(argc - optind)};
}

void set_switch(void *boolean, const char *name, const char *text) {
    (void)name;
    (void)text;
    *(bool *)boolean = true;
}

void set_text(void *string, const char *name, const char *text) {
    if (!*text) fatal(EXIT_REFUSED, SETTING("%s") " is empty", name);
    *(const char **)string = text;
}

void add_word(void *field, const char *name, const char *text) {
    static const char **lists[MAX_WORD_LISTS]; /* owns them, so that no command has to */
    struct words *words = field;
    size_t slot = 0;
    (void)name;
    while (lists[slot] != words->items) slot++;
    lists[slot] = words->items =
        must_have(reallocarray(words->items, words->count + 1, sizeof *words->items));
    words->items[words->count++] = text;
}

bool read_integer(const char *text, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    if (*end == 'e' || *end == 'E' || *end == '.') {
        double real = strtod(text, &end);
        if (real >= 0 && real < 0x1p63 && real == floor(real)) *value = (uint64_t)real;
        else errno = ERANGE;
    }
    return isdigit((uint8_t)*text) && !*end && !errno;
}

uint64_t parse_integer(const char *name, const char *text, uint64_t least, uint64_t most) {
    uint64_t value;
    if (!read_integer(text, &value) || value < least || value > most)
        fatal(EXIT_REFUSED,
              SETTING("%s") " takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
              least, most, show(text).text);
    return value;
}

double parse_real(const char *name, const char *text, double least, double most) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        fatal(EXIT_REFUSED, SETTING("%s") " takes a number from %g to %g, not '%s'", name, least,
              most, show(text).text);
    return value;
}

void set_u64(void *u64, const char *name, const char *text) {
    *(uint64_t *)u64 = parse_integer(name, text, 0, UINT64_MAX);
}

void set_size(void *u64, const char *name, const char *text) {
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((uint8_t)*end)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    end += toupper((uint8_t)*end) == 'B';
    if (!isdigit((uint8_t)*text) || *end || size < 1 || size >= 0x1p62)
        fatal(EXIT_REFUSED, SETTING("%s") " takes a size such as 512M or 2G, not '%s'", name,
              show(text).text);
    *(uint64_t *)u64 = (uint64_t)size;
}

unsigned parse_choice(const char *name, const char *text, const char *const *choices,
                      unsigned first, unsigned count) {
    char listed[128] = "";
    for (unsigned i = first; i < count; i++) {
        if (!strcasecmp(text, choices[i])) return i;
        snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%s%s",
                 i == first      ? ""
                 : i + 1 < count ? ", "
                                 : " or ",
                 choices[i]);
    }
    fatal(EXIT_REFUSED, SETTING("%s") " takes %s, not '%s'", name, listed, show(text).text);
}
