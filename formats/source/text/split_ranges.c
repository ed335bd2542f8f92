#include "formats/source/text/split_ranges.h"

#include "formats/source/netmask.h"

enum { JUDGED_ROWS = 100 };

/* What the first rows say of one column and the next. */
struct evidence {
    bool named_ends, named_length, named_network;
    size_t pairs, ascending, blocks; /* rows with two addresses */
    struct text first_row;           /* that has an address in the column */
    struct text network_row;
    bool has_slash; /* before the length in that row */
};

static struct text cell_at(const struct dialect *dialect, struct text row, size_t column) {
    return text_trim(row_read(&dialect->syntax, column, row).key.text);
}

static void weigh_names(struct evidence *evidence, struct text left, struct text right) {
    evidence->named_ends |=
        (holds_one_of(left, " start first begin ") && holds_one_of(right, " end last stop ")) ||
        (is_one_of(left, " ip_from ") && is_one_of(right, " ip_to "));
    evidence->named_network |= holds_one_of(left, " network subnet ");
    evidence->named_length |= holds_one_of(right, " prefix mask cidr bits ");
}

/* A list of machines may give each one's mask, so the address must be a network's first. */
static bool is_network(const struct evidence *evidence, ip_address address, struct text right) {
    uint64_t length = netmask_length(right),
             most = address_is_ipv4(address) ? IPV4_BITS : ADDRESS_BITS;
    bool is_length = text_take(&right, TEXT("/")) || evidence->named_length;
    if (!length && (!is_length || !leading_digits(right) || decimal_decode(right, &length)))
        return false;
    if (!length || length >= most) return false;
    return evidence->named_network ||
           !(address & host_mask((unsigned)(ADDRESS_BITS - most + length)));
}

static void weigh_row(struct evidence *evidence, const struct dialect *dialect, struct text row,
                      size_t column) {
    struct text left = cell_at(dialect, row, column), right = cell_at(dialect, row, column + 1);
    ip_address first, last;
    if (!left.length || !right.length) return;
    if (!address_parse(left, &first)) {
        if (!evidence->first_row.length) weigh_names(evidence, left, right);
        return;
    }
    if (!evidence->first_row.length) evidence->first_row = row;
    if (!evidence->network_row.length && is_network(evidence, first, right)) {
        evidence->network_row = row;
        evidence->has_slash = *right.bytes == '/';
    }
    if (!address_parse(right, &last)) return;
    evidence->pairs++;
    evidence->ascending += first <= last;
    evidence->blocks += (uint8_t)first == 0 && (uint8_t)last == UINT8_MAX && !netmask_length(right);
}

static struct evidence weigh(const struct dialect *dialect, struct text lines, size_t column) {
    struct evidence evidence = {0};
    struct text skipped = text_of(dialect->last_skipped);
    if (text_ends(skipped, TEXT("\n")))
        weigh_names(&evidence, cell_at(dialect, skipped, column),
                    cell_at(dialect, skipped, column + 1));
    for (size_t count = 0; lines.length && count < JUDGED_ROWS;) {
        bool comment = row_is_comment(&dialect->syntax, lines.bytes);
        struct text row = comment ? text_between(lines.bytes, next_line(lines.bytes))
                                  : row_read(&dialect->syntax, 0, lines).text;
        weigh_row(&evidence, dialect, row, column);
        lines = text_from(lines, row.length);
        count += !comment;
    }
    return evidence;
}

/* Unnamed pairs may be senders and receivers, but those do not mostly go from a .0 to a .255. */
static bool are_ends(const struct evidence *evidence) {
    return evidence->pairs && evidence->ascending == evidence->pairs &&
           (evidence->named_ends || 2 * evidence->blocks >= evidence->pairs);
}

xorpack_status refuse_split_ranges(const struct dialect *dialect, struct head head,
                                   xorpack_error *error) {
    if (dialect->questions || (dialect->type != XORPACK_KEYS_IP && !dialect_wants_words(dialect)))
        return XORPACK_OK;
    size_t column = dialect->column - (dialect->column > 0);
    for (; column <= dialect->column && column + 1 < dialect->width; column++) {
        struct evidence evidence = weigh(dialect, head.lines, column);
        bool network = evidence.network_row.length;
        if (!network && !are_ends(&evidence)) continue;
        struct text row = network ? evidence.network_row : evidence.first_row;
        char delimiter = dialect->syntax.delimiter;
        return head_refuse(
            head, row.bytes, error,
            "'%s' is a range in two cells, and one of them is a single address. Join them with "
            "`awk -F '%s' 'NR >= %" PRIu64
            " && NF > 1 && !/^#/ { gsub(/[\"\\r]/, \"\"); print $%zu \"%s\" $%zu }' "
            "FILE > NEW`, and read that with only " SETTING_IS("keys", "ip"),
            show_briefly(row).text, delimiter == '\t' ? "\\t" : show_bytes(&delimiter, 1).text,
            head_line_of(head, evidence.first_row.bytes), column + 1,
            !network             ? "-"
            : evidence.has_slash ? ""
                                 : "/",
            column + 2);
    }
    return XORPACK_OK;
}
