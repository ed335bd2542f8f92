/* Options as tables, from which both the parser and --help work. */
#pragma once

#include "pipeline/cli/fatal.h"

struct words {
    const char **items;
    size_t count;
};

struct flag {
    const char *name;
    char letter;       /* 0 for none */
    const char *value; /* its name in --help; NULL for a switch */
    const char *help;  /* NULL leaves it out of --help */
    void (*set)(void *field, const char *name, const char *text);
    size_t offset; /* of the field, in the group's target */
};

struct flag_group {
    const char *title;
    const struct flag *flags; /* ends with a zeroed one */
    void *target;
};

struct command {
    const char *name, *summary;
    const char *usage;   /* its forms after "xorpack ", one to a line */
    const char *details; /* what --help prints last: notes and examples */
    int (*run)(const struct command *command, int argc, char **argv); /* argv[0] is its name */
};

/* Sets the targets and returns the other words. `groups` ends with a zeroed one. Handles --help.
 * Lists of words last as long as the process. */
struct words flags_parse(const struct command *command, const struct flag_group *groups, int argc,
                         char **argv);

bool flag_was_given(const struct flag *flag);

PRINTF_LIKE(2) _Noreturn void usage_error(const struct command *command, const char *format, ...);

/* Setters, by the type of their field. Numbers may be written as 1e9 or 0x10, sizes as 512M or
 * 2GiB. */
void set_switch(void *boolean, const char *name, const char *text);
void set_text(void *string, const char *name, const char *text);
void add_word(void *words, const char *name, const char *text);
void set_u64(void *u64, const char *name, const char *text);
void set_size(void *u64, const char *name, const char *text);

bool read_integer(const char *text, uint64_t *value);
uint64_t parse_integer(const char *name, const char *text, uint64_t least, uint64_t most);
double parse_real(const char *name, const char *text, double least, double most);

/* The number of the choice that was named, from `first` up. */
unsigned parse_choice(const char *name, const char *text, const char *const *choices,
                      unsigned first, unsigned count);
