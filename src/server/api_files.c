/* A job's files. One in a folder of the results is listed as FOLDER--NAME. */
#include "server/guard.h"

#include "io/journal/journal.h"

#include <dirent.h>
#include <sys/stat.h>

#define LOG "job.log"
#define FOLDER_MARK "--"

static kc_path path_of(const char *job, const char *name)
{
    const char *mark = strstr(name, FOLDER_MARK);
    if (mark)
        return kc_path_of("jobs/%s/results/%.*s/%s", job, (int)(mark - name), name,
                          mark + strlen(FOLDER_MARK));
    return kc_path_of("jobs/%s/%s%s", job, strcmp(name, LOG) == 0 ? "" : "results/", name);
}

/* False if it is no file. */
static bool add_file(json_t **files, const char *job, const char *name)
{
    struct stat facts;
    kc_path path = path_of(job, name);
    if (lstat(path.text, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    kc_json_append(files, json_pack("{ss sI}", "name", name, "bytes", (json_int_t)facts.st_size));
    return true;
}

/* A file that is being written has a hidden name, so all the others are whole. */
static int is_result(const struct dirent *entry)
{
    return kc_files_is_plain_name(entry->d_name) && strcmp(entry->d_name, "steps") != 0 &&
           !strstr(entry->d_name, KC_JOURNAL_SUFFIX);
}

/* Adds the names of its folders to `folders`, unless that is NULL. */
static void add_folder(json_t **files, const char *job, const char *folder, json_t *folders)
{
    struct dirent **entries;
    kc_path path = kc_path_of("jobs/%s/results/%s", job, folder);
    int count = scandir(path.text, &entries, is_result, alphasort);
    for (int i = 0; i < count; i++) {
        kc_path name = kc_path_of("%s%s%s", folder, *folder ? FOLDER_MARK : "", entries[i]->d_name);
        if (!add_file(files, job, name.text) && folders)
            json_array_append_new(folders, json_string(name.text));
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}

/* A job's results are among them once it has ended. */
static kc_status list_files(kc_call *call, const char *id, json_t **files, bool *is_done)
{
    json_t *job;
    KC_CHECK(kc_api_find_job(call, id, &job));
    json_t *folders = json_array();
    *is_done = kc_json_get_text(job, "network") != NULL;
    *files = json_array();
    if (kc_json_get_text(job, "finished"))
        add_folder(files, id, "", folders);
    for (size_t i = 0; i < json_array_size(folders); i++)
        add_folder(files, id, json_string_value(json_array_get(folders, i)), NULL);
    add_file(files, id, LOG);
    json_decref(folders);
    json_decref(job);
    return *files ? KC_OK : kc_fail(&call->error, "out of memory");
}

static kc_status require_listed(kc_call *call, const char *job, const char *name)
{
    json_t *files;
    bool is_done, is_listed = false;
    KC_CHECK(list_files(call, job, &files, &is_done));
    for (size_t i = 0; i < json_array_size(files); i++)
        is_listed |= strcmp(kc_json_get_text(json_array_get(files, i), "name"), name) == 0;
    json_decref(files);
    if (is_listed)
        return KC_OK;
    if (is_done)
        return kc_refuse(call, 404, "job %s has no file called '%s'", job, name);
    return kc_refuse(call, 409, "job %s is not done, and has no file called '%s'", job, name);
}

kc_status kc_api_list_files(kc_call *call)
{
    kc_paging page;
    json_t *files;
    bool is_done;
    KC_CHECK(kc_call_page(call, &page));
    KC_CHECK(list_files(call, call->id, &files, &is_done));
    json_t *items = json_array();
    int64_t total = (int64_t)json_array_size(files);
    for (int64_t i = page.offset; i < total && kc_page_holds(page, i); i++)
        kc_json_append(&items, json_incref(json_array_get(files, (size_t)i)));
    json_decref(files);
    return kc_reply_json(call, 200, kc_json_page(items, total, page));
}

kc_status kc_api_file(kc_call *call)
{
    KC_CHECK(require_listed(call, call->id, call->item));
    kc_path path = path_of(call->id, call->item);
    KC_CHECK(kc_reply_file(call, path.text));
    const char *ending = strrchr(call->item, '.');
    bool is_page = ending && (strcmp(ending, ".html") == 0 || strcmp(ending, ".log") == 0);
    kc_path disposition =
        kc_path_of("%s; filename=\"%s\"", is_page ? "inline" : "attachment", call->item);
    MHD_add_response_header(call->response, "Content-Disposition", disposition.text);
    /* A report holds users' text, so it gets no scripts, and no origin from which to read a token.
     */
    MHD_add_response_header(call->response, "Content-Security-Policy",
                            "sandbox allow-downloads; default-src 'none'; img-src data:; "
                            "style-src 'unsafe-inline'; frame-ancestors 'none'");
    return KC_OK;
}

kc_status kc_api_create_ticket(kc_call *call)
{
    const char *job = NULL, *file = NULL;
    KC_CHECK(kc_call_allow_keys(call, (const char *[]){"job", "file", NULL}));
    KC_CHECK(kc_call_body_text(call, "job", true, &job));
    KC_CHECK(kc_call_body_text(call, "file", true, &file));
    KC_CHECK(require_listed(call, job, file));
    kc_path path = kc_path_of("/api/v1/jobs/%s/files/%s", job, file);
    kc_ticket ticket = kc_guard_issue_ticket(call->server, path.text);
    if (!*ticket.text)
        return kc_fail(&call->error, "cannot sign a ticket");
    return kc_reply_json(call, 201, json_pack("{ss++}", "url", path.text, "?ticket=", ticket.text));
}
