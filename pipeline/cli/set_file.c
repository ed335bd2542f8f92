/* inih parses the lines. It gets them from next_line, which keeps each one whole, because inih cuts
 * a long line, takes " ;" in a command for a comment, and tells of no section that is empty. */
#include "pipeline/cli/set_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* Handed to inih after each section's header, so that it calls us there. */
#define SECTION_MARK "\x7f"

enum { MOST_SETTINGS = 64, LONGEST_FILE = 1 << 20 };

struct parser {
    const char *path;
    struct path directory;
    struct request *request;
    struct feeds *feeds;

    char *rest; /* of the file */
    const char *line;
    unsigned line_number;
    bool line_was_cut, section_begins;
    struct path place;

    bool in_set, had_set;
    struct feed *feed;
    unsigned section_line;
    const char *seen[MOST_SETTINGS]; /* the section's settings so far */
    size_t seen_count;
};

static const struct flag *filter_flag_named(const char *name) {
    const struct flag *const tables[] = {filter_flags, rule_flags};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct flag *flag = tables[i]; flag->name; flag++)
            if (!strcasecmp(flag->name, name)) return flag;
    return NULL;
}

static bool belongs_in_set_file(const char *name) {
    return input_setting_named(name) || filter_flag_named(name) || !strcmp(name, "allow-empty");
}

const struct setting_style set_file_style = {"", " = ", "", belongs_in_set_file};

static void move_to_line(struct parser *parser, unsigned number) {
    parser->place = path_format("%s:%u", show(parser->path).text, number);
    fatal_set_place(parser->place.text, &set_file_style);
}

static char *next_line(char *into, int size, void *context) {
    struct parser *parser = context;
    if (parser->section_begins) {
        parser->section_begins = false;
        return strncpy(into, SECTION_MARK "=", (size_t)size);
    }
    char *line = strsep(&parser->rest, "\n");
    if (!line) return NULL;
    struct text trimmed = text_trim(text_of(line));
    line += trimmed.bytes - line;
    line[trimmed.length] = 0;
    parser->line = line;
    parser->section_begins = *line == '[';
    parser->line_was_cut = snprintf(into, (size_t)size - 2, "%s", line) >= size - 2;
    move_to_line(parser, ++parser->line_number);
    bool is_setting = strpbrk(line, "=:") && !parser->section_begins;
    bool is_header = parser->section_begins && strchr(into, ']');
    if (*line && !strchr(";#", *line) && !is_setting && !is_header)
        fatal(EXIT_REFUSED, "'%s' is neither a [section] nor NAME = VALUE", show(line).text);
    return into;
}

static const char *copy(const struct parser *parser, const char *text) {
    xorpack_error error;
    must(feeds_copy(parser->feeds, text, &text, &error), &error);
    return text;
}

static struct path beside_set_file(const struct parser *parser, const char *path) {
    if (*path == '/' || !strcmp(path, "-") || !strchr(parser->path, '/'))
        return path_format("%s", path);
    return path_format("%s/%s", parser->directory.text, path);
}

static void end_section(struct parser *parser) {
    const struct feed *feed = parser->feed;
    if (!feed || !feed->paths.count != !feed->command) return;
    move_to_line(parser, parser->section_line);
    fatal(EXIT_REFUSED, "[%s %s] needs either a path or a command", list_names[feed->list],
          show(feed->name).text);
}

static void begin_source(struct parser *parser, enum list list, const char *name) {
    xorpack_error error;
    for (size_t i = 0; i < parser->feeds->count; i++)
        if (parser->feeds->items[i]->list == list && !strcmp(parser->feeds->items[i]->name, name))
            fatal(EXIT_REFUSED, "[%s %s] stands twice; give each source a name of its own",
                  list_names[list], show(name).text);
    must(feeds_add(parser->feeds, list, name, &parser->feed, &error), &error);
    parser->feed->from_set_file = true;
}

static void begin_section(struct parser *parser, const char *header) {
    end_section(parser);
    parser->feed = NULL;
    parser->seen_count = 0;
    parser->section_line = parser->line_number;
    struct text whole = text_trim(text_of(header));
    size_t kind_length = min_u64(strcspn(whole.bytes, " \t"), whole.length);
    struct text name =
        text_trim((struct text){whole.bytes + kind_length, whole.length - kind_length});
    struct path kind = path_format("%.*s", (int)kind_length, whole.bytes);

    parser->in_set = !strcasecmp(kind.text, "set") && !name.length;
    if (parser->in_set && parser->had_set) fatal(EXIT_REFUSED, "[set] stands twice");
    parser->had_set |= parser->in_set;
    for (enum list list = 0; list <= LIST_UNIVERSE; list++)
        if (!strcasecmp(kind.text, list_names[list]))
            begin_source(parser, list,
                         name.length ? path_format("%.*s", (int)name.length, name.bytes).text
                                     : list_names[list]);
    if (!parser->in_set && !parser->feed)
        fatal(EXIT_REFUSED,
              "[%s] is no section; there are [set], [members NAME], [exclude NAME] and [universe "
              "NAME]",
              show(header).text);
}

