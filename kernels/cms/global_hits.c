#include "kernels/cms/global_hits.h"

typedef GlobalHitWork Work;
#define WORK_ARRAYS GLOBAL_HIT_ARRAYS

#include "kernels/cms/hit_position.h"

SPREAD_KERNEL(write_global_hits) {
    FOR_EACH_LANE (i, work->settings.hits) {
        Mask live = lanes_below(i, work->settings.hits);
        GlobalHit hit = place_hit(work, load_local_hit(work, i, live));
        store(work->x + i, hit.position[0], live);
        store(work->y + i, hit.position[1], live);
        store(work->z + i, hit.position[2], live);
        store(work->variance_x + i, hit.variance_x, live);
        store(work->variance_y + i, hit.variance_y, live);
    }
}
