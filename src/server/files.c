#include "server/files.h"

#include "core/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

kc_path kc_path_of(const char *format, ...)
{
    kc_path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        path.text[0] = '\0'; /* names nothing, where a cut path might name something else */
    va_end(arguments);
    return path;
}

const char *kc_path_if_present(const kc_path *path)
{
    return access(path->text, F_OK) == 0 ? path->text : NULL;
}

void kc_random_digits(char *text, int digits)
{
    if (getentropy(text, (size_t)digits) != 0)
        abort(); /* Linux has had it since 3.17, and nothing weaker will do for a token */
    for (int i = 0; i < digits; i++)
        text[i] = "0123456789abcdef"[text[i] & 15];
    text[digits] = '\0';
}

kc_id kc_id_make(void)
{
    kc_id id;
    kc_random_digits(id.text, sizeof id.text - 1);
    return id;
}

bool kc_files_is_plain_name(const char *name)
{
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return length > 0 && length <= NAME_MAX && !name[length] && name[0] != '.';
}

kc_status kc_files_make_folder(const char *path, kc_error *error)
{
    return mkdir(path, 0700) == 0 || errno == EEXIST ? KC_OK : kc_output_fail(path, errno, error);
}

kc_status kc_files_sync_folder(const char *path, kc_error *error)
{
    for (int level = 0; level < 2; level++) {
        kc_path folder = kc_path_of("%s%s", path, level ? "/.." : "");
        int file = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        int refusal = file < 0 || fsync(file) != 0 ? errno : 0;
        if (file >= 0)
            close(file);
        if (refusal && refusal != EINVAL)
            return kc_output_fail(path, refusal, error);
    }
    return KC_OK;
}
