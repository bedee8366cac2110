#include "core/folder.h"

#include "core/log.h"

#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

int64_t kc_folder_count_bytes(const char *folder)
{
    int64_t bytes = 0;
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            bytes += entry->fts_statp->st_size;
    if (walk)
        fts_close(walk);
    return bytes;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    if (remove(path) != 0 && errno != ENOENT)
        kc_log_warning("%s: cannot remove: %s", path, strerror(errno));
    return 0;
}

void kc_folder_remove(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
