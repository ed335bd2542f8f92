#include "pipeline/release/http.h"

#include "pipeline/release/directory.h"
#include "shard/bytes.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum {
    STALLED_BELOW = 1024,     /* bytes a second */
    MAX_OVERHEAD = 256 << 10, /* headers, and the bodies of redirects */
    RECEIVE_BUFFER = 512 << 10,
    MAX_REDIRECTS = 5,
};

struct transfer {
    struct receiver *receiver;
    uint64_t header_bytes;
    bool body_began;
    xorpack_status status; /* of the receiver */
    xorpack_error *error;
};

struct http {
    CURL *curl;
    CURLU *url;
    char *path, *place;
    char failure[CURL_ERROR_SIZE];
    struct transfer transfer;
};

/* Digests and ranges are of a file's own bytes, so no server may compress it on the way. Only the
 * signature ever changes, so caches may keep the other files for ever. */
static struct curl_slist blob_headers = {"Accept-Encoding: identity", NULL};
static struct curl_slist signature_headers = {"Cache-Control: no-cache", &blob_headers};

static long answer_of(const struct http *http) {
    long answer = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &answer);
    return answer;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context) {
    struct http *http = context;
    struct transfer *transfer = &http->transfer;
    long answer = answer_of(http);
    if (answer != 200 && answer != 206) return 0;
    if (!transfer->body_began && answer == 200 && transfer->receiver->size)
        transfer->status = receiver_clear(transfer->receiver, transfer->error);
    transfer->body_began = true;
    if (!transfer->status)
        transfer->status = receiver_take(transfer->receiver, bytes, one * size, transfer->error);
    return transfer->status ? 0 : size;
}

static size_t on_header(char *bytes, size_t one, size_t size, void *context) {
    struct transfer *transfer = context;
    (void)bytes;
    transfer->header_bytes += one * size;
    if (transfer->header_bytes > MAX_OVERHEAD) transfer->receiver->overran = true;
    return transfer->receiver->overran ? 0 : size;
}

/* libcurl reads the body of a redirect to its end, and on_body never sees it. */
static int on_progress(void *context, curl_off_t total, curl_off_t read, curl_off_t to_send,
                       curl_off_t sent) {
    struct receiver *receiver = ((struct transfer *)context)->receiver;
    (void)total;
    (void)to_send;
    (void)sent;
    if ((uint64_t)read > receiver->limit + MAX_OVERHEAD) receiver->overran = true;
    return receiver->overran;
}

static xorpack_status check_curl(CURLcode code, xorpack_error *error) {
    if (!code) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_IO, "libcurl: %s", curl_easy_strerror(code));
}

/* The URL is not shown, since we could not tell which parts of it are secret. */
static xorpack_status check_url(CURLUcode code, xorpack_error *error) {
    if (!code) return XORPACK_OK;
    if (code == CURLUE_OUT_OF_MEMORY) return error_no_memory(error);
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "the URL is not valid: check its host and port, and percent-encode the rest");
}

