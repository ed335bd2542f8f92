#include "formats/source/text/dialect.h"

#include "formats/io/signature.h"
#include "formats/source/text/returns.h"
#include "formats/source/text/split.h"

#include <ctype.h>
#include <stdlib.h>

enum { SIGNATURE_BYTES = 4096, MAX_DECODERS = 4, SAMPLED_LINES = 100 };

static enum codec codec_of(struct text head) {
    uint64_t magic = head.length >= 4 ? load_le(head.bytes, 4) : 0;
    if (file_kind_of(head.bytes, head.length)) return CODEC_NONE;
    if (text_starts(head, TEXT("\x1f\x8b"))) return CODEC_GZIP;
    if (magic == ZSTD_MAGICNUMBER ||
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return CODEC_ZSTD;
    if (magic == 0x0000feff || magic == 0xfffe0000) return CODEC_UTF32;
    return text_starts(head, TEXT("\xff\xfe")) || text_starts(head, TEXT("\xfe\xff")) ? CODEC_UTF16
                                                                                      : CODEC_NONE;
}

/* Raw numbers can look like any signature, so for them the name alone tells of compression. */
static xorpack_status unwrap(struct stream **stream, enum packing named, bool raw, int window_log,
                             struct text *head, xorpack_error *error) {
    for (int depth = 0; depth < MAX_DECODERS; depth++) {
        TRY(stream_peek(*stream, SIGNATURE_BYTES, head, error));
        enum codec codec = raw ? CODEC_NONE : codec_of(*head);
        bool cut_before_signature = head->length < 4 && !memchr(head->bytes, '\n', head->length);
        if (!depth && named && (raw || cut_before_signature))
            codec = named == PACKING_GZIP ? CODEC_GZIP : CODEC_ZSTD;
        if (!codec) return XORPACK_OK;
        TRY(stream_push(stream, codec, window_log, error));
    }
    return error_set(error, BAD_INPUT, "%s is compressed many times over; decompress it first",
                     (*stream)->name);
}

static bool has_control_bytes(struct text text) {
    for (size_t i = 0; i < text.length; i++)
        if ((uint8_t)text.bytes[i] < ' ' && !isspace(text.bytes[i])) return true;
    return false;
}

static xorpack_status refuse_containers(struct text head, const char *name, xorpack_error *error) {
    const struct container {
        size_t offset;
        struct text signature;
        const char *what, *converter;
    } containers[] = {
        {0, TEXT("PAR1\x15"), "a Parquet file",
         "duckdb -csv -noheader -c \"SELECT col FROM read_parquet('FILE')\""},
        {0, TEXT("PK\3\4"), "a zip archive (save a spreadsheet as CSV instead)", "unzip -p FILE"},
        {0, TEXT("PK\5\6"), "a zip archive", "unzip -p FILE"},
        {0,
         TEXT("\xfd"
              "7zXZ\0"),
         "xz data", "xz -dc FILE"},
        {4, TEXT("1AY&SY"), "bzip2 data", "bzip2 -dc FILE"},
        {4, TEXT("\x17rE8P"), "bzip2 data", "bzip2 -dc FILE"},
        {0, TEXT("SQLite format 3\0"), "an SQLite database", "sqlite3 FILE 'SELECT col FROM tab'"},
        {0, TEXT("7z\xbc\xaf\x27\x1c"), "a 7z archive", "7z e -so FILE"},
        {0, TEXT("\4\"M\x18"), "lz4 data", "lz4 -dc FILE"},
        {0, TEXT("\xd0\xcf\x11\xe0"), "an Excel workbook", "xls2csv FILE"},
        {0, TEXT("Obj\1"), "an Avro file", "avrocat FILE"},
        {257, TEXT("ustar\0"), "a tar archive", "tar -xOf FILE"},
        {257, TEXT("ustar  \0"), "a tar archive", "tar -xOf FILE"},
    };
    if (file_kind_of(head.bytes, head.length))
        return error_set(
            error, BAD_INPUT,
            "%s is an xorpack bundle or image, and a filter does not hold its keys; give the "
            "key file, or the file of --save-hashes",
            name);
    for (const struct container *known = containers; known < containers + COUNT_OF(containers);
         known++)
        if (head.length > known->offset &&
            text_starts((struct text){head.bytes + known->offset, head.length - known->offset},
                        known->signature) &&
            has_control_bytes(head))
            return error_set(error, BAD_INPUT, "%s is %s, not keys; convert it: %s | xorpack ... -",
                             name, known->what, known->converter);
    return XORPACK_OK;
}

static xorpack_status refuse_wide_text(struct text head, const char *name, xorpack_error *error) {
    size_t zeros = 0;
    for (size_t i = 0; i < head.length; i++) zeros += !head.bytes[i];
    if (head.length < 8 || zeros * 5 < head.length * 2) return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s is full of NUL bytes. If it is UTF-16 without a BOM, convert it: iconv -f UTF-16LE "
        "-t UTF-8. For raw numbers use --format u64le; to take it as it is, --format lines",
        name);
}

