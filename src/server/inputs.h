/* The uploads that a job or an added network, their owner, was made from. Each has a second name
 * in the owner's folder, KEY/NAME, so that it outlives the upload, and commands call it by the name
 * that its user knows. */
#ifndef KC_SERVER_INPUTS_H
#define KC_SERVER_INPUTS_H

#include "server/database.h"
#include "server/files.h"

/* A usage error if there is no such upload. */
kc_status kc_inputs_take(kc_database *database, const char *upload, const char *folder,
                         const char *key, kc_error *error) KC_MUST_USE;

/* The input's path from `folder`; empty if there is none. */
kc_path kc_inputs_find(const char *folder, const char *key);

/* Notes each upload that a request's `body` names and that `folder` took. */
kc_status kc_inputs_record(kc_database *database, const char *owner, const char *folder,
                           json_t *body, kc_error *error) KC_MUST_USE;

/* Each upload's id, name and bytes, by its key. NULL after a failure. */
json_t *kc_inputs_list(kc_database *database, const char *owner);

/* For an owner that did not come about. Its uploads stay. */
void kc_inputs_forget(kc_database *database, const char *owner);

/* Deletes the owner's uploads, but for those that another one has too. */
kc_status kc_inputs_delete_uploads(kc_database *database, const char *owner,
                                   kc_error *error) KC_MUST_USE;

/* Makes a job's inputs uploads again, under their old ids. */
kc_status kc_inputs_restore_uploads(kc_database *database, const char *job,
                                    kc_error *error) KC_MUST_USE;

/* At the start: forgets owners that a crash left half made, and notes the inputs of a state of
 * version 1, which kept no record of them. */
kc_status kc_inputs_reconcile(kc_database *database, kc_error *error) KC_MUST_USE;

#endif
