#include "pipeline/release/http.h"

#include "pipeline/release/files.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    STALLED_BELOW = 1024,     /* bytes a second */
    MAX_OVERHEAD = 256 << 10, /* headers, and the bodies of redirects */
    RECEIVE_BUFFER = 512 << 10,
    MAX_REDIRECTS = 5,
};

struct http {
    CURL *curl;
    CURLU *url;
    char *path, *place;
    struct curl_slist *no_cache;
    char failure[CURL_ERROR_SIZE];

    /* Of the present attempt: */
    struct receiver *receiver;
    uint64_t header_bytes;
    bool body_began;
};

bool receiver_take(void *context, const void *bytes, size_t size) {
    struct receiver *receiver = context;
    receiver->overran = size > receiver->limit - receiver->size;
    if (receiver->overran) return false;
    receiver->append(receiver, bytes, size);
    receiver->size += size;
    receiver->received += size;
    return true;
}

void receiver_clear(struct receiver *receiver) {
    receiver->clear(receiver);
    receiver->size = 0;
    receiver->overran = false;
}

static long status_of(const struct http *http) {
    long status = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context) {
    struct http *http = context;
    long status = status_of(http);
    if (status != 200 && status != 206) return 0;
    if (!http->body_began && status == 200 && http->receiver->size) receiver_clear(http->receiver);
    http->body_began = true;
    return receiver_take(http->receiver, bytes, one * size) ? size : 0;
}

static size_t on_header(char *bytes, size_t one, size_t size, void *context) {
    struct http *http = context;
    (void)bytes;
    http->receiver->overran |= (http->header_bytes += one * size) > MAX_OVERHEAD;
    return http->receiver->overran ? 0 : size;
}

/* libcurl reads the body of a redirect to its end, and on_body never sees it. */
static int on_progress(void *context, curl_off_t total, curl_off_t read, curl_off_t to_send,
                       curl_off_t sent) {
    struct http *http = context;
    (void)total, (void)to_send, (void)sent;
    return http->receiver->overran |= (uint64_t)read > http->receiver->limit + MAX_OVERHEAD;
}

static void must_curl(CURLcode code) {
    if (code) fatal(EXIT_SYSTEM, "libcurl: %s", curl_easy_strerror(code));
}

static void must_url(CURLUcode code) {
    if (code)
        fatal(code == CURLUE_OUT_OF_MEMORY ? EXIT_SYSTEM : EXIT_REFUSED, "the URL is not valid: %s",
              curl_url_strerror(code));
}

#define SET(option, value) must_curl(curl_easy_setopt(http->curl, CURLOPT_##option, value))

static void parse_url(struct http *http, const char *url) {
    static const CURLUPart hidden[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY,
                                       CURLUPART_FRAGMENT};
    http->url = must_have(curl_url());
    must_url(curl_url_set(http->url, CURLUPART_URL, url, 0));
    must_url(curl_url_get(http->url, CURLUPART_PATH, &http->path, 0));
    CURLU *bare = must_have(curl_url_dup(http->url));
    for (size_t i = 0; i < sizeof hidden / sizeof *hidden; i++)
        must_url(curl_url_set(bare, hidden[i], NULL, 0));
    must_url(curl_url_get(bare, CURLUPART_URL, &http->place, 0));
    curl_url_cleanup(bare);
}

static void trim_slashes(char *text) {
    for (size_t length = strlen(text); length && text[length - 1] == '/';) text[--length] = 0;
}

struct http *http_open(const char *url, unsigned timeout, const char *ca_file) {
    must_curl(curl_global_init(CURL_GLOBAL_DEFAULT));
    struct http *http = allocate(1, sizeof *http);
    parse_url(http, url);
    trim_slashes(http->path);
    trim_slashes(http->place);
    http->no_cache = must_have(curl_slist_append(NULL, "Cache-Control: no-cache"));
    http->curl = must_have(curl_easy_init());
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    SET(REDIR_PROTOCOLS_STR, "http,https");
#else
    SET(REDIR_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    SET(FOLLOWLOCATION, 1L);
    SET(MAXREDIRS, (long)MAX_REDIRECTS);
    SET(FAILONERROR, 1L);
    SET(USERAGENT, "xorpack/" XORPACK_VERSION);
    SET(CONNECTTIMEOUT, (long)timeout);
    SET(LOW_SPEED_LIMIT, (long)STALLED_BELOW);
    SET(LOW_SPEED_TIME, (long)timeout);
    SET(BUFFERSIZE, (long)RECEIVE_BUFFER);
    SET(ERRORBUFFER, http->failure);
    SET(WRITEFUNCTION, on_body);
    SET(WRITEDATA, http);
    SET(HEADERFUNCTION, on_header);
    SET(HEADERDATA, http);
    SET(XFERINFOFUNCTION, on_progress);
    SET(XFERINFODATA, http);
    SET(NOPROGRESS, 0L);
    if (ca_file) SET(CAINFO, ca_file);
    return http;
}

void http_close(struct http *http) {
    if (!http) return;
    curl_easy_cleanup(http->curl);
    curl_url_cleanup(http->url);
    curl_slist_free_all(http->no_cache);
    curl_free(http->path);
    curl_free(http->place);
    free(http);
    curl_global_cleanup();
}

const char *http_place(const struct http *http) { return http->place; }
const char *http_failure(const struct http *http) { return http->failure; }

static CURLcode perform(struct http *http, const char *file, struct receiver *receiver) {
    char range[24], *url;
    snprintf(range, sizeof range, "%" PRIu64 "-", receiver->size);
    must_url(curl_url_set(http->url, CURLUPART_PATH, path_join(http->path, file).text, 0));
    must_url(curl_url_get(http->url, CURLUPART_URL, &url, 0));
    SET(URL, url);
    curl_free(url);
    SET(RANGE, receiver->size ? range : NULL);
    /* The other files never change, so caches may keep them for ever. */
    SET(HTTPHEADER, strcmp(file, SIGNATURE_FILE) ? NULL : http->no_cache);
    http->receiver = receiver;
    http->header_bytes = 0;
    http->body_began = false;
    return curl_easy_perform(http->curl);
}

enum outcome http_get(struct http *http, const char *file, struct receiver *receiver) {
    CURLcode code = perform(http, file, receiver);
    long status = status_of(http);
    if (receiver->overran) return FETCH_ENDED;
    if (status == 416 && receiver->size) return FETCH_ENDED; /* its file is shorter than our part */
    bool served = status == 200 || status == 206;
    if (!served && (!code || code == CURLE_HTTP_RETURNED_ERROR || code == CURLE_WRITE_ERROR)) {
        snprintf(http->failure, sizeof http->failure, "the server answered %ld", status);
        return status >= 500 || status == 408 || status == 429 ? FETCH_BROKEN : FETCH_HOPELESS;
    }
    if (!code) {
        curl_off_t length = -1;
        curl_easy_getinfo(http->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
        snprintf(http->failure, sizeof http->failure, "the reply ended early");
        return status == 200 && length >= 0 ? FETCH_ENDED : FETCH_UNSURE;
    }
    if (!*http->failure)
        snprintf(http->failure, sizeof http->failure, "%s", curl_easy_strerror(code));
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                   code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_UNSUPPORTED_PROTOCOL
               ? FETCH_HOPELESS
               : FETCH_BROKEN;
}
