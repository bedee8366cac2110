#include "server/inputs.h"

#include "core/folder.h"
#include "core/json.h"
#include "core/log.h"
#include "core/output.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A name that can only be a visible file's within a folder. A long one keeps its ending. */
static kc_path file_name_of(const char *name)
{
    enum { LONGEST = 200 };
    name += strlen(name) - KC_MIN(strlen(name), LONGEST);
    while ((*name & 0xc0) == 0x80)
        name++;
    kc_path safe = kc_path_of("%s", name);
    for (char *c = safe.text; *c; c++)
        if (*c == '/' || (unsigned char)*c < ' ' || (c == safe.text && *c == '.'))
            *c = '_';
    return safe;
}

kc_status kc_inputs_take(kc_database *database, const char *upload, const char *folder,
                         const char *key, kc_error *error)
{
    json_t *row;
    KC_CHECK(
        kc_database_row(database, "SELECT name FROM uploads WHERE id = ?", upload, &row, error));
    if (!row)
        return kc_fail_usage(error,
                             "no upload has the id '%s'; it may have been deleted, so upload the "
                             "file again",
                             upload);
    kc_path from = kc_path_of("uploads/%s", upload), inner = kc_path_of("%s/%s", folder, key);
    kc_path to = kc_path_of("%s/%s", inner.text, file_name_of(kc_json_get_text(row, "name")).text);
    json_decref(row);
    KC_CHECK(kc_files_make_folder(inner.text, error));
    return link(from.text, to.text) == 0 ? KC_OK : kc_output_fail(to.text, errno, error);
}

kc_path kc_inputs_find(const char *folder, const char *key)
{
    struct stat facts;
    glob_t found;
    kc_path path = kc_path_of("%s/%s", folder, key), pattern = kc_path_of("%s/*", path.text);
    if (stat(path.text, &facts) == 0 && S_ISREG(facts.st_mode)) /* in a state of version 1 */
        return kc_path_of("%s", key);
    bool is_there = glob(pattern.text, 0, NULL, &found) == 0;
    path = kc_path_of("%s", is_there ? found.gl_pathv[0] + strlen(folder) + 1 : "");
    globfree(&found);
    return path;
}

kc_status kc_inputs_record(kc_database *database, const char *owner, const char *folder,
                           json_t *body, kc_error *error)
{
    const char *key;
    json_t *upload;
    json_object_foreach (body, key, upload) {
        kc_path inner = kc_path_of("%s/%s", folder, key);
        if (!kc_path_if_present(&inner))
            continue;
        KC_CHECK(kc_files_sync_folder(inner.text, error));
        KC_CHECK(kc_database_run(database, NULL, error,
                                 "INSERT INTO inputs SELECT ?, ?, id, name, bytes FROM uploads "
                                 "WHERE id = ?",
                                 "sss", owner, key, json_string_value(upload)));
    }
    return KC_OK;
}

void kc_inputs_forget(kc_database *database, const char *owner)
{
    kc_error error;
    if (kc_database_run(database, NULL, &error, "DELETE FROM inputs WHERE owner = ?", "s", owner) !=
        KC_OK)
        kc_log_warning("%s", error.message);
}

kc_status kc_inputs_delete_uploads(kc_database *database, const char *owner, kc_error *error)
{
    kc_status status;
    json_t *rows;
    KC_TRY(kc_database_run(database, &rows, error,
                           "SELECT upload FROM inputs WHERE owner = ?1 EXCEPT "
                           "SELECT upload FROM inputs WHERE owner != ?1",
                           "s", owner));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *id = kc_json_get_text(json_array_get(rows, i), "upload");
        kc_path path = kc_path_of("uploads/%s", id);
        KC_TRY(kc_database_run(database, NULL, error, "DELETE FROM uploads WHERE id = ?", "s", id));
        kc_folder_remove(path.text);
    }
cleanup:
    json_decref(rows);
    return status;
}

