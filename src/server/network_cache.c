#include "server/network_cache.h"

#include "core/json.h"
#include "io/annotations/join.h"

enum { MOST_IDLE = 6 };

kc_status kc_network_cache_add(kc_network_cache *cache, const char *id, const char *name,
                               const char *job, const kc_browser_files *files, kc_error *error)
{
    kc_status status = KC_OK;
    kc_network_reader *reader;
    kc_annotations annotations = {0};
    KC_CHECK(kc_network_reader_open(&reader, files->network, error));
    const kc_network_info *info = kc_network_reader_info(reader);
    if (files->annotations)
        KC_TRY(kc_annotations_join(&annotations, &info->samples,
                                   &(kc_join_options){.path = files->annotations}, error));
    KC_TRY(kc_database_run(cache->database, NULL, error,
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

static kc_status open_browser(kc_network_cache *cache, kc_cached_network *cached, kc_error *error)
{
    const char *id = cached->id.text;
    json_t *row;
    KC_CHECK(
        kc_database_row(cache->database, "SELECT * FROM networks WHERE id = ?", id, &row, error));
    if (!row)
        return fail_unknown(id, error);
    kc_path folder = kc_path_of("networks/%s", id), index = kc_path_of("%s/links", folder.text);
    kc_browser_files files = {kc_json_get_text(row, "path"), index.text,
                              kc_json_get_text(row, "annotations"),
                              kc_json_get_text(row, "modules")};
    bool is_open = kc_files_make_folder(folder.text, error) == KC_OK &&
                   kc_browser_open(&cached->browser, &files, error) == KC_OK;
    json_decref(row);
    return is_open ? KC_OK : KC_FAILED;
}

/* Closes what nobody needs, and unlocks. */
static void tidy(kc_network_cache *cache)
{
    int idle = 0;
    for (kc_cached_network **place = &cache->cacheds, *cached; (cached = *place);) {
        if (cached->users > 0 || (!cached->is_stale && cached->browser && ++idle <= MOST_IDLE)) {
            place = &cached->next;
            continue;
        }
        *place = cached->next;
        kc_browser_close(cached->browser);
        pthread_mutex_destroy(&cached->opening);
        free(cached);
    }
    pthread_mutex_unlock(&cache->lock);
}

kc_status kc_network_cache_acquire(kc_network_cache *cache, const char *id,
                                   kc_cached_network **borrowed, kc_error *error)
{
    kc_cached_network **place = &cache->cacheds, *cached;
    *borrowed = NULL;
    if (strlen(id) != sizeof cached->id.text - 1)
        return fail_unknown(id, error);
    pthread_mutex_lock(&cache->lock);
    while ((cached = *place) && (cached->is_stale || strcmp(cached->id.text, id) != 0))
        place = &cached->next;
    if (cached) {
        *place = cached->next;
    } else if (KC_ALLOCATE(cached, 1, error) == KC_OK) {
        memcpy(cached->id.text, id, sizeof cached->id.text);
        pthread_mutex_init(&cached->opening, NULL);
    }
    if (cached) {
        cached->next = cache->cacheds;
        cache->cacheds = cached;
        cached->users++;
    }
    pthread_mutex_unlock(&cache->lock);
    if (!cached)
        return KC_FAILED;

    pthread_mutex_lock(&cached->opening);
    kc_status status = cached->browser ? KC_OK : open_browser(cache, cached, error);
    pthread_mutex_unlock(&cached->opening);
    if (status == KC_OK)
        *borrowed = cached;
    else
        kc_network_cache_release(cache, cached);
    return status;
}

void kc_network_cache_release(kc_network_cache *cache, kc_cached_network *cached)
{
    if (!cached)
        return;
    pthread_mutex_lock(&cache->lock);
    cached->users--;
    tidy(cache);
}

void kc_network_cache_forget(kc_network_cache *cache, const char *id)
{
    pthread_mutex_lock(&cache->lock);
    for (kc_cached_network *cached = cache->cacheds; cached; cached = cached->next)
        cached->is_stale |= !id || strcmp(cached->id.text, id) == 0;
    tidy(cache);
}
