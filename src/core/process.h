/* Facts about other processes, from /proc. */
#ifndef KC_CORE_PROCESS_H
#define KC_CORE_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

/* Equal for processes that know each other by the same ids: one machine, boot and container. */
uint64_t kc_process_namespace(void);

/* Tells apart the processes that have had an id. It is 0 if none has it, or that one has ended. */
uint64_t kc_process_birth(pid_t process);

/* 0 if it is not known. */
pid_t kc_process_parent(pid_t process);

#endif
