/* Devices that score pairs. Every one gives the same bits. */
#ifndef KC_DEVICES_DEVICE_H
#define KC_DEVICES_DEVICE_H

#include "core/model/edges.h"
#include "core/model/gene_table.h"
#include "core/model/pairs.h"
#include "core/model/partners.h"

typedef enum {
    KC_BACKEND_AUTO,
    KC_BACKEND_SERIAL,
    KC_BACKEND_CPU,
    KC_BACKEND_CUDA,
    KC_BACKEND_OPENCL,
} kc_backend_kind;

typedef enum { KC_ISA_AUTO, KC_ISA_SCALAR, KC_ISA_AVX2, KC_ISA_AVX512 } kc_isa;

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_backend_names[];
extern const char *const kc_isa_names[];

/* Plain data, so it can be sent between ranks. */
typedef struct {
    kc_backend_kind backend; /* never auto */
    kc_isa isa;              /* never auto for serial and cpu */
    int index;               /* among the back end's devices, as this process sees them */
    bool is_host_cpu;        /* also true of an OpenCL device that runs on this machine's cores */
    char name[160];          /* "cuda:0 (NVIDIA H100 80GB HBM3)", "cpu (AMD EPYC, avx2)" */
    char identity[48];       /* equal for one GPU seen from two ranks or through two back ends */
    size_t memory;           /* bytes of its own; 0 if it uses the host's */
    double peak_flops; /* in float32, an fma counting twice; for one core of a CPU; 0: unknown */
} kc_device_info;

enum { KC_MAX_DEVICES = 64 };

typedef struct {
    int count;
    kc_device_info items[KC_MAX_DEVICES];
} kc_device_list;

/* Lists a back end's devices. Having none, or lacking `isa`, is an error that gives the reason and
 * the remedy. Auto gives the CUDA GPUs, OpenCL's for those that CUDA cannot drive, else the CPU; it
 * warns of a GPU that is present and cannot be used. serial and cpu are one device each. */
kc_status kc_device_find(kc_backend_kind backend, kc_isa isa, kc_device_list *found,
                         kc_error *error) KC_MUST_USE;

typedef struct {
    int threads;          /* the slots of a cpu device, at least 1; others choose their own */
    size_t device_memory; /* most bytes to take on a GPU; 0: what is free */
    bool audit;           /* check a sample of each chunk on the CPU; see kc_device_score */
} kc_device_options;

/* What a device will take, known before it is opened. */
typedef struct {
    int slots;
    int slices;          /* parts in which the gene table passes through the device; 1: it stays */
    size_t host_bytes;   /* without the table and the edges that are returned */
    size_t device_bytes; /* 0 for serial and cpu */
    int64_t batch_pairs; /* a chunk smaller than this leaves a slot partly idle */
} kc_device_plan;

/* Fails, with the least memory that would do, if the job cannot fit. It reads only the table's
 * header. */
kc_status kc_device_make_plan(const kc_device_info *info, const kc_gene_table *table,
                              const kc_device_options *options, kc_device_plan *plan,
                              kc_error *error) KC_MUST_USE;

typedef struct kc_device kc_device;

/* Starts the device, and runs its known-answer test unless this process has. It needs no table, so
 * it can run on a thread while the matrix is read. Errors name the device. */
kc_status kc_device_open(kc_device **device, const kc_device_info *info,
                         kc_error *error) KC_MUST_USE;

/* The same for the host's cores, as the cpu back end. */
kc_status kc_device_open_cpu(kc_device **device, kc_isa isa, kc_error *error) KC_MUST_USE;

/* Gives the device its job, in place of any earlier one. The table must last for as long
 * as the device scores with it. */
kc_status kc_device_load(kc_device *device, const kc_gene_table *table,
                         const kc_device_options *options, kc_device_plan *plan,
                         kc_error *error) KC_MUST_USE;

/* Replaces `edges` with those of the range, in order, borderline ones included (kc_exact_settle).
 * Blocks until done. Drive each slot from a thread of its own: that is how a CPU's cores are
 * used, and how a GPU's transfers overlap its kernels.
 *
 * A failure, an audit's mismatch included, names the device, and none of the device's results,
 * earlier ones too, should then be trusted. For tests, KINCC_FAULT=BACKEND:KIND:N makes devices of
 * that back end go wrong from their chunk N (from 0) on; KIND is as in devices/fault.h. */
kc_status kc_device_score(kc_device *device, int slot, kc_pair_range range, kc_edges *edges,
                          kc_error *error) KC_MUST_USE;

/* The same for a leading part of the range, of one pair or more: it lowers range->end to where it
 * stopped, so that the edges take no more than `most_bytes` beyond the plan's host_bytes. A GPU is
 * at its best with 128 MiB or more. */
kc_status kc_device_score_some(kc_device *device, int slot, kc_pair_range *range, size_t most_bytes,
                               kc_edges *edges, kc_error *error) KC_MUST_USE;

/* The same for any pairs, in the order given, with no screen. */
kc_status kc_device_score_pairs(kc_device *device, int slot, const kc_pair *pairs, size_t count,
                                kc_edges *edges, kc_error *error) KC_MUST_USE;

/* The same for each gene's best partners among its final edges, without mixtures. `best` gets
 * `wanted` places for each gene. It is quickest with a table of KC_GENE_TABLE_FOR_BEST. */
kc_status kc_device_find_best(kc_device *device, int slot, kc_best_request request,
                              kc_partner *best, kc_error *error) KC_MUST_USE;

typedef struct {
    int64_t audited_pairs;
    double audit_seconds; /* summed over slots */
    int64_t screened_out; /* pairs that the screen ruled out */
} kc_device_totals;

/* Since the job was loaded. Call it while no slot is at work. */
kc_device_totals kc_device_get_totals(const kc_device *device);

/* Accepts NULL. */
void kc_device_close(kc_device *device);

#endif
