#include "server/database.h"

#include "core/json.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <unistd.h>

#define SPARE_FILE "spare"
enum { SPARE_BYTES = 1 << 20 };

/* Entry N takes the state from version N to N + 1. Add entries; never change one. */
static const char *const migrations[] = {
    "CREATE TABLE uploads (id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, bytes INTEGER NOT NULL,"
    "  created TEXT DEFAULT (" KC_SQL_NOW "), number INTEGER PRIMARY KEY);"
    "CREATE TABLE jobs (id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT NOT NULL,"
    "  options TEXT NOT NULL, backend TEXT, state TEXT NOT NULL DEFAULT 'queued', device TEXT,"
    "  error TEXT, created TEXT DEFAULT (" KC_SQL_NOW "), started TEXT, finished TEXT,"
    "  number INTEGER PRIMARY KEY);"
    "CREATE INDEX jobs_by_state ON jobs (state);"
    "CREATE TABLE networks (id TEXT NOT NULL UNIQUE, name TEXT NOT NULL,"
    "  job TEXT REFERENCES jobs (id) ON DELETE CASCADE, genes INTEGER, samples INTEGER,"
    "  edges INTEGER, path TEXT NOT NULL, annotations TEXT, modules TEXT,"
    "  created TEXT DEFAULT (" KC_SQL_NOW "), number INTEGER PRIMARY KEY);"
    "CREATE TRIGGER finish_job AFTER INSERT ON networks BEGIN"
    "  UPDATE jobs SET state = 'done', finished = " KC_SQL_NOW " WHERE id = new.job; END;",

    "CREATE TABLE inputs (owner TEXT NOT NULL, key TEXT NOT NULL, upload TEXT NOT NULL,"
    "  name TEXT NOT NULL, bytes INTEGER NOT NULL, PRIMARY KEY (owner, key));"
    "CREATE INDEX inputs_by_upload ON inputs (upload);"
    "CREATE TRIGGER forget_job AFTER DELETE ON jobs BEGIN"
    "  DELETE FROM inputs WHERE owner = old.id; END;"
    "CREATE TRIGGER forget_network AFTER DELETE ON networks WHEN old.job IS NULL BEGIN"
    "  DELETE FROM inputs WHERE owner = old.id; END;"
    "ALTER TABLE jobs ADD COLUMN milliseconds INTEGER;"
    "UPDATE jobs SET milliseconds = 1000 * (strftime('%s', finished) - strftime('%s', started));",
};

static kc_status fail_with_cause(kc_database *database, kc_error *error)
{
    return kc_fail(error, "the server's database: %s; check its disk", sqlite3_errmsg(database));
}

static kc_status execute(kc_database *database, const char *sql, kc_error *error)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) ? fail_with_cause(database, error) : KC_OK;
}

kc_status kc_database_open(kc_database **database, const char *path, kc_error *error)
{
    const int64_t latest = KC_COUNT_OF(migrations);
    int64_t version;
    if (sqlite3_open_v2(path, database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_FULLMUTEX, NULL))
        return fail_with_cause(*database, error);
    sqlite3_busy_timeout(*database, 5000);
    KC_CHECK(kc_database_count(*database, "SELECT user_version AS count FROM pragma_user_version",
                               NULL, &version, error));
    if (version < 0 || version > latest)
        return kc_fail(error,
                       "the state has version %d, and this kincc reads up to %d; use a newer kincc",
                       (int)version, (int)latest);
    KC_CHECK(execute(*database, "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON", error));
    for (; version < latest; version++) {
        char ending[64];
        snprintf(ending, sizeof ending, "PRAGMA user_version = %d; COMMIT", (int)version + 1);
        KC_CHECK(execute(*database, "BEGIN", error));
        KC_CHECK(execute(*database, migrations[version], error));
        KC_CHECK(execute(*database, ending, error));
    }
    return KC_OK;
}

void kc_database_close(kc_database *database)
{
    sqlite3_close(database);
}

void kc_database_keep_room(void)
{
    int file = open(SPARE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0) {
        posix_fallocate(file, 0, SPARE_BYTES);
        close(file);
    }
}

static json_t *read_value(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(statement, column));
    default:
        return kc_json_text((const char *)sqlite3_column_text(statement, column));
    }
}

static json_t *read_row(sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        json_t *value = read_value(statement, i);
        if (json_object_set_new(row, sqlite3_column_name(statement, i), value) != 0) {
            json_decref(row);
            return NULL;
        }
    }
    return row;
}

static int read_rows(sqlite3_stmt *statement, json_t **rows)
{
    int code;
    json_array_clear(*rows);
    while ((code = sqlite3_step(statement)) == SQLITE_ROW)
        kc_json_append(rows, read_row(statement));
    return code;
}

static kc_status run(kc_database *database, json_t **rows, int *changed, kc_error *error,
                     const char *sql, const char *types, va_list values)
{
    sqlite3_stmt *statement;
    json_t *found = json_array();
    sqlite3_mutex_enter(sqlite3_db_mutex(database));
    int code = sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    for (int i = 0; code == SQLITE_OK && types[i]; i++)
        code = types[i] == 'i' ? sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t))
                               : sqlite3_bind_text(statement, i + 1, va_arg(values, const char *),
                                                   -1, SQLITE_STATIC);
    if (code == SQLITE_OK)
        code = read_rows(statement, &found);
    /* A quota that is used up gives the second. */
    if ((code == SQLITE_FULL || code == SQLITE_IOERR) && unlink(SPARE_FILE) == 0)
        code = read_rows(statement, &found);
    kc_status status = code != SQLITE_DONE ? fail_with_cause(database, error)
                       : found             ? KC_OK
                                           : kc_fail(error, "out of memory");
    sqlite3_finalize(statement);
    if (changed)
        *changed = status == KC_OK ? sqlite3_changes(database) : 0;
    sqlite3_mutex_leave(sqlite3_db_mutex(database));
    if (rows)
        *rows = found;
    else
        json_decref(found);
    return status;
}

kc_status kc_database_run(kc_database *database, json_t **rows, kc_error *error, const char *sql,
                          const char *types, ...)
{
    va_list values;
    va_start(values, types);
    kc_status status = run(database, rows, NULL, error, sql, types, values);
    va_end(values);
    return status;
}

kc_status kc_database_change(kc_database *database, int *changed, kc_error *error, const char *sql,
                             const char *types, ...)
{
    va_list values;
    va_start(values, types);
    kc_status status = run(database, NULL, changed, error, sql, types, values);
    va_end(values);
    return status;
}

kc_status kc_database_row(kc_database *database, const char *sql, const char *id, json_t **row,
                          kc_error *error)
{
    json_t *rows;
    kc_status status = kc_database_run(database, &rows, error, sql, id ? "s" : "", id);
    *row = status == KC_OK ? json_incref(json_array_get(rows, 0)) : NULL;
    json_decref(rows);
    return status;
}

kc_status kc_database_count(kc_database *database, const char *sql, const char *id, int64_t *count,
                            kc_error *error)
{
    json_t *row;
    KC_CHECK(kc_database_row(database, sql, id, &row, error));
    *count = json_integer_value(json_object_get(row, "count"));
    json_decref(row);
    return KC_OK;
}
