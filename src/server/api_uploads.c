/* Uploads. A file counts only once its row is stored. */
#include "core/folder.h"
#include "core/output.h"
#include "server/routes.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define COLUMNS                                                                                    \
    "id, name, bytes, created, (SELECT count(DISTINCT owner) FROM inputs WHERE upload = id) AS "   \
    "uses"
enum { LONGEST_NAME = 1024, DISK_RESERVE = 64 << 20 };

static kc_status check_name(kc_call *call, const char *name)
{
    if (name && strlen(name) > LONGEST_NAME)
        return kc_fail_usage(&call->error, "a name has %d bytes at most", LONGEST_NAME);
    return KC_OK;
}

kc_status kc_api_choose_name(kc_call *call, const char *upload, char **name)
{
    const char *chosen = NULL;
    json_t *row;
    KC_CHECK(kc_call_body_text(call, "name", false, &chosen));
    KC_CHECK(check_name(call, chosen));
    KC_CHECK(kc_database_row(call->server->database, "SELECT name FROM uploads WHERE id = ?",
                             upload, &row, &call->error));
    if (!chosen)
        chosen = row ? kc_json_get_text(row, "name") : upload;
    *name = kc_memory_printf(&call->error, "%s", chosen);
    json_decref(row);
    return *name ? KC_OK : KC_FAILED;
}

kc_status kc_api_list_uploads(kc_call *call)
{
    return kc_reply_rows(call, COLUMNS, "uploads", NULL);
}

static kc_status fail_to_write(kc_call *call, int cause)
{
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        return kc_refuse(
            call, 507, "the server's disk has no room for this upload; delete old jobs or uploads");
    return kc_output_fail("uploads", cause, &call->error);
}

kc_status kc_api_begin_upload(kc_call *call)
{
    const char *length = kc_call_header(call, "Content-Length");
    struct statvfs disk;
    KC_CHECK(check_name(call, kc_call_argument(call, "name")));
    if (statvfs("uploads", &disk) == 0 &&
        (length ? strtoull(length, NULL, 10) : 0) + DISK_RESERVE > disk.f_bavail * disk.f_frsize)
        return fail_to_write(call, ENOSPC);
    call->upload.id = kc_id_make();
    kc_path path = kc_path_of("uploads/%s", call->upload.id.text);
    return (call->upload.file = fopen(path.text, "wxe")) ? KC_OK : fail_to_write(call, errno);
}

kc_status kc_api_continue_upload(kc_call *call, const char *data, size_t length)
{
    return fwrite(data, 1, length, call->upload.file) == length ? KC_OK
                                                                : fail_to_write(call, errno);
}

void kc_api_drop_upload(kc_call *call)
{
    if (!call->upload.file)
        return;
    kc_path path = kc_path_of("uploads/%s", call->upload.id.text);
    fclose(call->upload.file);
    call->upload.file = NULL;
    unlink(path.text);
}

kc_status kc_api_create_upload(kc_call *call)
{
    const char *name = kc_call_argument(call, "name");
    json_t *row;
    if (call->received == 0)
        return kc_fail_usage(&call->error, "the file is empty");
    if (fflush(call->upload.file) != 0 || fsync(fileno(call->upload.file)) != 0)
        return fail_to_write(call, errno);
    KC_CHECK(kc_files_sync_folder("uploads", &call->error));
    KC_CHECK(kc_database_run(call->server->database, NULL, &call->error,
                             "INSERT INTO uploads (id, name, bytes) VALUES (?, ?, ?)", "ssi",
                             call->upload.id.text, name && *name ? name : "upload",
                             (int64_t)call->received));
    fclose(call->upload.file);
    call->upload.file = NULL;
    KC_CHECK(kc_database_row(call->server->database, "SELECT " COLUMNS " FROM uploads WHERE id = ?",
                             call->upload.id.text, &row, &call->error));
    return kc_reply_json(call, 201, row);
}

kc_status kc_api_delete_upload(kc_call *call)
{
    int deleted;
    kc_path path = kc_path_of("uploads/%s", call->id);
    KC_CHECK(kc_database_change(call->server->database, &deleted, &call->error,
                                "DELETE FROM uploads WHERE id = ?", "s", call->id));
    if (deleted == 0)
        return kc_refuse(call, 404, "no upload has the id '%s'", call->id);
    kc_folder_remove(path.text);
    return kc_reply_nothing(call);
}