static void take_filter_setting(struct parser *parser, const char *name, const char *value) {
    const struct flag *flag = filter_flag_named(name);
    if (!flag)
        fatal(EXIT_REFUSED,
              "'%s' is no setting of [set], which takes keys, layout, bits, fpr, seed, seed-file, "
              "slots-per-key and max-attempts",
              show(name).text);
    if (flag_was_given(flag))
        fatal(EXIT_REFUSED, "%s is given both here and on the command line; drop one", flag->name);
    if (flag->value && !strcmp(flag->value, "FILE"))
        value = copy(parser, beside_set_file(parser, value).text);
    flag->set((char *)parser->request + flag->offset, flag->name, value);
}

static bool parse_switch(const char *name, const char *value) {
    static const char *const words[] = {"no", "yes", "false", "true"};
    return parse_choice(name, value, words, 0, COUNT_OF(words)) % 2;
}

static void take_source_setting(struct parser *parser, const char *name, const char *value) {
    struct feed *feed = parser->feed;
    xorpack_error error;
    if (!strcmp(name, "path")) {
        must(feeds_append(parser->feeds, &feed->paths, beside_set_file(parser, value).text, &error),
             &error);
    } else if (!strcmp(name, "command")) {
        feed->command = copy(parser, value);
        feed->directory = copy(parser, parser->directory.text);
    } else if (!strcmp(name, "allow-empty")) {
        feed->allow_empty = parse_switch(name, value);
    } else if (input_setting_named(name)) {
        must(feeds_set(parser->feeds, feed, name, value, &error), &error);
    } else {
        fatal(EXIT_REFUSED,
              "'%s' is no setting of a source, which takes path or command, allow-empty, and the "
              "input options of 'xorpack build --help'",
              show(name).text);
    }
}

/* A command is the shell's to split, and a lone ";" is a delimiter, not a comment. */
static const char *value_of(const struct parser *parser, const char *name, const char *parsed) {
    const char *whole = text_trim(text_of(strpbrk(parser->line, "=:") + 1)).bytes;
    if (!strcmp(name, "command") || parser->line_was_cut) return whole;
    if (*whole == ';' && (!whole[1] || isspace((unsigned char)whole[1]))) return ";";
    return parsed;
}

static int take_setting(void *context, const char *section, const char *given, const char *parsed) {
    struct parser *parser = context;
    if (!strcmp(given, SECTION_MARK)) {
        begin_section(parser, section);
        return true;
    }
    char *name = (char *)copy(parser, given);
    for (char *letter = name; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    const char *value = value_of(parser, name, parsed);
    if (!parser->in_set && !parser->feed)
        fatal(EXIT_REFUSED, "'%s' stands before any [section]", show(name).text);
    if (!*value) fatal(EXIT_REFUSED, "'%s' has no value", show(name).text);
    for (size_t i = 0; i < parser->seen_count; i++)
        if (!strcmp(parser->seen[i], name))
            fatal(EXIT_REFUSED, "'%s' is given twice in this section", name);
    if (parser->in_set) take_filter_setting(parser, name, value);
    else take_source_setting(parser, name, value);
    if (strcmp(name, "path") != 0) parser->seen[parser->seen_count++] = name;
    return true;
}

void set_file_read(const char *path, struct request *request, struct feeds *feeds) {
    char *text = must_have(calloc(LONGEST_FILE + 1, 1));
    size_t size = LONGEST_FILE;
    xorpack_error error;
    must(file_read_start(path, text, &size, &error), &error);
    if (size == LONGEST_FILE || strlen(text) < size)
        fatal(EXIT_REFUSED, "%s is not a set file, which is UTF-8 text of under 1 MiB",
              show(path).text);

    struct parser parser = {.path = path,
                            .directory = path_directory(path),
                            .request = request,
                            .feeds = feeds,
                            .rest = text};
    int bad_line = ini_parse_stream(next_line, &parser, take_setting, &parser);
    end_section(&parser);
    fatal_set_place(NULL, NULL);
    if (bad_line < 0) must_have(NULL);
    if (bad_line) fatal(EXIT_REFUSED, "%s has a line that is not NAME = VALUE", show(path).text);
    free(text);
    for (size_t i = 0; i < feeds->count; i++)
        if (feeds->items[i]->list == LIST_MEMBERS) return;
    fatal(EXIT_REFUSED, "%s has no [members NAME] section", show(path).text);
}
