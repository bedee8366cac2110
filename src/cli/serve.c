/* kincc serve and kincc view: the server with its queue, and the same on one network. */
#include "core/command.h"

#include "server/server.h"

#include <xxhash.h>

typedef struct {
    kc_server_options server;
    bool no_browser;
} server_settings;

#define FIELD(field) .offset = offsetof(server_settings, server.field)

/* clang-format off */
static const kc_option serve_options[] = {
    {.name = "state", .kind = KC_OPTION_TEXT, FIELD(state), .placeholder = "DIR", .required = true,
     .help = "the folder for the token, the queue and the results; it is made if need be"},
    {.name = "port", .kind = KC_OPTION_INT, FIELD(port), .placeholder = "N", .max = 65535,
     .initial = "8642", .help = "the port; 0 takes a free one"},
    {.name = "listen", .kind = KC_OPTION_TEXT, FIELD(address), .placeholder = "ADDRESS",
     .initial = "127.0.0.1", .help = "any but a loopback address needs TLS or --allow-plain-http"},
    {.name = "tls-cert", .kind = KC_OPTION_TEXT, FIELD(certificate), .placeholder = "FILE",
     .help = "serve HTTPS with this PEM certificate chain"},
    {.name = "tls-key", .kind = KC_OPTION_TEXT, FIELD(key), .placeholder = "FILE",
     .help = "its private key"},
    {.name = "allow-plain-http", .kind = KC_OPTION_SWITCH, FIELD(allow_plain_http),
     .help = "let the token and the data cross the network unencrypted"},
    {.name = "hosts", .kind = KC_OPTION_TEXT, FIELD(hosts), .placeholder = "NAME[,...]",
     .help = "further names by which clients reach this server"},
    {0},
};

static const kc_option queue_options[] = {
    {.name = "devices", .kind = KC_OPTION_TEXT, FIELD(devices), .placeholder = "LIST",
     .initial = "auto", .help = "each runs one job at a time, as in cuda:0,cuda:1,cpu; auto takes "
                                "every GPU, or else the CPU"},
    {.name = "launcher", .kind = KC_OPTION_TEXT, FIELD(launcher), .placeholder = "COMMAND",
     .help = "start each job through this, as in 'mpirun -np 4'"},
    {.name = "max-upload", .kind = KC_OPTION_SIZE, FIELD(max_upload), .placeholder = "SIZE",
     .initial = "16G", .help = "the largest file that a client may send"},
    {.name = "max-queue", .kind = KC_OPTION_INT, FIELD(max_queue), .placeholder = "N", .min = 1,
     .max = 100000, .initial = "100", .help = "most jobs that may wait"},
    {.name = "max-connections", .kind = KC_OPTION_INT, FIELD(max_connections), .placeholder = "N",
     .min = 1, .max = 8192, .initial = "256", .help = "most clients' connections at once"},
    {0},
};

static const kc_option view_options[] = {
    {.name = "amx", .kind = KC_OPTION_TEXT, FIELD(annotations), .placeholder = "TABLE",
     .help = "sample annotations, to colour scatter plots by"},
    {.name = "modules", .kind = KC_OPTION_TEXT, FIELD(modules), .placeholder = "TABLE",
     .help = "the membership.tsv of kincc modules, to colour genes by"},
    {.name = "port", .kind = KC_OPTION_INT, FIELD(port), .placeholder = "N", .max = 65535,
     .help = "the port; 0 takes a free one (default: the same for the same path)"},
    {.name = "no-browser", .kind = KC_OPTION_SWITCH, .offset = offsetof(server_settings, no_browser),
     .help = "only print the address"},
    {0},
};
/* clang-format on */

static const kc_option_group serve_groups[] = {
    {"Options", serve_options, .offset = 0}, {"Jobs and limits", queue_options, .offset = 0}, {0}};
static const kc_option_group view_groups[] = {{"Options", view_options, .offset = 0}, {0}};

static kc_status serve(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    server_settings *settings = untyped;
    settings->server.networks = arguments->operands;
    settings->server.network_count = arguments->operand_count;
    return kc_server_run(&settings->server, error);
}

/* So that links work again in the next run. Linux hands out none of these ports by itself. */
static int32_t port_of(const char *path)
{
    enum { FIRST = 20000, COUNT = 12000 };
    kc_path absolute;
    if (realpath(path, absolute.text))
        path = absolute.text;
    return FIRST + (int32_t)(XXH3_64bits(path, strlen(path)) % COUNT);
}

static kc_status view(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    server_settings *settings = untyped;
    settings->server.address = "127.0.0.1";
    settings->server.max_connections = 256;
    settings->server.is_port_a_wish = !kc_options_given(arguments, "port");
    if (settings->server.is_port_a_wish)
        settings->server.port = port_of(arguments->operands[0]);
    settings->server.open_browser =
        !settings->no_browser && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY"));
    return serve(settings, arguments, error);
}

const kc_command kc_serve_command = {
    .name = "serve",
    .summary = "run a lab's job queue, with the explorer in the browser",
    .synopsis = "--state DIR [OPTIONS] [NET.h5...]",
    .description =
        "Takes matrices from browsers and from kincc submit, runs their jobs in turn on this "
        "machine's devices, and lets people explore the networks. It prints its address. Clients "
        "need the token in DIR/token. A job that was accepted survives any crash, and resumes.\n"
        "Networks named on the command line are offered too, from where they lie.",
    .groups = serve_groups,
    .settings_size = sizeof(server_settings),
    .max_operands = INT_MAX,
    .run = serve,
};

const kc_command kc_view_command = {
    .name = "view",
    .summary = "explore a network in the browser",
    .synopsis = "NET.h5|DIR [OPTIONS]",
    .description = "Opens the explorer on one network, or on the folder that kincc network wrote, "
                   "until Ctrl-C. It listens on this machine alone, and changes no file of yours.",
    .groups = view_groups,
    .settings_size = sizeof(server_settings),
    .min_operands = 1,
    .max_operands = 1,
    .run = view,
};
