#include "daemon/library.h"

#include "browse/json.h"
#include "io/annotations/join.h"

enum { MOST_IDLE = 6 };

kc_status kc_library_add(kc_library *library, const char *id, const char *name, const char *job,
                         const kc_browser_files *files, kc_error *error)
{
    kc_status status = KC_OK;
    kc_network_reader *reader;
    kc_annotations annotations = {0};
    KC_CHECK(kc_network_reader_open(&reader, files->network, error));
    const kc_network_info *info = kc_network_reader_info(reader);
    if (files->annotations)
        KC_TRY(kc_annotations_join(&annotations, &info->samples,
                                   &(kc_join_options){.path = files->annotations}, error));
    KC_TRY(kc_database_run(library->database, NULL, error,
                           "INSERT OR REPLACE INTO networks (id, name, job, genes, samples, edges, "
                           "path, annotations, modules) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           "sssiiisss", id, name, job, (int64_t)info->genes.count,
                           (int64_t)info->samples.count, info->edges, files->network,
                           files->annotations, files->modules));
cleanup:
    kc_annotations_free(&annotations);
    kc_network_reader_close(reader);
    return status;
}

static kc_status fail_unknown(const char *id, kc_error *error)
{
    return kc_fail_usage(error, "no network has the id '%s'; it may have been deleted", id);
}

static kc_status open_browser(kc_library *library, kc_loan *loan, kc_error *error)
{
    const char *id = loan->id.text;
    json_t *row;
    KC_CHECK(
        kc_database_row(library->database, "SELECT * FROM networks WHERE id = ?", id, &row, error));
    if (!row)
        return fail_unknown(id, error);
    kc_path folder = kc_path_of("networks/%s", id), index = kc_path_of("%s/links", folder.text);
    kc_browser_files files = {kc_json_get_text(row, "path"), index.text,
                              kc_json_get_text(row, "annotations"),
                              kc_json_get_text(row, "modules")};
    bool is_open = kc_files_make_folder(folder.text, error) == KC_OK &&
                   kc_browser_open(&loan->browser, &files, error) == KC_OK;
    json_decref(row);
    return is_open ? KC_OK : KC_FAILED;
}

/* Closes what nobody needs, and unlocks. */
static void tidy(kc_library *library)
{
    int idle = 0;
    for (kc_loan **place = &library->loans, *loan; (loan = *place);) {
        if (loan->borrowers > 0 || (!loan->is_stale && loan->browser && ++idle <= MOST_IDLE)) {
            place = &loan->next;
            continue;
        }
        *place = loan->next;
        kc_browser_close(loan->browser);
        pthread_mutex_destroy(&loan->opening);
        free(loan);
    }
    pthread_mutex_unlock(&library->lock);
}

kc_status kc_library_borrow(kc_library *library, const char *id, kc_loan **borrowed,
                            kc_error *error)
{
    kc_loan **place = &library->loans, *loan;
    *borrowed = NULL;
    if (strlen(id) != sizeof loan->id.text - 1)
        return fail_unknown(id, error);
    pthread_mutex_lock(&library->lock);
    while ((loan = *place) && (loan->is_stale || strcmp(loan->id.text, id) != 0))
        place = &loan->next;
    if (loan) {
        *place = loan->next;
    } else if (KC_ALLOCATE(loan, 1, error) == KC_OK) {
        memcpy(loan->id.text, id, sizeof loan->id.text);
        pthread_mutex_init(&loan->opening, NULL);
    }
    if (loan) {
        loan->next = library->loans;
        library->loans = loan;
        loan->borrowers++;
    }
    pthread_mutex_unlock(&library->lock);
    if (!loan)
        return KC_FAILED;

    pthread_mutex_lock(&loan->opening);
    kc_status status = loan->browser ? KC_OK : open_browser(library, loan, error);
    pthread_mutex_unlock(&loan->opening);
    if (status == KC_OK)
        *borrowed = loan;
    else
        kc_library_return(library, loan);
    return status;
}

void kc_library_return(kc_library *library, kc_loan *loan)
{
    if (!loan)
        return;
    pthread_mutex_lock(&library->lock);
    loan->borrowers--;
    tidy(library);
}

void kc_library_forget(kc_library *library, const char *id)
{
    pthread_mutex_lock(&library->lock);
    for (kc_loan *loan = library->loans; loan; loan = loan->next)
        loan->is_stale |= !id || strcmp(loan->id.text, id) == 0;
    tidy(library);
}
