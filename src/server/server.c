#include "server/server.h"

#include "core/folder.h"
#include "core/log.h"
#include "core/output.h"
#include "devices/gpu/driver.h"
#include "server/child.h"
#include "server/http.h"
#include "server/queue.h"
#include "server/state.h"

#include <errno.h>
#include <libgen.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

KC_EMBED(kc_web_folder, "src/server/web_folder.embedded");

enum { HOUSEKEEPING_SECONDS = 3600 };

static kc_status locate_program(kc_server *server, kc_error *error)
{
    if (!realpath("/proc/self/exe", server->program.text))
        return kc_fail(error, "cannot find this program's file: %s; is /proc mounted?",
                       strerror(errno));
    kc_path copy = server->program;
    const char *folder = dirname(copy.text), *chosen = getenv("KINCC_WEB");
    kc_path places[] = {kc_path_of("%s", chosen ? chosen : ""), kc_path_of("%s/web/dist", folder),
                        kc_path_of("%s/../share/kincc/web", folder),
                        kc_path_of("%s", kc_web_folder)};
    for (size_t i = 0; i < KC_COUNT_OF(places); i++) {
        kc_path page = kc_path_of("%s/index.html", places[i].text);
        if (kc_path_if_present(&page) && realpath(places[i].text, server->assets.text))
            return KC_OK;
    }
    server->assets.text[0] = '\0';
    kc_log_warning("the explorer's files are not in %s, so only the API is served", kc_web_folder);
    return KC_OK;
}

/* `path` is as the user gave it in the folder `home`. A NULL one leaves `absolute` as it is. */
static kc_status resolve(const char *home, const char *path, kc_path *absolute, kc_error *error)
{
    if (!path)
        return KC_OK;
    kc_path joined = kc_path_of("%s/%s", *path == '/' ? "" : home, path);
    if (!realpath(joined.text, absolute->text))
        return kc_fail(error, "%s: cannot read: %s; check the path", path, strerror(errno));
    return KC_OK;
}

/* Its id follows from its path, so that links to it outlast a restart. */
static kc_status offer_network(kc_server *server, const char *home, const char *given, kc_id *id,
                               kc_error *error)
{
    kc_path named, annotations = {""}, modules = {""};
    struct stat facts;
    KC_CHECK(resolve(home, given, &named, error));
    bool is_folder = stat(named.text, &facts) == 0 && S_ISDIR(facts.st_mode);
    kc_path network = kc_path_of("%s%s", named.text, is_folder ? "/network.h5" : "");
    snprintf(id->text, sizeof id->text, "%012llx",
             (unsigned long long)XXH3_64bits(network.text, strlen(network.text)) >> 16);
    kc_path copy = network;
    const char *file = strrchr(network.text, '/') + 1, *folder = dirname(copy.text);
    if (strcmp(file, "network.h5") == 0) {
        annotations = kc_path_of("%s/" KC_WORKFLOW_ANNOTATIONS, folder);
        modules = kc_path_of("%s/" KC_WORKFLOW_MODULES, folder);
    }
    KC_CHECK(resolve(home, server->options.annotations, &annotations, error));
    KC_CHECK(resolve(home, server->options.modules, &modules, error));
    kc_browser_files files = {.network = network.text,
                              .annotations = kc_path_if_present(&annotations),
                              .modules = kc_path_if_present(&modules)};
    return kc_network_cache_add(&server->cache, id->text, strrchr(named.text, '/') + 1, NULL,
                                &files, error);
}

static kc_status offer_networks(kc_server *server, const char *home, kc_error *error)
{
    for (int i = 0; i < server->options.network_count; i++) {
        kc_id id;
        kc_cached_network *cached = NULL;
        KC_CHECK(offer_network(server, home, server->options.networks[i], &id, error));
        if (!server->options.state)
            KC_CHECK(kc_network_cache_acquire(&server->cache, id.text, &cached, error));
        kc_network_cache_release(&server->cache, cached);
    }
    return KC_OK;
}

/* Through a file of the user's own, as everyone can read a command line. */
static void open_browser(const char *folder, const char *url)
{
    kc_path page = kc_path_of("%s/open.html", folder);
    FILE *file = fopen(page.text, "we");
    if (file)
        fprintf(file, "<!doctype html><meta http-equiv=refresh content='0; url=%s'>\n", url);
    if (!file || fclose(file) != 0 || !kc_child_detach((char *[]){"xdg-open", page.text, NULL}))
        kc_log_warning("cannot open a browser");
}

static kc_status announce(const kc_server *server, const char *folder, const char *url,
                          kc_error *error)
{
    const kc_server_options *options = &server->options;
    kc_path link = kc_path_of("%s#token=%s", url, server->token);
    if (options->state)
        kc_log_info("listening; the token is in %s/token", options->state);
    else
        kc_log_info("open this address in a browser; Ctrl-C ends the viewer");
    if (puts(options->state ? url : link.text) < 0 || fflush(stdout) != 0)
        return kc_output_fail("stdout", errno, error);
    if (options->open_browser)
        open_browser(folder, link.text);
    return KC_OK;
}

static void tune_process(sigset_t *endings)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = KC_MAX(files.rlim_cur, KC_MIN(files.rlim_max, 32768));
        setrlimit(RLIMIT_NOFILE, &files);
    }
    /* Or each connection's thread would keep the memory of its largest answer. */
    mallopt(M_ARENA_MAX, 4);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(endings);
    sigaddset(endings, SIGINT);
    sigaddset(endings, SIGTERM);
    if (signal(SIGHUP, SIG_DFL) == SIG_IGN) /* as under nohup */
        signal(SIGHUP, SIG_IGN);
    else
        sigaddset(endings, SIGHUP);
}

kc_status kc_server_run(const kc_server_options *options, kc_error *error)
{
    kc_status status;
    kc_server server = {.options = *options, .cache.lock = PTHREAD_MUTEX_INITIALIZER};
    kc_listener listener;
    kc_path home, temporary = {""};
    struct MHD_Daemon *daemon = NULL;
    sigset_t endings;
    tune_process(&endings);
    KC_TRY(kc_listener_open(&listener, options, error));
    server.is_loopback = listener.is_loopback;
    KC_TRY(locate_program(&server, error));
    KC_TRY(resolve(".", ".", &home, error));
    if (options->state)
        KC_TRY(kc_queue_create(&server.queue, &server, error));
    else
        KC_TRY(kc_state_make_temporary(&temporary, error));
    KC_TRY(kc_state_open(&server, options->state ? options->state : temporary.text, error));
    KC_TRY(offer_networks(&server, home.text, error));
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    if (server.queue)
        KC_TRY(kc_queue_start(server.queue, error));
    KC_TRY(kc_http_start(&daemon, &server, &listener, error));
    KC_TRY(announce(&server, temporary.text, listener.url, error));
    do
        kc_state_expire_uploads(&server);
    while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = HOUSEKEEPING_SECONDS}) < 0);
    if (server.queue)
        kc_log_info("stopping; unfinished jobs resume at the next start");
cleanup:
    server.is_stopping = true;
    kc_queue_stop(server.queue);
    if (daemon)
        MHD_stop_daemon(daemon);
    kc_queue_free(server.queue);
    kc_network_cache_forget(&server.cache, NULL);
    kc_database_close(server.database);
    kc_lock_release(server.lock);
    kc_listener_close(&listener);
    if (*temporary.text)
        kc_folder_remove(temporary.text);
    return status;
}
