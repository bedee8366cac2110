#include "core/launcher.h"

#include "core/machine.h"
#include "core/memory.h"
#include "core/process.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

static kc_launcher mpirun(kc_launcher_kind kind, const char *rank, const char *tasks,
                          const char *local_tasks)
{
    return (kc_launcher){.kind = kind,
                         .is_mpirun = true,
                         .has_other_tasks = number_in(tasks) > 1,
                         .is_on_one_machine = number_in(local_tasks) == number_in(tasks),
                         .rank = number_in(rank)};
}

/* An mpirun comes first, as it may have started its own helpers with srun. */
kc_launcher kc_launcher_find(void)
{
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return mpirun(KC_LAUNCHER_OPEN_MPI, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                      "OMPI_COMM_WORLD_LOCAL_SIZE");
    if (getenv("MPI_LOCALNRANKS") && getenv("PMI_RANK"))
        return mpirun(KC_LAUNCHER_HYDRA, "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS");
    long slurm_tasks = number_in("SLURM_STEP_NUM_TASKS");
    if (getenv("PMIX_RANK"))
        return (kc_launcher){.kind = KC_LAUNCHER_PMIX, .has_other_tasks = slurm_tasks != 1};
    if (getenv("PMI_SIZE"))
        return (kc_launcher){.kind = KC_LAUNCHER_PMI, .has_other_tasks = number_in("PMI_SIZE") > 1};
    return (kc_launcher){.kind = KC_LAUNCHER_OTHER, .has_other_tasks = slurm_tasks > 1};
}

/* No variable tells it in every MPI. But each starts a rank as the leader of a process group, so
 * the leader's parent is the launcher, also behind a wrapper script. */
int kc_launcher_unbound_cpus(void)
{
    cpu_set_t allowed;
    pid_t launcher = kc_launcher_find().is_mpirun ? kc_process_parent(getpgrp()) : 0;
    if (launcher == 0 || sched_getaffinity(launcher, sizeof allowed, &allowed) != 0)
        return 0;
    long cpus = CPU_COUNT(&allowed);
    long limits[] = {kc_machine_core_quota(), number_in("SLURM_CPUS_ON_NODE")};
    for (size_t i = 0; i < KC_COUNT_OF(limits); i++)
        cpus = limits[i] > 0 ? KC_MIN(cpus, limits[i]) : cpus;
    return (int)cpus;
}
