#include "formats/source/chunk.h"

#include "formats/source/text/blocklists.h"
#include "formats/source/text/json.h"
#include "formats/source/text/lookalikes.h"
#include "formats/source/text/notations.h"
#include "formats/source/text/table.h"

#include <stdatomic.h>
#include <stdio.h>

/* Saved hashes are of use only under the rule and seed that made them. */
static xorpack_status match_saved_rule(const struct opened_file *file, struct key_rule *rule,
                                       xorpack_error *error) {
    const struct key_rule *saved = &file->saved.rule;
    if (saved->type != rule->type)
        return error_set(
            error, BAD_INPUT,
            "%s was saved with " SETTING_IS("keys", "%s") ", not " SETTING_IS("keys", "%s"),
            file->name.text, key_type_names[saved->type], key_type_names[rule->type]);
    if (saved->seed != rule->seed)
        return error_set(error, BAD_INPUT, "%s was saved with another " SETTING("seed"),
                         file->name.text);
    if (!rule->digest_length) rule->digest_length = saved->digest_length;
    if (!saved->digest_length || saved->digest_length == rule->digest_length) return XORPACK_OK;
    return error_set(error, BAD_INPUT, "%s holds keys of %u hex digits where the set's have %u",
                     file->name.text, 2 * saved->digest_length, 2 * rule->digest_length);
}

static xorpack_status read_words(struct chunk_reader *reader, xorpack_error *error) {
    const struct opened_file *file = reader->chunk->file;
    struct hasher *hasher = &reader->hasher;
    bool saved = file->dialect.format == FORMAT_HASHES;
    if (saved) TRY(match_saved_rule(file, &hasher->totals.rule, error));
    hasher->totals.depths |= file->saved.depths;

    uint64_t words[BATCH_KEYS];
    for (struct text rest = reader->chunk->records; rest.length;
         rest = text_from(rest, sizeof words)) {
        size_t count = min_u64(BATCH_KEYS, rest.length / sizeof *words), rejected = SIZE_MAX;
        memcpy(words, rest.bytes, count * sizeof *words);
        if (saved) saved_sums_add(&reader->saved, words, count);
        xorpack_status status =
            saved ? hasher_add_hashes(hasher, words, count, error)
                  : hasher_add_numbers(hasher, words, count, false, &rejected, error);
        if (rejected != SIZE_MAX)
            return error_set(error, BAD_INPUT, "%s holds numbers, which are not %s keys",
                             file->name.text, key_type_names[hasher->totals.rule.type]);
        TRY(status);
    }
    return XORPACK_OK;
}

/* It counts from the last place, since a chunk may have thousands of bad rows. */
static struct place place_of(struct chunk_reader *reader, const char *row) {
    const struct opened_file *file = reader->chunk->file;
    const char *last = reader->counted_to;
    if (row >= last) reader->counted_line += count_lines(text_between(last, row));
    else reader->counted_line -= count_lines(text_between(row, last));
    reader->counted_to = row;
    return (struct place){file->number, reader->counted_line, file->name.text};
}

/* Skips a bad row if the user allows one more. A share is checked once the total is known. */
static xorpack_status take_fault(struct chunk_reader *reader, const struct fault *fault,
                                 xorpack_error *error) {
    const struct input_options *options = &reader->rules->input;
    struct place place = place_of(reader, fault->row.bytes);
    const char *ending = "";
    if (fault->skippable) {
        /* A stray quote can swallow many rows, and each of them is lost. */
        bool table = format_is_table(reader->chunk->file->dialect.format);
        uint64_t rows = table ? max_u64(count_lines(fault->row), 1) : 1;
        uint64_t so_far = atomic_fetch_add(&reader->rules->bad_rows, rows) + rows;
        if (so_far <= options->max_bad || options->max_bad_percent > 0) {
            skipped_add_bad(&reader->skipped, rows, place, fault->row);
            return XORPACK_OK;
        }
        ending = options->max_bad ? ". That is more bad rows than " SETTING("max-bad") " allows"
                                  : ". To skip a few such rows, add " SETTING_IS("max-bad", "N");
    }
    return error_set(error, BAD_INPUT, "%s:%" PRIu64 ": %s%s", place.name, place.line,
                     fault->problem, ending);
}

static bool has_port(struct text key) {
    struct text port = text_from(key, text_span_until(key, ":") + 1);
    return port.length && leading_digits(port) == port.length && text_holds(key, TEXT("."));
}

static const char *hint_for(const struct chunk *chunk, struct entry entry) {
    const struct dialect *dialect = &chunk->file->dialect;
    if (text_holds(entry.key, TEXT("://")))
        return ". For whole URLs use " SETTING_IS("keys", "text");
    if (dialect->format == FORMAT_LINES && text_holds_any(text_trim(entry.key), ",;|\t"))
        return ". For a table, choose a " SETTING("column");
    if (dialect->format == FORMAT_LINES && text_holds_any(text_trim(entry.key), " "))
        return ". For cells between spaces add " SETTING_IS("delimiter",
                                                            "space") " and a " SETTING("column");
    if (dialect->format == FORMAT_LINES && key_type_covers(dialect->type) &&
        has_port(text_trim(entry.key)))
        return ". To leave out the ports add " SETTING_IS("delimiter", ":") " " SETTING_IS("column",
                                                                                           "1");
    bool first = chunk->opens_file && entry.row == chunk->records.bytes;
    return first && !dialect->header.text.length && dialect->format != FORMAT_JSON
               ? ". If it is a header, add " SETTING_IS("skip", "1")
               : "";
}

