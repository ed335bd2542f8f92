#include "pipeline/cli/sources.h"

#include "pipeline/cli/set_file.h"

static bool is_input_setting(const char *name) { return input_setting_named(name); }

void sources_spell_as_list(xorpack_error *error) {
    settings_spell(error, &(struct setting_style){"--list-", " ", "", is_input_setting});
}

void sources_fail(const struct feeds *feeds, xorpack_error *error) {
    const struct feed *feed = feeds->failed;
    struct setting_style as_remedy = set_file_style;
    as_remedy.without_value = " = ...";
    if (feed && feed->from_set_file) settings_spell(error, &as_remedy);
    else if (feed && (feed->list == LIST_EXCLUDED || feed->list == LIST_UNIVERSE))
        sources_spell_as_list(error);
    fatal_error(error);
}

static xorpack_status describe(struct feeds *feeds, struct feed *feed, struct words paths,
                               const struct input_values *input, xorpack_error *error) {
    for (size_t i = 0; i < paths.count; i++)
        TRY(feeds_append(feeds, &feed->paths, paths.items[i], error));
    for (size_t i = 0; i < INPUT_SETTINGS; i++)
        if (input->values[i])
            TRY(feeds_set(feeds, feed, input_settings[i].name, input->values[i], error));
    return XORPACK_OK;
}

static struct feed *add_feed(struct feeds *feeds, enum list list, struct words paths,
                             const struct input_values *input) {
    struct feed *feed;
    xorpack_error error;
    struct path name = paths.count > 1
                           ? path_format("%s and %zu more", paths.items[0], paths.count - 1)
                           : path_format("%s", paths.items[0]);
    must(feeds_add(feeds, list, name.text, &feed, &error), &error);
    feeds->failed = feed;
    if (describe(feeds, feed, paths, input, &error)) sources_fail(feeds, &error);
    feeds->failed = NULL;
    return feed;
}

void sources_add(struct feeds *feeds, enum list list, struct words paths,
                 const struct input_values *input) {
    /* Whether a set may be empty is decided by what it would replace. */
    if (paths.count) add_feed(feeds, list, paths, input)->allow_empty = true;
}

/* Each is a feed of its own, so that one that is empty is noticed. */
static void add_side_lists(struct feeds *feeds, enum list list, struct words paths,
                           const struct request *request) {
    for (size_t i = 0; i < paths.count; i++)
        add_feed(feeds, list, (struct words){paths.items + i, 1}, &request->list_input)
            ->allow_empty = request->options.allow_empty;
}

void sources_of_request(struct feeds *feeds, struct request *request, struct words members) {
    if (request->set_file) set_file_read(request->set_file, request, feeds);
    for (size_t i = 0;
         request->set_file && !members.count && !request->old.count && i < INPUT_SETTINGS; i++)
        if (request->input.values[i])
            fatal(EXIT_REFUSED,
                  "--%s describes no INPUT here; put it in its source's section of %s",
                  input_settings[i].name, show(request->set_file).text);
    size_t step = request->counts_each_input ? 1 : members.count;
    for (size_t i = 0; i < members.count; i += step)
        sources_add(feeds, LIST_MEMBERS, (struct words){members.items + i, step}, &request->input);
    add_side_lists(feeds, LIST_EXCLUDED, request->exclude, request);
    add_side_lists(feeds, LIST_UNIVERSE, request->universe, request);
    request->options.allow_empty = true; /* each feed now answers for itself */
}

void sources_require_rule(const struct request *request, const struct key_rule *rule,
                          const char *path) {
    const xorpack_build_options *options = &request->options;
    if (options->key_type && options->key_type != rule->type)
        fatal(EXIT_REFUSED, "%s has %s keys, but %s says keys = %s", show(path).text,
              key_type_names[rule->type], show(request->set_file).text,
              key_type_names[options->key_type]);
    if (request->has_seed && options->seed != rule->seed)
        fatal(EXIT_REFUSED, "%s was built with another seed than %s gives", show(path).text,
              show(request->set_file).text);
}

struct source *sources_open_list(struct words paths, const struct request *request) {
    if (!paths.count) return NULL;
    struct feeds feeds = {0};
    struct feed *feed = add_feed(&feeds, LIST_EXCLUDED, paths, &request->list_input);
    xorpack_error error;
    if (feeds_open(&feeds, &error)) sources_fail(&feeds, &error);
    struct source *source = feed->source;
    feed->source = NULL;
    feeds_free(&feeds);
    return source;
}
