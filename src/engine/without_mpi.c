/* For ./configure --without-mpi: every process is alone. */
#include "engine/mpi.h"

#include "core/launcher.h"
#include "core/log.h"

kc_status kc_mpi_join(kc_comm **comm, kc_error *error)
{
    (void)error;
    *comm = kc_comm_solo();
    if (kc_launcher_find().has_other_tasks)
        kc_log_warning("this kincc was built without MPI, so each of the launcher's tasks works "
                       "alone; to make them one run, build it with ./configure --with-mpi");
    return KC_OK;
}

kc_status kc_mpi_leave(kc_comm *comm, kc_status status, kc_error *error)
{
    (void)comm, (void)error;
    return status;
}

const char *kc_mpi_library(void)
{
    return NULL;
}