static xorpack_status reject_key(struct chunk_reader *reader, struct entry entry,
                                 xorpack_error *error) {
    struct fault fault;
    fault.row = text_between(entry.row, entry.row_end);
    fault.skippable = true;
    snprintf(fault.problem, sizeof fault.problem, "%s%s",
             key_complaint(&reader->hasher.totals.rule, text_trim(entry.key)).text,
             hint_for(reader->chunk, entry));
    return take_fault(reader, &fault, error);
}

static xorpack_status stop_at_line(struct chunk_reader *reader, struct entry entry,
                                   const char *problem, xorpack_error *error) {
    struct fault fault = {.row = text_between(entry.row, entry.row_end)};
    snprintf(fault.problem, sizeof fault.problem, "'%.100s' %s", show_briefly(entry.key).text,
             problem);
    return take_fault(reader, &fault, error);
}

static xorpack_status put_key(struct chunk_reader *reader, struct entry entry,
                              xorpack_error *error) {
    const struct dialect *dialect = reader->splitter.dialect;
    enum key_verdict verdict;
    TRY(hasher_put(&reader->hasher, entry, &verdict, error));
    if (verdict == KEY_OK) return XORPACK_OK;
    if (verdict == KEY_BLANK || is_null_notation(dialect, entry.key)) reader->hasher.totals.empty++;
    else if (is_comment_notation(dialect, text_between(entry.row, entry.row_end)))
        splitter_omit(&reader->splitter, OMITTED_COMMENT, entry.row);
    else return reject_key(reader, entry, error);
    return XORPACK_OK;
}

/* Gets each key that the rule does not take as it is written. */
static xorpack_status reinterpret(void *context, struct entry entry, xorpack_error *error) {
    struct chunk_reader *reader = context;
    const struct dialect *dialect = reader->splitter.dialect;
    if (dialect->format != FORMAT_LINES || !dialect_is_typed(dialect))
        return put_key(reader, entry, error);

    struct text name;
    if (dialect->type == XORPACK_KEYS_DOMAIN && is_usual_wildcard(entry.key, &name))
        return put_key(reader, (struct entry){name, true, entry.row, entry.row_end}, error);

    struct notation notation = notation_of_line(dialect, entry.key);
    if (notation.problem) return stop_at_line(reader, entry, notation.problem, error);
    if (notation.omitted) splitter_omit(&reader->splitter, notation.why, entry.row);
    entry.with_subdomains = notation.with_subdomains;
    while (notation_take_key(&notation, &entry.key)) TRY(put_key(reader, entry, error));
    return XORPACK_OK;
}

static const char *end_of_judged_lines(const struct chunk *chunk) {
    const struct dialect *dialect = &chunk->file->dialect;
    const char *at = chunk->records.bytes, *end = text_end(chunk->records);
    if (!dialect->one_word) return at;
    if (!dialect->questions) return end;
    for (int line = 0; chunk->opens_file && line < JUDGED_QUESTIONS && at < end; line++)
        at = next_line(at);
    return at;
}

static void start_splitter(struct chunk_reader *reader) {
    const struct chunk *chunk = reader->chunk;
    const struct dialect *dialect = &chunk->file->dialect;
    reader->splitter = (struct splitter){
        .dialect = dialect,
        .at = chunk->records.bytes,
        .end = text_end(chunk->records),
        .judged_end = end_of_judged_lines(chunk),
        .has_odd_lines = dialect->format == FORMAT_LINES &&
                         KERNEL_PICK(may_have_odd_lines)(dialect, chunk->records, chunk->survey),
        .opens_file = chunk->opens_file,
        .ends_file = chunk->ends_file,
        .scratch = reader->scratch,
    };
}

static void split_batch(struct splitter *splitter, struct key_batch *batch) {
    enum format format = splitter->dialect->format;
    splitter->scratch_used = 0;
    splitter->fault.row.bytes = NULL;
    if (format_is_table(format)) KERNEL_PICK(split_table)(splitter, batch);
    else if (format == FORMAT_JSON) KERNEL_PICK(split_json)(splitter, batch);
    else KERNEL_PICK(split_lines)(splitter, batch);
}

static xorpack_status read_text(struct chunk_reader *reader, xorpack_error *error) {
    struct splitter *splitter = &reader->splitter;
    struct key_batch *batch = &reader->batch;
    start_splitter(reader);
    const bool may_be_hosts = splitter->dialect->type == XORPACK_KEYS_DOMAIN &&
                              splitter->dialect->format == FORMAT_LINES &&
                              reader->chunk->survey.any_odd_byte;
    for (bool first = reader->chunk->opens_file; splitter->at < splitter->end;
         first &= !batch->count) {
        size_t rejected;
        split_batch(splitter, batch);
        refuse_other_keys(splitter, batch, first);
        if (may_be_hosts) narrow_usual_hosts_lines(batch->keys, batch->lengths, batch->count);
        struct key_array keys = {batch->count, batch->keys, batch->lengths, batch->rows,
                                 batch->row_ends};
        TRY(hasher_add(&reader->hasher, keys, &rejected, error));
        if (splitter->fault.row.bytes) TRY(take_fault(reader, &splitter->fault, error));
    }
    for (enum omission why = 0; why < OMISSIONS; why++) {
        const char *row = splitter->first_omitted[why];
        if (row)
            skipped_add(&reader->skipped, why, splitter->omitted[why], place_of(reader, row),
                        line_at(row));
    }
    return XORPACK_OK;
}

xorpack_status chunk_read(struct chunk_reader *reader, const struct chunk *chunk,
                          xorpack_error *error) {
    reader->chunk = chunk;
    reader->counted_to = chunk->records.bytes;
    reader->counted_line = chunk->first_line;
    reader->hasher.reinterpret = reinterpret;
    reader->hasher.context = reader;
    return file_is_binary(chunk->file) ? read_words(reader, error) : read_text(reader, error);
}