#define SET(option, value)                                                                         \
    TRY(check_curl(curl_easy_setopt(http->curl, CURLOPT_##option, value), error))

static void trim_slashes(char *text) {
    for (size_t length = strlen(text); length && text[length - 1] == '/';) text[--length] = 0;
}

static CURLUcode without_secrets(CURLU *url, char **place) {
    static const CURLUPart hidden[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY,
                                       CURLUPART_FRAGMENT};
    CURLU *bare = curl_url_dup(url);
    CURLUcode code = bare ? CURLUE_OK : CURLUE_OUT_OF_MEMORY;
    for (size_t i = 0; !code && i < COUNT_OF(hidden); i++)
        code = curl_url_set(bare, hidden[i], NULL, 0);
    if (!code) code = curl_url_get(bare, CURLUPART_URL, place, 0);
    curl_url_cleanup(bare);
    return code;
}

static xorpack_status parse_url(struct http *http, const char *url, xorpack_error *error) {
    TRY(check_url(curl_url_set(http->url, CURLUPART_URL, url, 0), error));
    TRY(check_url(curl_url_get(http->url, CURLUPART_PATH, &http->path, 0), error));
    TRY(check_url(without_secrets(http->url, &http->place), error));
    trim_slashes(http->path);
    trim_slashes(http->place);
    return XORPACK_OK;
}

static xorpack_status set_trust(struct http *http, const char *ca_file, xorpack_error *error) {
    bool secure = !strncasecmp(http->place, "https:", strlen("https:"));
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    SET(REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
#else
    SET(REDIR_PROTOCOLS, (long)(secure ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    if (!ca_file) return XORPACK_OK;
    SET(CAINFO, ca_file);
    /* The system's folder of authorities. This fails only where libcurl can use no such folder. */
    curl_easy_setopt(http->curl, CURLOPT_CAPATH, NULL);
    return XORPACK_OK;
}

static xorpack_status set_transfers(struct http *http, unsigned timeout, xorpack_error *error) {
    SET(FOLLOWLOCATION, 1L);
    SET(MAXREDIRS, (long)MAX_REDIRECTS);
    SET(USERAGENT, "xorpack/" XORPACK_VERSION);
    SET(CONNECTTIMEOUT, (long)timeout);
    SET(LOW_SPEED_LIMIT, (long)STALLED_BELOW);
    SET(LOW_SPEED_TIME, (long)timeout);
    SET(BUFFERSIZE, (long)RECEIVE_BUFFER);
    SET(ERRORBUFFER, http->failure);
    SET(WRITEFUNCTION, on_body);
    SET(WRITEDATA, http);
    SET(HEADERFUNCTION, on_header);
    SET(HEADERDATA, &http->transfer);
    SET(XFERINFOFUNCTION, on_progress);
    SET(XFERINFODATA, &http->transfer);
    SET(NOPROGRESS, 0L);
    return XORPACK_OK;
}

xorpack_status http_open(struct http **out, const char *url, unsigned timeout, const char *ca_file,
                         xorpack_error *error) {
    *out = NULL;
    TRY(check_curl(curl_global_init(CURL_GLOBAL_DEFAULT), error));
    struct http *http = calloc(1, sizeof *http);
    if (!http) {
        curl_global_cleanup();
        return error_no_memory(error);
    }
    *out = http;
    http->url = curl_url();
    http->curl = curl_easy_init();
    if (!http->url || !http->curl) return error_no_memory(error);
    TRY(parse_url(http, url, error));
    TRY(set_trust(http, ca_file, error));
    return set_transfers(http, timeout, error);
}

void http_close(struct http *http) {
    if (!http) return;
    curl_easy_cleanup(http->curl);
    curl_url_cleanup(http->url);
    curl_free(http->path);
    curl_free(http->place);
    free(http);
    curl_global_cleanup();
}

const char *http_place(const struct http *http) { return http->place; }

static xorpack_status set_request(struct http *http, const char *file, uint64_t offset,
                                  xorpack_error *error) {
    char range[24], *url;
    snprintf(range, sizeof range, "%" PRIu64 "-", offset);
    SET(RANGE, offset ? range : NULL);
    SET(HTTPHEADER, strcmp(file, SIGNATURE_FILE) ? &blob_headers : &signature_headers);
    struct path path = path_join(http->path, file);
    TRY(check_url(curl_url_set(http->url, CURLUPART_PATH, path.text, 0), error));
    TRY(check_url(curl_url_get(http->url, CURLUPART_URL, &url, 0), error));
    CURLcode code = curl_easy_setopt(http->curl, CURLOPT_URL, url);
    curl_free(url);
    return check_curl(code, error);
}

static struct fetch_result judge_refusal(struct http *http, long answer) {
    curl_off_t wait = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &wait);
    snprintf(http->failure, sizeof http->failure, "the server answered %ld", answer);
    bool passing = answer >= 500 || answer == 408 || answer == 429;
    return (struct fetch_result){passing ? FETCH_BROKEN : FETCH_HOPELESS, http->failure,
                                 wait > 0 ? (uint64_t)wait : 0};
}

static struct fetch_result judge(struct http *http, CURLcode code) {
    const struct receiver *receiver = http->transfer.receiver;
    long answer = answer_of(http);
    bool served = answer == 200 || answer == 206;
    bool shorter_than_our_part = answer == 416 && receiver->size;
    if (receiver->overran || shorter_than_our_part)
        return (struct fetch_result){.outcome = FETCH_ENDED};
    if (!served && (!code || code == CURLE_WRITE_ERROR)) return judge_refusal(http, answer);
    if (!code) {
        curl_off_t length = -1;
        curl_easy_getinfo(http->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
        return (struct fetch_result){answer == 200 && length >= 0 ? FETCH_ENDED : FETCH_UNSURE,
                                     "the reply ended early", 0};
    }
    if (code == CURLE_UNSUPPORTED_PROTOCOL && answer / 100 == 3)
        return (struct fetch_result){FETCH_HOPELESS, "the server redirects away from https", 0};
    bool hopeless = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                    code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_UNSUPPORTED_PROTOCOL;
    return (struct fetch_result){hopeless ? FETCH_HOPELESS : FETCH_BROKEN,
                                 *http->failure ? http->failure : curl_easy_strerror(code), 0};
}

xorpack_status http_get(struct http *http, const char *file, struct receiver *receiver,
                        struct fetch_result *result, xorpack_error *error) {
    TRY(set_request(http, file, receiver->size, error));
    http->transfer = (struct transfer){.receiver = receiver, .error = error};
    *result = judge(http, curl_easy_perform(http->curl));
    return receiver->overran ? XORPACK_OK : http->transfer.status;
}
