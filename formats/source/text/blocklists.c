#include "formats/source/text/blocklists.h"

#include "formats/keys/address.h"
#include "formats/keys/name.h"

static const struct notation other_rule = {.omitted = true, .why = OMITTED_RULE};

/* Nearly every name is ruled out by its first three bytes, with no branch on any one of them. */
static bool may_start_own_name(struct text text) {
    if (text.length < 3) return false;
    uint64_t start = load_le(text.bytes, 3) | 0x202020;
    return (int)(start == load_le("loc", 3)) | (int)(start == load_le("ip6", 3)) |
           (int)(start == load_le("bro", 3)) | (int)(start == load_le("0.0", 3));
}

static bool is_own_name(struct text name) {
    return is_one_of(name,
                     " localhost localhost.localdomain local broadcasthost 0.0.0.0 localhost4 "
                     "localhost4.localdomain4 localhost6 localhost6.localdomain6 "
                     "ip6-localhost ip6-loopback ip6-localnet ip6-mcastprefix ip6-allnodes "
                     "ip6-allrouters ip6-allhosts ");
}

static struct text take_name(struct text *names, char separator) {
    if (separator == ' ') return text_take_word(names);
    struct text name = text_first(*names, separator ? text_span_until(*names, "/") : names->length);
    *names = text_from(*names, name.length + 1);
    return name;
}

static void skip_own_names(struct text *names) {
    struct text rest = *names;
    while (may_start_own_name(rest) && is_own_name(text_take_word(&rest))) *names = rest;
}

bool notation_take_key(struct notation *notation, struct text *key) {
    if (!notation->keys.bytes) return false;
    *key = take_name(&notation->keys, notation->separator);
    if (notation->separator == ' ') skip_own_names(&notation->keys);
    if (!notation->keys.length) notation->keys.bytes = NULL;
    return true;
}

/* Takes the address that starts a hosts line, which may have a zone, as "fe80::1%lo0" does. */
static bool take_host_address(struct text *line) {
    if (text_take(line, TEXT("0.0.0.0 "))) {
        *line = text_from(*line, text_span(*line, " \t"));
        return line->length;
    }
    struct text word = text_take_word(line);
    ip_address address;
    if (!line->length) return false;
    if (text_is(word, TEXT("0"))) return true;
    return address_parse(text_first(word, text_span_until(word, "%")), &address);
}

bool is_hosts_line(struct text line) {
    if (!take_host_address(&line)) return false;
    struct text name = text_take_word(&line);
    return is_own_name(name) || (text_holds(name, TEXT(".")) && is_letter(text_end(name)[-1]));
}

static struct notation hosts_line(struct text names) {
    skip_own_names(&names);
    if (!names.length) return (struct notation){.omitted = true, .why = OMITTED_OWN_NAME};
    return (struct notation){.keys = names, .separator = ' '};
}

void narrow_usual_hosts_lines(const char **lines, size_t *lengths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct text name = {lines[i], lengths[i]};
        if (!text_take(&name, TEXT("0.0.0.0 ")) && !text_take(&name, TEXT("127.0.0.1 "))) continue;
        if (!is_plain_name(name) || (may_start_own_name(name) && is_own_name(name))) continue;
        lines[i] = name.bytes;
        lengths[i] = name.length;
    }
}

bool is_usual_wildcard(struct text line, struct text *name) {
    bool closed = line.length && text_end(line)[-1] == '^';
    if (!(closed ? text_take(&line, TEXT("||")) : text_take(&line, TEXT("*.")))) return false;
    *name = text_first(line, line.length - closed);
    return is_plain_name(*name);
}

/* A value in quotes may hold commas. */
static struct text take_option(struct text *options) {
    size_t length = 0;
    for (bool quoted = false; length < options->length; length++) {
        if (options->bytes[length] == ',' && !quoted) break;
        quoted ^= options->bytes[length] == '"';
    }
    struct text option = text_first(*options, length);
    *options = text_from(*options, length + 1);
    return option;
}

/* Kinds of request add up, so a rule that has the page itself among them blocks the domain. A
 * rewritten answer counts whatever it is, as the address of a hosts line does. */
static bool options_block_everything(struct text options) {
    bool blocks = false, names_kinds = false;
    while (options.length) {
        struct text option = take_option(&options);
        if (text_starts(option, TEXT("reason=")) || text_starts(option, TEXT("dnsrewrite=")) ||
            is_one_of(option, " important ~popup match-case "))
            continue;
        if (is_one_of(option, " all document doc network ")) blocks = true;
        else if (is_one_of(option,
                           " popup subdocument frame script image stylesheet css font media "
                           "object xmlhttprequest xhr websocket ping other "))
            names_kinds = true;
        else return false;
    }
    return blocks || !names_kinds;
}

/* What follows "||name" in a rule that blocks the whole domain. */
static bool blocks_everything(struct text rest) {
    if (text_take(&rest, TEXT("/"))) text_take(&rest, TEXT("*"));
    else if (!text_take(&rest, TEXT("^*"))) {
        text_take(&rest, TEXT("^"));
        text_take(&rest, TEXT("|"));
    }
    return text_take(&rest, TEXT("$")) ? options_block_everything(rest) : !rest.length;
}