json_t *kc_inputs_list(kc_database *database, const char *owner)
{
    json_t *rows, *inputs = NULL;
    kc_error error;
    if (kc_database_run(database, &rows, &error,
                        "SELECT key, upload AS id, name, bytes FROM inputs WHERE owner = ?", "s",
                        owner) == KC_OK)
        inputs = json_object();
    for (size_t i = 0; inputs && i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set(inputs, kc_json_get_text(row, "key"), row);
        json_object_del(row, "key");
    }
    json_decref(rows);
    return inputs;
}

kc_status kc_inputs_restore_uploads(kc_database *database, const char *job, kc_error *error)
{
    kc_status status;
    json_t *rows;
    kc_path folder = kc_path_of("jobs/%s", job);
    KC_TRY(
        kc_database_run(database, &rows, error, "SELECT * FROM inputs WHERE owner = ?", "s", job));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        kc_path from = kc_path_of("%s/%s", folder.text,
                                  kc_inputs_find(folder.text, kc_json_get_text(row, "key")).text);
        kc_path to = kc_path_of("uploads/%s", kc_json_get_text(row, "upload"));
        if (link(from.text, to.text) != 0 && errno != EEXIST)
            KC_TRY(kc_output_fail(to.text, errno, error));
    }
    KC_TRY(kc_files_sync_folder("uploads", error));
    status = kc_database_run(database, NULL, error,
                             "INSERT INTO uploads (id, name, bytes) SELECT upload, name, bytes "
                             "FROM inputs WHERE owner = ? ON CONFLICT (id) DO UPDATE SET created "
                             "= " KC_SQL_NOW,
                             "s", job);
cleanup:
    json_decref(rows);
    return status;
}

/* Its upload, if that is still there, is the same file under another name. */
static kc_status adopt(kc_database *database, const json_t *input, const json_t *uploads,
                       kc_error *error)
{
    struct stat own, other;
    kc_id unused = kc_id_make();
    const char *key = kc_json_get_text(input, "key"), *upload = unused.text, *name = key;
    if (stat(kc_json_get_text(input, "path"), &own) != 0)
        return KC_OK;
    for (size_t i = 0; i < json_array_size(uploads); i++) {
        const json_t *row = json_array_get(uploads, i);
        kc_path path = kc_path_of("uploads/%s", kc_json_get_text(row, "id"));
        if (stat(path.text, &other) == 0 && other.st_ino == own.st_ino) {
            upload = kc_json_get_text(row, "id");
            name = kc_json_get_text(row, "name");
        }
    }
    return kc_database_run(database, NULL, error, "INSERT INTO inputs VALUES (?, ?, ?, ?, ?)",
                           "ssssi", kc_json_get_text(input, "owner"), key, upload, name,
                           (int64_t)own.st_size);
}

kc_status kc_inputs_reconcile(kc_database *database, kc_error *error)
{
    kc_status status;
    json_t *inputs = NULL, *uploads = NULL;
    KC_TRY(kc_database_run(database, NULL, error,
                           "DELETE FROM inputs WHERE owner NOT IN (SELECT id FROM jobs UNION "
                           "SELECT id FROM networks)",
                           ""));
    KC_TRY(kc_database_run(
        database, &inputs, error,
        "SELECT * FROM (SELECT id AS owner, column1 AS key, 'jobs/' || id || '/' || column1 AS "
        "path FROM jobs, (VALUES ('matrix'), ('annotations')) UNION ALL SELECT id, column1, "
        "'networks/' || id || '/' || column2 FROM networks, (VALUES ('network', 'network.h5'), "
        "('annotations', 'annotations'))) WHERE (owner, key) NOT IN (SELECT owner, key FROM "
        "inputs)",
        ""));
    KC_TRY(kc_database_run(database, &uploads, error, "SELECT id, name FROM uploads", ""));
    for (size_t i = 0; i < json_array_size(inputs); i++)
        KC_TRY(adopt(database, json_array_get(inputs, i), uploads, error));
cleanup:
    json_decref(inputs);
    json_decref(uploads);
    return status;
}
