#include "formats/source/netmask.h"

#include "formats/source/text/text.h"

unsigned netmask_length(struct text mask) {
    ip_address address;
    if (!text_starts(mask, TEXT("255.")) || !address_parse(mask, &address)) return 0;
    uint32_t hosts = ~(uint32_t)address;
    return hosts & (hosts + 1) ? 0 : IPV4_BITS - (unsigned)__builtin_popcount(hosts);
}

unsigned masked_network(struct text text, struct text *address) {
    text = text_trim(text);
    *address = text_first(text, text_span_until(text, "/ \t"));
    struct text mask = text_trim(text_from(text, address->length));
    bool slash = text_take(&mask, TEXT("/"));
    unsigned length = netmask_length(text_trim(mask));
    ip_address first;
    if (!length || text_holds(*address, TEXT(":")) || !address_parse(*address, &first)) return 0;
    return slash || !(first & host_mask(ADDRESS_BITS - IPV4_BITS + length)) ? length : 0;
}
