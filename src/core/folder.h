/* Folders, with all that is below them. */
#ifndef KC_CORE_FOLDER_H
#define KC_CORE_FOLDER_H

#include <stdint.h>

/* Of all its files; 0 if it is absent. */
int64_t kc_folder_count_bytes(const char *folder);

/* A file or a whole folder. What cannot be removed is left, with a warning. */
void kc_folder_remove(const char *path);

#endif
