/* A stand-in for a sequential OpenBLAS, which ends the process if two threads are inside it. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

int openblas_get_parallel(void);
void openblas_set_num_threads(int threads);
void dsyev_(const char *job, const char *triangle, const int *order, const double *matrix,
            const int *stride, double *values, double *work, const int *work_length, int *info);

int openblas_get_parallel(void)
{
    return 0;
}

void openblas_set_num_threads(int threads)
{
    (void)threads;
}

void dsyev_(const char *job, const char *triangle, const int *order, const double *matrix,
            const int *stride, double *values, double *work, const int *work_length, int *info)
{
    static atomic_int inside;
    (void)job, (void)triangle, (void)matrix, (void)stride;
    *info = 0;
    *work = 1;
    if (*work_length < 0)
        return;
    if (inside++)
        _exit(3);
    usleep(500);
    for (int i = 0; i < *order; i++)
        values[i] = i;
    inside--;
}
