#include "formats/source/text/names.h"

bool name_take_extension(struct text *name, const char *extension) {
    struct text wanted = text_of(extension);
    if (name->length < wanted.length) return false;
    if (!text_is_in_any_case(text_from(*name, name->length - wanted.length), wanted)) return false;
    name->length -= wanted.length;
    return true;
}

static enum compression take_compression(struct text *name) {
    if (name_take_extension(name, ".gz") || name_take_extension(name, ".gzip") ||
        name_take_extension(name, ".bgz"))
        return COMPRESSION_GZIP;
    bool zstd = name_take_extension(name, ".zst") || name_take_extension(name, ".zstd");
    return zstd ? COMPRESSION_ZSTD : COMPRESSION_NONE;
}

enum compression compression_of_name(const char *path) {
    struct text name = text_of(path);
    return take_compression(&name);
}

enum format format_of_name(const char *path) {
    static const struct {
        const char *extension;
        enum format format;
    } formats[] = {{".csv", FORMAT_CSV},   {".tsv", FORMAT_TSV},    {".tab", FORMAT_TSV},
                   {".json", FORMAT_JSON}, {".jsonl", FORMAT_JSON}, {".ndjson", FORMAT_JSON},
                   {".u64", FORMAT_U64LE}, {".u64le", FORMAT_U64LE}};
    struct text name = text_of(path);
    take_compression(&name);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (name_take_extension(&name, formats[i].extension)) return formats[i].format;
    return FORMAT_AUTO;
}
