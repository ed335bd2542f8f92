#include "formats/source/decode/containers.h"

#include "formats/io/signature.h"
#include "formats/source/text/names.h"

struct container {
    struct text signature;
    size_t offset;
    const char *extension; /* for those whose signature is weak or missing */
    const char *what, *remedy;
};

/* No remedy is a pipe: it would join an archive's files, and lose the extension that tells how each
 * is written. */
#define EXTRACT(command) "extract it first, with `" command "`, and give what comes out"
#define EXPORT "export the keys' column as CSV"
#define REWRITE "write it uncompressed, or with gzip or zstd"
#define SIGNATURE(literal) .signature = {literal, sizeof(literal) - 1}

static const struct container containers[] = {
    {SIGNATURE("PAR1\x15"), 0, ".parquet", "a Parquet file",
     "build from it or its folder with `python -m xorpack build FILE --column NAME -o OUT`, or in "
     "a set file use `command = python -m xorpack keys FILE --column NAME` with `format = lines`"},
    {SIGNATURE("\xd0\xcf\x11\xe0"), 0, ".xlsx", "an Excel workbook", "save it as CSV"},
    {SIGNATURE("PK\3\4"), 0, NULL, "a zip archive", EXTRACT("unzip FILE -d DIR")},
    {SIGNATURE("PK\5\6"), 0, NULL, "an empty zip archive", "fetch it again"},
    {SIGNATURE("ustar\0"), 257, NULL, "a tar archive", EXTRACT("tar -xf FILE --one-top-level=DIR")},
    {SIGNATURE("ustar  \0"), 257, NULL, "a tar archive",
     EXTRACT("tar -xf FILE --one-top-level=DIR")},
    {SIGNATURE("\3757zXZ\0"), 0, NULL, "xz data", EXTRACT("xz -dk FILE")},
    {SIGNATURE("1AY&SY"), 4, NULL, "bzip2 data", EXTRACT("bzip2 -dk FILE")},
    {SIGNATURE("\x17rE8P"), 4, NULL, "bzip2 data", EXTRACT("bzip2 -dk FILE")},
    {SIGNATURE("\4\"M\x18"), 0, NULL, "lz4 data", EXTRACT("lz4 -dm FILE")},
    {SIGNATURE("7z\xbc\xaf\x27\x1c"), 0, NULL, "a 7z archive", "extract it first"},
    {SIGNATURE("Rar!\x1a\7"), 0, NULL, "a RAR archive", "extract it first"},
    {SIGNATURE("\x78\x9c"), 0, ".deflate", "a deflate stream", REWRITE},
    {SIGNATURE("\x78\x01"), 0, ".zlib", "a deflate stream", REWRITE},
    {SIGNATURE("\x78\x5e"), 0, ".zz", "a deflate stream", REWRITE},
    {SIGNATURE("\x78\xda"), 0, NULL, "a deflate stream", REWRITE},
    {SIGNATURE("\xff\6\0\0sNaPpY"), 0, ".snappy", "snappy data", REWRITE},
    {SIGNATURE("\x82SNAPPY\0"), 0, ".sz", "snappy data", REWRITE},
    {SIGNATURE("\x89LZO\0"), 0, ".lzo", "LZO data", REWRITE},
    {SIGNATURE("\x1f\x9d"), 0, NULL, "data from compress", REWRITE},
    {SIGNATURE("ORC"), 0, ".orc", "an ORC file", EXPORT},
    {SIGNATURE("Obj\1"), 0, NULL, "an Avro file", EXPORT},
    {SIGNATURE("ARROW1\0"), 0, NULL, "an Arrow file", EXPORT},
    {SIGNATURE("\x93NUMPY"), 0, NULL, "a NumPy array", "write its keys as text"},
    {SIGNATURE("PGCOPY\n\xff"), 0, NULL, "PostgreSQL's binary COPY", EXPORT},
    {SIGNATURE("SQLite format 3\0"), 0, NULL, "an SQLite database",
     "export the column with `sqlite3 -csv -header FILE 'SELECT NAME FROM TABLE' > keys.csv`"},
};

/* A key may start like a signature, and Hive's text has the byte 1 between its cells. But text
 * holds no other control byte. */
static bool is_binary(struct text bytes) {
    for (size_t i = 0; i < bytes.length; i++) {
        uint8_t byte = (uint8_t)bytes.bytes[i];
        if (byte < ' ' && byte != 1 && (byte < '\t' || byte > '\r')) return true;
    }
    return false;
}

static bool is_container(const struct container *container, const char *path, struct text start) {
    struct text name = text_of(path);
    bool marked = text_starts(text_from(start, container->offset), container->signature) ||
                  (container->extension && name_take_extension(&name, container->extension));
    return marked && is_binary(start);
}

xorpack_status refuse_container(const char *path, const char *name, struct text start,
                                xorpack_error *error) {
    if (file_kind_of(start.bytes, start.length))
        return error_set(error, BAD_INPUT,
                         "%s is an xorpack bundle or image, and a filter does not hold its keys; "
                         "give the key file, or the file of " SETTING("save-hashes"),
                         name);
    for (const struct container *known = containers; known < containers + COUNT_OF(containers);
         known++)
        if (is_container(known, path, start))
            return error_set(error, BAD_INPUT, "%s is %s, not keys; %s", name, known->what,
                             known->remedy);
    return XORPACK_OK;
}

xorpack_status refuse_wide_text(const char *name, struct text start, xorpack_error *error) {
    if (start.length < 8 || !memchr(start.bytes, 0, start.length)) return XORPACK_OK;
    size_t zeros[2] = {0};
    for (size_t i = 0; i < start.length; i++) zeros[i % 2] += !start.bytes[i];
    if (5 * (zeros[0] + zeros[1]) < 2 * start.length) return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s is full of NUL bytes. If it is UTF-16 without a byte-order mark, convert "
        "it with `iconv -f UTF-16%s -t UTF-8 FILE > NEW`. For raw numbers use " SETTING_IS("format",
                                                                                           "u64le"),
        name, zeros[0] > zeros[1] ? "BE" : "LE");
}