static bool is_hash_and_count(const char *line) {
    size_t digits = strspn(line, "0123456789abcdefABCDEF");
    if (digits < 32 || line[digits] != ':') return false;
    line += digits + 1 + (line[digits + 1] == ' ');
    return isdigit((uint8_t)*line) && line[strspn(line, "0123456789 \t\r")] == '\n';
}

/* Taken whole, such lines would build a filter that misses every digest. */
static xorpack_status refuse_hash_counts(struct text head, const struct dialect *dialect,
                                         const char *name, xorpack_error *error) {
    const char *line = head.bytes, *end = line + head.length;
    for (int number = 1; line < end && number <= SAMPLED_LINES; number++) {
        const char *newline = rawmemchr(line, '\n');
        if (is_hash_and_count(text_trim(text_between(line, newline)).bytes))
            return error_set(
                error, BAD_INPUT,
                "%s:%d: lines of the form HASH:count. For the digests add --delimiter : %s 1; to "
                "take whole lines as keys, --format lines",
                name, number, dialect->column_option);
        line = newline + 1;
    }
    return XORPACK_OK;
}

/* Copies the head's whole lines to `scratch`, padded. */
static struct text whole_lines(struct dialect *dialect, struct text head, bool ended, bool exact,
                               char *scratch) {
    const char *newline = memchr(head.bytes, '\n', head.length);
    dialect->crlf = !exact && newline && newline > head.bytes && newline[-1] == '\r';
    dialect->bare_cr = !exact && returns_end_lines(dialect, head);
    memcpy(scratch, head.bytes, head.length);
    if (dialect->bare_cr) returns_to_newlines(scratch, head.length);
    if (ended) scratch[head.length++] = '\n';
    newline = memrchr(scratch, '\n', head.length);
    size_t length = newline ? (size_t)(newline + 1 - scratch) : 0;
    memset(scratch + length, 0, TEXT_PADDING - 1);
    return (struct text){scratch, length};
}

static enum format unnamed_format(const struct input_options *options, struct text head) {
    if (!options->column && !options->delimiter) return FORMAT_LINES;
    head = text_trim(head);
    bool object = text_starts(head, TEXT("{\"")) || text_starts(head, TEXT("{ \""));
    return object && !options->delimiter ? FORMAT_JSONL : FORMAT_CSV;
}

xorpack_status dialect_detect(struct dialect *dialect, struct stream **stream, const char *path,
                              const struct input_options *options, xorpack_key_type type,
                              int window_log, char *scratch, xorpack_error *error) {
    const char *name = (*stream)->name;
    struct text head;
    *dialect = (struct dialect){
        .format = options->format ? options->format : format_of_name(path),
        .comment = text_of(options->comment),
        .typed = !key_type_is_text(type),
        .field = options->column,
        .column_option = options->side_list ? "--list-column" : "--column",
    };
    TRY(unwrap(stream, packing_of_name(path), dialect->format == FORMAT_U64LE, window_log, &head,
               error));
    if (file_kind_of(head.bytes, head.length) == FILE_HASHES) {
        dialect->format = FORMAT_HASHES;
        dialect->skipped_bytes = 64;
        return saved_header_decode(&dialect->saved, head, name, error);
    }
    if (dialect->format == FORMAT_U64LE) return XORPACK_OK;

    TRY(refuse_containers(head, name, error));
    if (!options->format && type != XORPACK_KEYS_EXACT) TRY(refuse_wide_text(head, name, error));
    if (!dialect->format) dialect->format = unnamed_format(options, head);
    bool table = dialect_is_table(dialect);
    if (table || !memchr(head.bytes, '\n', head.length)) {
        (*stream)->eager &= !table;
        TRY(stream_peek(*stream, STREAM_LOOKAHEAD, &head, error));
    }
    size_t peeked = head.length;
    bool exact = type == XORPACK_KEYS_EXACT && dialect->format == FORMAT_LINES;
    dialect->keeps_returns = exact || options->format == FORMAT_LINES;
    head = whole_lines(dialect, head, (*stream)->ended, exact, scratch);
    if (table) TRY(table_detect(dialect, head, name, options, error));
    TRY(returns_refuse_stray(dialect, (struct text){head.bytes, dialect->skipped_bytes}, name, 1,
                             error));
    dialect->skipped_bytes = min_u64(dialect->skipped_bytes, peeked);
    dialect->skipped_lines = count_lines((struct text){head.bytes, dialect->skipped_bytes});
    bool whole =
        dialect->format == FORMAT_LINES ? !options->format : table && dialect->delimiter != ':';
    return whole && !options->delimiter ? refuse_hash_counts(head, dialect, name, error)
                                        : XORPACK_OK;
}

void dialect_free(struct dialect *dialect) { free((void *)dialect->header.text.bytes); }
