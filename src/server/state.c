#include "server/state.h"

#include "core/folder.h"
#include "core/json.h"
#include "core/log.h"
#include "core/output.h"
#include "server/inputs.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define VIEWER_PREFIX "kincc-view-"
enum { TOKEN_DIGITS = 64, SHORTEST_TOKEN = 16 };

static kc_status lock_folder(kc_server *server, kc_error *error)
{
    int refusal = kc_lock_take(&server->lock, "lock", true);
    if (refusal == EWOULDBLOCK)
        return kc_fail(error,
                       "another kincc serve is using it; stop that one, or give another --state");
    return refusal ? kc_output_fail("lock", refusal, error) : KC_OK;
}

kc_status kc_state_read_token(const char *path, char *token, kc_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return kc_fail(error, "%s: cannot read the token: %s; ask the server's operator for it",
                       path, strerror(errno));
    char text[KC_MAX_TOKEN_BYTES + 8] = "";
    size_t length = fread(text, 1, sizeof text - 1, file), end = 0;
    fclose(file);
    const char *start = text + strspn(text, "\xef\xbb\xbf \t\r\n");
    while (isgraph((unsigned char)start[end]))
        end++;
    if (end == 0 || end > KC_MAX_TOKEN_BYTES ||
        start + end + strspn(start + end, " \t\r\n") != text + length)
        return kc_fail(error,
                       "%s: not a token; the file should hold one word, as the file token "
                       "in the server's state folder does",
                       path);
    memcpy(token, start, end);
    token[end] = '\0';
    return KC_OK;
}

static kc_status open_token(char *token, kc_error *error)
{
    struct stat facts;
    if (stat("token", &facts) == 0) {
        if (facts.st_mode & S_IRWXO)
            return kc_fail(error, "every user can reach its token; delete that file for a new one");
        KC_CHECK(kc_state_read_token("token", token, error));
        if (strlen(token) < SHORTEST_TOKEN)
            return kc_fail(error, "its token is too short; delete that file for a new one");
        return KC_OK;
    }
    kc_output output;
    kc_random_digits(token, TOKEN_DIGITS);
    KC_CHECK(kc_output_open(&output, "token", error));
    fprintf(output.stream, "%s\n", token);
    return kc_output_commit(&output, error);
}

/* Each entry of this folder belongs to a row of the table of the same name. */
static kc_status remove_strays(kc_database *database, const char *table, kc_error *error)
{
    kc_status status = KC_OK;
    char sql[80];
    snprintf(sql, sizeof sql, "SELECT count(*) AS count FROM %s WHERE id = ?", table);
    KC_CHECK(kc_files_make_folder(table, error));
    DIR *folder = opendir(table);
    if (!folder)
        return kc_output_fail(table, errno, error);
    for (struct dirent *entry; (entry = readdir(folder));) {
        int64_t rows;
        if (strspn(entry->d_name, "0123456789abcdef") != sizeof(kc_id) - 1)
            continue;
        KC_TRY(kc_database_count(database, sql, entry->d_name, &rows, error));
        kc_path path = kc_path_of("%s/%s", table, entry->d_name);
        if (rows == 0)
            kc_folder_remove(path.text);
    }
cleanup:
    closedir(folder);
    return status;
}

void kc_state_expire_uploads(kc_server *server)
{
    json_t *rows;
    kc_error error;
    kc_status status =
        kc_database_run(server->database, &rows, &error,
                        "SELECT id FROM uploads WHERE julianday() - julianday(created) > 7", "");
    for (size_t i = 0; i < json_array_size(rows) && status == KC_OK; i++) {
        const char *id = kc_json_get_text(json_array_get(rows, i), "id");
        kc_path path = kc_path_of("uploads/%s", id);
        status = kc_database_run(server->database, NULL, &error, "DELETE FROM uploads WHERE id = ?",
                                 "s", id);
        if (status == KC_OK)
            kc_folder_remove(path.text);
    }
    if (status != KC_OK)
        kc_log_warning("%s", error.message);
    json_decref(rows);
}

kc_status kc_state_open(kc_server *server, const char *folder, kc_error *error)
{
    static const char *const tables[] = {"uploads", "jobs", "networks"};
    kc_status status;
    umask(077);
    KC_CHECK(kc_files_make_folder(folder, error));
    if (chdir(folder) != 0)
        return kc_fail(error, "%s: %s; --state names a folder", folder, strerror(errno));
    KC_TRY(lock_folder(server, error));
    if (access("state.db", F_OK) != 0)
        for (size_t i = 0; i < KC_COUNT_OF(tables); i++)
            if (rmdir(tables[i]) != 0 && errno != ENOENT)
                KC_TRY(kc_fail(error,
                               "it holds %s but no state.db; restore that file, or give "
                               "--state a new folder",
                               tables[i]));
    KC_TRY(kc_database_open(&server->database, "state.db", error));
    server->cache.database = server->database;
    KC_TRY(open_token(server->token, error));
    for (size_t i = 0; i < KC_COUNT_OF(tables); i++)
        KC_TRY(remove_strays(server->database, tables[i], error));
    KC_TRY(kc_inputs_reconcile(server->database, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", folder);
    return status;
}

static void remove_if_abandoned(const char *folder)
{
    struct stat facts;
    kc_path lock = kc_path_of("%s/lock", folder);
    if (lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
        kc_lock_is_abandoned(lock.text))
        kc_folder_remove(folder);
}

kc_status kc_state_make_temporary(kc_path *folder, kc_error *error)
{
    /* An index is large, and /tmp is often memory. */
    const char *chosen = getenv("TMPDIR");
    kc_path parent;
    if (!chosen || !*chosen)
        chosen = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    DIR *listing = realpath(chosen, parent.text) ? opendir(parent.text) : NULL;
    if (!listing)
        return kc_fail(error, "%s: %s; set TMPDIR to a folder", chosen, strerror(errno));
    for (struct dirent *entry; (entry = readdir(listing));) {
        kc_path other = kc_path_of("%s/%s", parent.text, entry->d_name);
        if (strncmp(entry->d_name, VIEWER_PREFIX, strlen(VIEWER_PREFIX)) == 0)
            remove_if_abandoned(other.text);
    }
    closedir(listing);
    kc_path made = kc_path_of("%s/" VIEWER_PREFIX "XXXXXX", parent.text);
    if (!mkdtemp(made.text))
        return kc_output_fail(parent.text, errno, error);
    *folder = made;
    return KC_OK;
}
