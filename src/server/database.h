/* The server's SQLite database. Every change is one statement, which is on disk when it returns. */
#ifndef KC_SERVER_DATABASE_H
#define KC_SERVER_DATABASE_H

#include "core/error.h"

#include <jansson.h>

#define KC_SQL_NOW "strftime('%Y-%m-%dT%H:%M:%SZ')"

/* Safe on any thread. */
typedef struct sqlite3 kc_database;

/* Refuses the state of a later release. Close the database also after a failure. */
kc_status kc_database_open(kc_database **database, const char *path, kc_error *error) KC_MUST_USE;
void kc_database_close(kc_database *database);

/* Sets some of the disk aside, as far as it can, for a statement that finds it full. So a job that
 * fills the disk can still fail, and be deleted. */
void kc_database_keep_room(void);

/* Runs a statement. Its parameters follow, as `types` says: s for a string or NULL, and i for an
 * int64_t. Unless `rows` is NULL, it gets a new list of objects, also after a failure. */
kc_status kc_database_run(kc_database *database, json_t **rows, kc_error *error, const char *sql,
                          const char *types, ...) KC_MUST_USE;

/* The same, but it gives the number of rows that were changed: SQLite 3.34 has no RETURNING. */
kc_status kc_database_change(kc_database *database, int *changed, kc_error *error, const char *sql,
                             const char *types, ...) KC_MUST_USE;

/* The first row of a statement whose one parameter, if any, is `id`; NULL if it gives none. */
kc_status kc_database_row(kc_database *database, const char *sql, const char *id, json_t **row,
                          kc_error *error) KC_MUST_USE;

/* Of a statement that gives a column called count. */
kc_status kc_database_count(kc_database *database, const char *sql, const char *id, int64_t *count,
                            kc_error *error) KC_MUST_USE;

#endif
