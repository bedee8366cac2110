#include "engine/placement.h"

#include <string.h>

enum { CORES_FOR_A_GPU = 4 };

static bool are_one_device(const kc_offer *a, const kc_offer *b)
{
    return a->info.backend == b->info.backend && strcmp(a->info.identity, b->info.identity) == 0;
}

static int gpus_taken_by(const kc_offer *offers, int count, int rank)
{
    int taken = 0;
    for (int i = 0; i < count; i++)
        taken += offers[i].rank == rank && offers[i].is_taken && !offers[i].info.is_host_cpu;
    return taken;
}

static void deal_gpu(kc_offer *offers, int count, const kc_offer *gpu)
{
    kc_offer *best = NULL;
    int fewest = 0;
    for (int i = 0; i < count; i++) {
        if (!are_one_device(&offers[i], gpu))
            continue;
        if (offers[i].is_taken)
            return;
        int taken = gpus_taken_by(offers, count, offers[i].rank);
        if (!best || taken < fewest) {
            best = &offers[i];
            fewest = taken;
        }
    }
    if (best)
        best->is_taken = true;
}

void kc_placement_deal_devices(kc_offer *offers, int count)
{
    for (int i = 0; i < count; i++)
        offers[i].is_taken = offers[i].info.is_host_cpu;
    for (int i = 0; i < count; i++)
        if (!offers[i].info.is_host_cpu)
            deal_gpu(offers, count, &offers[i]);
}

static int spare_cores(const kc_claim *claim)
{
    return claim->cores - claim->gpus * CORES_FOR_A_GPU - claim->serials;
}

void kc_placement_deal_cores(kc_claim *claims, int count)
{
    int left = CPU_SETSIZE;
    for (int r = 0; r < count; r++) {
        claims[r].cores = 0;
        if (claims[r].quota > 0)
            left = KC_MIN(left, claims[r].quota);
    }
    for (int cpu = 0; cpu < CPU_SETSIZE && left > 0; cpu++) {
        kc_claim *neediest = NULL;
        for (kc_claim *claim = claims; claim < claims + count; claim++)
            if (CPU_ISSET(cpu, &claim->allowed) && (claim->teams > 0 || spare_cores(claim) < 0) &&
                (!neediest || spare_cores(claim) < spare_cores(neediest)))
                neediest = claim;
        if (neediest) {
            neediest->cores++;
            left--;
        }
    }
}

int kc_placement_team_threads(const kc_claim *claim, int team)
{
    return KC_MAX(1, (spare_cores(claim) + claim->teams - 1 - team) / claim->teams);
}
