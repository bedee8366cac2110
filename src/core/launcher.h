/* What started this process, as its environment tells before any MPI has started. */
#ifndef KC_CORE_LAUNCHER_H
#define KC_CORE_LAUNCHER_H

#include <stdbool.h>

typedef enum {
    KC_LAUNCHER_OPEN_MPI, /* its mpirun */
    KC_LAUNCHER_HYDRA,    /* MPICH's mpirun */
    KC_LAUNCHER_PMIX,     /* srun --mpi=pmix */
    KC_LAUNCHER_PMI,      /* srun --mpi=pmi2 */
    KC_LAUNCHER_OTHER,    /* srun with neither, or none at all */
} kc_launcher_kind;

typedef struct {
    kc_launcher_kind kind;
    bool is_mpirun;
    bool has_other_tasks;
    bool is_on_one_machine; /* known only of an mpirun, as is the rank */
    long rank;
} kc_launcher;

kc_launcher kc_launcher_find(void);

/* The CPUs that this machine's ranks would have if mpirun had not bound them; 0 with no mpirun. */
int kc_launcher_unbound_cpus(void);

#endif
