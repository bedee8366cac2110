/* Runs a target on each file that is named, with no fuzzer: for any compiler and any build. */
#include "fuzz.h"

#include <stdio.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct stat facts;
        FILE *file = fopen(argv[i], "re");
        if (!file || fstat(fileno(file), &facts) != 0)
            abort();
        size_t size = (size_t)facts.st_size;
        uint8_t *data = malloc(size ? size : 1);
        if (!data || fread(data, 1, size, file) != size)
            abort();
        fclose(file);
        fprintf(stderr, "replaying %s\n", argv[i]);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    printf("%d\n", argc - 1);
    return 0;
}
