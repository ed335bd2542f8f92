/* generate SHAPE FIRST COUNT [DISTINCT]: keys by number, repeating after DISTINCT of them. */
#include "shard/shard.h"

#include <stdio.h>
#include <stdlib.h>

static char *digits(char *out, uint64_t value, int count, unsigned base, const char *alphabet) {
    for (int i = count; i--; value /= base) out[i] = alphabet[value % base];
    return out + count;
}

static char *letters(char *out, uint64_t value, int count) {
    return digits(out, value, count, 26, "abcdefghijklmnopqrstuvwxyz");
}
static char *decimal(char *out, uint64_t value, int count) {
    return digits(out, value, count, 10, "0123456789");
}
static char *hex(char *out, uint64_t value, int count) {
    return digits(out, value, count, 16, "0123456789ABCDEF");
}

/* From 11 to 28 bytes. The number's own letters keep it distinct. */
static char *domain(char *out, uint64_t number) {
    static const char *const endings[] = {".com", ".com",   ".net", ".org",
                                          ".de",  ".co.uk", ".io",  ".info"};
    uint64_t noise = scramble(~number);
    return stpcpy(letters(letters(out, noise >> 8, 1 + (int)(noise % 15)), number, 7),
                  endings[noise >> 61]);
}

/* An odd multiplier keeps them distinct. */
static char *ipv4(char *out, uint64_t number) {
    uint32_t address = (uint32_t)number * 2654435761u;
    return out + sprintf(out, "%u.%u.%u.%u", address >> 24, address >> 16 & 255, address >> 8 & 255,
                         address & 255);
}

static char *ipv6(char *out, uint64_t a, uint64_t b) {
    out = stpcpy(out, "2001:db8");
    for (int i = 0; i < 4; i++) out = hex(stpcpy(out, ":"), a >> 16 * i, 4);
    return hex(stpcpy(out, b % 2 ? "::" : ":1:"), b >> 8, 3);
}

static char *record(char *out, char shape, uint64_t number) {
    uint64_t a = scramble(number + 1), b = scramble(a);
    switch (shape) {
    case 'd': return domain(out, number);
    case 'w': return domain(number % 10 ? out : stpcpy(out, "*."), number);
    case 'b': return domain(stpcpy(out, "0.0.0.0 "), number);
    case '4': return ipv4(out, number);
    case '6': return ipv6(out, a, b);
    case 'p':
        return decimal(stpcpy(hex(hex(hex(out, a, 16), b, 16), a + b, 8), ":"), b,
                       1 + (int)(a % 3));
    case 's': return decimal(out, number, 10);
    case 'i': return decimal(out, a >> 4, 19);
    case 'h': return hex(hex(hex(hex(out, a, 16), b, 16), a + b, 16), a * b, 16);
    case 'u':
        out = hex(stpcpy(hex(stpcpy(hex(out, a >> 32, 8), "-"), a >> 16, 4), "-"), a, 4);
        return hex(stpcpy(hex(stpcpy(out, "-"), b >> 48, 4), "-"), b, 12);
    case 'l':
        out = domain(stpcpy(out, "https://www."), number);
        for (uint64_t parts = 1 + a % 10; parts--;) out = letters(stpcpy(out, "/"), b + parts, 11);
        return out;
    case 'c':
        return decimal(stpcpy(domain(stpcpy(decimal(out, a, 7), ","), number), ",2026-01-"), b, 2);
    case 'q':
        return stpcpy(
            decimal(stpcpy(domain(stpcpy(decimal(stpcpy(out, "\""), a, 7), "\",\""), number),
                           "\",\"2026-01-"),
                    b, 2),
            "\"");
    case 'j':
        return stpcpy(
            domain(stpcpy(decimal(stpcpy(out, "{\"id\":1"), a, 6), ",\"key\":\""), number),
            "\",\"seen\":\"2026-01-02\"}");
    default: abort();
    }
}

int main(int argc, char **argv) {
    static char buffer[1 << 16];
    if (argc < 4) {
        fputs("usage: generate SHAPE FIRST COUNT [DISTINCT]\nshapes: domains wildcards blocked 4 6 "
              "pwned sorted ints hex uuids long csv quoted jsonl raw\n",
              stderr);
        return 2;
    }
    uint64_t first = strtoull(argv[2], NULL, 10), count = strtoull(argv[3], NULL, 10),
             distinct = argc > 4 ? strtoull(argv[4], NULL, 10) : count;
    for (uint64_t i = 0; i < count;) {
        char *out = buffer;
        for (; i < count && out < buffer + sizeof buffer - 512; i++)
            if (*argv[1] == 'r') out = mempcpy(out, &(uint64_t){scramble(first + i + 1) >> 4}, 8);
            else out = stpcpy(record(out, *argv[1], first + i % distinct), "\n");
        if (fwrite(buffer, (size_t)(out - buffer), 1, stdout) != 1) return 1;
    }
    return 0;
}
