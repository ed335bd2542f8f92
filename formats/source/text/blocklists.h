/* Lists of domain names: hosts files, adblock lists, and the settings of dnsmasq and Unbound. */
#pragma once

#include "formats/source/text/split.h"

/* What one line of a list says. */
struct notation {
    bool omitted;
    enum omission why;
    struct text keys; /* one key, unless there is a separator */
    char separator;   /* between names: '/', or ' ' for the blanks of a hosts line */
    bool with_subdomains;
    const char *problem; /* unless NULL, why the line stops the build */
};

/* Takes the next of a notation's keys, which must have one at least. False after the last. */
bool notation_take_key(struct notation *notation, struct text *key);

/* `line` is trimmed, and `bare` is the same without its comment. In an adblock list, a pattern
 * that is no name is a rule about something other than whole domains. */
struct notation blocklist_line(const struct dialect *dialect, struct text line, struct text bare);

bool is_adblock_list(struct text lines);
bool is_blocklist_rule(struct text line);
bool is_hosts_line(struct text line);

/* Short cuts for the lines that nearly all of a large list is made of. blocklist_line reads them
 * alike. */

/* Leaves only the name of each line that is a blocking address and one plain name. */
void narrow_usual_hosts_lines(const char **lines, size_t *lengths, size_t count);

/* "||name^" or "*.name", with a plain name. */
bool is_usual_wildcard(struct text line, struct text *name);