/* What follows "||", or else the "|" or "://" that stands for one name alone. */
static struct notation adblock_rule(struct text rule, bool with_subdomains) {
    with_subdomains |= text_take(&rule, TEXT("*."));
    struct text name = text_first(rule, text_span_until(rule, "^|$/"));
    struct text rest = text_from(rule, name.length);
    if (!name.length || *name.bytes == '.' || text_holds_any(name, "*:?=&[%") ||
        !blocks_everything(rest))
        return other_rule;
    /* Without "^" the rule is about the start of a name, as "||ads." is. */
    bool closed = text_starts(rest, TEXT("^"));
    if (!closed && (!text_holds(name, TEXT(".")) || byte_among(text_end(name)[-1], ".-")))
        return other_rule;
    return (struct notation){.keys = name, .with_subdomains = with_subdomains};
}

/* "a.example##.banner" hides a part of a page, and must not be read as a name with a comment. */
static bool is_cosmetic_rule(struct text line) {
    struct text word = text_take_word(&line);
    struct text rest = text_from(word, text_span_until(word, "#"));
    if (!text_take(&rest, TEXT("#"))) return text_holds(word, TEXT("$$"));
    rest = text_from(rest, text_span(rest, "@?$%"));
    return rest.length > 1 && rest.bytes[0] == '#' && rest.bytes[1] != '#';
}

static bool is_adblock_title(struct text line) {
    return text_is_in_any_case(text_first(line, sizeof "[Adblock" - 1), TEXT("[Adblock"));
}

/* Such as "/banner/", "-ad-300x250." or ".ads.". */
static bool is_url_pattern(struct text word) {
    if (*word.bytes == '<') return false;
    if (*word.bytes == '.' && text_end(word)[-1] == '.') return true;
    text_take(&word, TEXT("*."));
    return text_holds_any(word, "/*^$=&?|:,%~") || text_holds(word, TEXT(".."));
}

static bool take_dnsmasq_setting(struct text *line) {
    return text_take(line, TEXT("local=/")) || text_take(line, TEXT("address=/")) ||
           text_take(line, TEXT("server=/"));
}

/* "address=/a/b/0.0.0.0". A server after the names means that they are resolved, not blocked,
 * unless it is the address of no machine. */
static struct notation dnsmasq_line(struct text line, struct text names) {
    struct text setting = text_take_word(&names);
    const char *last = memrchr(setting.bytes, '/', setting.length);
    if (!last || last == setting.bytes) return (struct notation){.keys = line};
    struct text server = text_between(last + 1, text_end(setting));
    if (*line.bytes != 'a' && server.length && !is_one_of(server, " 0.0.0.0 :: "))
        return other_rule;
    return (struct notation){
        .keys = text_between(setting.bytes, last), .separator = '/', .with_subdomains = true};
}

static struct text take_unquoted_word(struct text *text) {
    *text = text_from(*text, text_span(*text, " \t\"'"));
    struct text word = text_take_word(text);
    return text_first(word, text_span_until(word, "\"'"));
}

/* What follows "local-zone:", as in `"a.example." always_null`. */
static struct notation unbound_zone(struct text rest) {
    struct text name = take_unquoted_word(&rest);
    if (is_one_of(take_unquoted_word(&rest), " transparent typetransparent always_transparent "
                                             "inform nodefault noview block_a "))
        return other_rule;
    return (struct notation){.keys = name, .with_subdomains = true};
}

struct notation blocklist_line(const struct dialect *dialect, struct text line, struct text bare) {
    struct text rest = bare;
    if (take_host_address(&rest)) return hosts_line(rest);
    if (is_cosmetic_rule(line) || is_adblock_title(line)) return other_rule;
    rest = bare;
    if (dialect->excludes) text_take(&rest, TEXT("@@"));
    if (text_take(&rest, TEXT("||"))) return adblock_rule(rest, true);
    if (text_take(&rest, TEXT("|")) || text_take(&rest, TEXT("://")))
        return adblock_rule(rest, false);
    if (text_starts(line, TEXT("@@"))) return other_rule;
    if (text_take(&rest, TEXT("local-zone:"))) return unbound_zone(rest);
    if (text_take(&rest, TEXT("local-data:")))
        return (struct notation){.keys = take_unquoted_word(&rest)};
    if (text_is(bare, TEXT("server:"))) return other_rule;
    rest = line;
    if (take_dnsmasq_setting(&rest)) return dnsmasq_line(line, rest);
    if (dialect->adblock && is_url_pattern(text_take_word(&rest))) return other_rule;
    return (struct notation){.keys = bare};
}

bool is_blocklist_rule(struct text line) {
    text_take(&line, TEXT("@@"));
    if (text_take(&line, TEXT("||"))) return text_holds(line, TEXT("."));
    return is_adblock_title(line) || take_dnsmasq_setting(&line) ||
           text_starts(line, TEXT("local-zone:")) || text_starts(line, TEXT("local-data:"));
}

bool is_adblock_list(struct text lines) {
    lines = text_trim(lines);
    return is_adblock_title(lines) || text_starts(lines, TEXT("||")) ||
           text_holds(lines, TEXT("\n||"));
}
