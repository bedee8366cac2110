/* One HTTP request, and its answer. */
#ifndef KC_SERVER_CALL_H
#define KC_SERVER_CALL_H

#include "server/browse/browser.h"
#include "server/server.h"

#include <microhttpd.h>

enum { KC_MAX_PAGE = 10000 };

typedef struct {
    kc_server *server;
    struct MHD_Connection *connection;
    const struct kc_route *route;
    char id[64], item[NAME_MAX + 1]; /* the first and second variable parts of the path */
    char root[64]; /* the way from the path to the first page, also under a proxy's prefix */
    bool lacks_token;
    double started_at;
    kc_bytes text;
    json_t *body; /* an object, for routes that take one */
    kc_cached_network *cached;
    kc_browser *browser; /* for routes on a network */
    struct {
        kc_id id;
        FILE *file; /* until it is stored */
    } upload;
    uint64_t received;

    unsigned code;
    struct MHD_Response *response;
    kc_error error;
    char header_value[80]; /* of the one header that a refusal may add */
    const char *header;
} kc_call;

/* A handler replies, or fails with `call->error` filled. Unless it names a code, a usage error is
 * 400 and a failure 500. */
typedef kc_status kc_handler(kc_call *call);

#define kc_refuse(call, http_code, ...)                                                            \
    ((call)->code = (http_code), kc_fail(&(call)->error, __VA_ARGS__))

/* Both take over their answer, which is NULL if memory ran out. */
kc_status kc_reply(kc_call *call, unsigned code, struct MHD_Response *response, const char *type);
kc_status kc_reply_json(kc_call *call, unsigned code, json_t *answer);
kc_status kc_reply_nothing(kc_call *call);

/* Replies 200 with what `write` prints. */
kc_status kc_reply_printed(kc_call *call, const char *type,
                           kc_status (*write)(kc_call *call, const void *context, FILE *stream),
                           const void *context);

/* Turns a handler's failure into its answer: JSON, or a page if a browser went to the address. */
void kc_reply_error(kc_call *call, kc_status status);

/* NULL if absent. */
const char *kc_call_header(const kc_call *call, const char *name);
const char *kc_call_argument(const kc_call *call, const char *name);

/* These leave the value as it is if the request has none. */
kc_status kc_call_real(kc_call *call, const char *name, double min, double max,
                       double *value) KC_MUST_USE;
kc_status kc_call_integer(kc_call *call, const char *name, int64_t min, int64_t max,
                          int64_t *value) KC_MUST_USE;
kc_status kc_call_body_text(kc_call *call, const char *key, bool is_required,
                            const char **text) KC_MUST_USE;

kc_status kc_call_page(kc_call *call, kc_paging *page) KC_MUST_USE;

/* A usage error if the body has a key that is not in this list, which NULL ends. */
kc_status kc_call_allow_keys(kc_call *call, const char *const *keys) KC_MUST_USE;

/* A page of `columns` from `table`, newest first. `adjust`, if given, sees each row. */
kc_status kc_reply_rows(kc_call *call, const char *columns, const char *table,
                        void (*adjust)(kc_server *server, json_t *row));

#endif
