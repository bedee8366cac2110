#include "server/database.h"

#include "core/json.h"

#include <sqlite3.h>
#include <stdarg.h>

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

static json_t *read_row(sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        json_t *value = sqlite3_column_type(statement, i) == SQLITE_INTEGER
                            ? json_integer(sqlite3_column_int64(statement, i))
                            : kc_json_text((const char *)sqlite3_column_text(statement, i));
        if (json_object_set_new(row, sqlite3_column_name(statement, i), value) != 0) {
            json_decref(row);
            return NULL;
        }
    }
    return row;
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
        while ((code = sqlite3_step(statement)) == SQLITE_ROW)
            kc_json_append(&found, read_row(statement));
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
