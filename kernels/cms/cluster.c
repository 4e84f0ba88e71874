/* Clusters an event's digis, whatever their order: calibrate, sort by address, drop repeated
 * pixels, connect, and sum. Hits come out by module, and within one by their first pixel. */
#include "kernels/cms/cluster.h"

#include "kernels/common/components.h"
#include "kernels/common/module_runs.h"
#include "kernels/common/sort.h"

typedef ClusterWork Work;
#define WORK_ARRAYS CLUSTER_ARRAYS

#include "kernels/cms/cluster_walk.h"

enum { PREFETCH_DIGIS = 256 };

#define LEAST_PIXEL_ELECTRONS 100.0f
#define MOST_PIXEL_ELECTRONS 64000.0f /* so that a whole module's charge fits in 32 bits */

/* One event's part of the arrays. */
typedef struct {
    int first_digi, digis;
    GLOBAL int32_t *address, *origin, *electrons, *root, *ranks, *spare;
    GLOBAL Pixel *pixels;
    GLOBAL Cluster *clusters;
} Event;

FUNCTION Event event_of(const Work *work, int index) {
    int first = work->digi_offsets[index], scratch = first + index * EVENT_SPARE;
    Event event = {first,
                   work->digi_offsets[index + 1] - first,
                   work->address + scratch,
                   work->origin + scratch,
                   work->electrons + scratch,
                   work->root + scratch,
                   work->ranks + scratch,
                   work->spare + scratch,
                   work->pixels + scratch,
                   work->clusters + scratch};
    return event;
}

#define BY_LAYER(work, module, constant)                                  \
    choose((module) < LAYER_1_MODULES, (work)->settings.layer_1.constant, \
           (work)->settings.others.constant)

FUNCTION void address_digis(const Work *work, Event event) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        int digi = event.first_digi + i;
        Ints module = load_int(work->digi_module + digi, live),
             column = load_int(work->column + digi, live);
        store_int(event.address + i,
                  module << ADDRESS_MODULE_SHIFT | column << ADDRESS_COLUMN_SHIFT |
                      load_int(work->row + digi, live) << ADDRESS_ROW_SHIFT,
                  live);
    }
}

FUNCTION Ints module_of_cluster(const ClusterLanes *cluster) {
    return MODULE_OF(cluster->last_column << ADDRESS_COLUMN_SHIFT);
}

FUNCTION Ints gain_index(Ints address) {
    return MODULE_OF(address) * MODULE_COLUMNS + COLUMN_OF(address);
}

/* Gives each digi its charge, which is zero for a dead or noisy pixel. */
FUNCTION void calibrate(const Work *work, Event event) {
    const ClusterSettings *settings = &work->settings;
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        int digi = event.first_digi + i;
        Ints address = load_int(event.address + i, live);
        Ints module = MODULE_OF(address), row = ROW_OF(address);
        /* The gains are too many to stay in a CPU's cache. */
        prefetch(work->gains,
                 gain_index(load_int_or(event.address + i + PREFETCH_DIGIS,
                                        lanes_below(i + PREFETCH_DIGIS, event.digis), 0)));
        Ints codes = gather_int(work->gains, gain_index(address), live);
        codes = choose_int(row < CHIP_ROWS, codes, codes >> 16);
        Ints gain_code = codes & 0xFF, pedestal_code = codes >> 8 & 0xFF;
        Floats gain = to_floats(gain_code) * settings->gain_step + settings->least_gain;
        Floats pedestal =
            to_floats(pedestal_code) * settings->pedestal_step + settings->least_pedestal;
        Floats units = to_floats(load_int(work->adc + digi, live)) * gain - pedestal * gain;
        Floats charge = units * BY_LAYER(work, module, electrons_per_unit) +
                        BY_LAYER(work, module, offset_electrons);
        Mask working =
            (pedestal_code != settings->dead_code) & (pedestal_code != settings->noisy_code);
        Ints electrons = to_ints(clamp_to(charge, LEAST_PIXEL_ELECTRONS, MOST_PIXEL_ELECTRONS));
        store_int(event.electrons + i, choose_int(working, electrons, 0), live);
    }
}

/* The sort carries the charges along, unless it must carry the digis' positions. */
FUNCTION Ints sorted_electrons(const Work *work, Event event, int i, Mask live) {
    Ints carried = load_int(event.origin + i, live);
    return work->settings.labels_digis ? gather_int(event.electrons, carried, live) : carried;
}

/* No copy of a pixel that was read twice can be trusted. Marks them, and dead pixels. */
FUNCTION void mark_unusable(const Work *work, Event event, GLOBAL int32_t *marked) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        Ints address = load_int(event.address + i, live);
        Mask repeated =
            (address == load_int_or(event.address + i - 1, live & (lane_index(i) > 0), -1)) |
            (address == load_int_or(event.address + i + 1, lanes_below(i + 1, event.digis), -1));
        store_int(marked + i,
                  address + one_if(repeated | (sorted_electrons(work, event, i, live) == 0)), live);
    }
    barrier_in_group();
}

/* Lists the roots in place of the addresses, and returns how many there are. */
FUNCTION int list_roots(const Work *work, Group group, Event event, GLOBAL const int32_t *marked) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        Ints address = load_int(marked + i, live);
        PixelLanes pixel = {address >> ADDRESS_COLUMN_SHIFT, ROW_OF(address),
                            sorted_electrons(work, event, i, live), load_int(event.root + i, live)};
        store_record(Pixel, event.pixels + i, pixel, live);
        store_int(event.ranks + i, one_if((pixel.root == lane_index(i)) & ((address & 1) == 0)),
                  live);
    }
    if (THREAD == 0) {
        Pixel after_last = {INT32_MAX, 0, 0, 0};
        event.pixels[event.digis] = after_last;
    }
    scan_in_group(group, event.ranks, event.digis);
    list_chosen(event.ranks, event.digis, event.address);
    return event.ranks[event.digis];
}

/* Returns how many clusters have the charge to be hits, and ranks them in place of the charges. */
FUNCTION int sum_clusters(const Work *work, Group group, Event event, int clusters) {
    FOR_EACH_LANE (i, clusters) {
        Mask live = lanes_below(i, clusters);
        ClusterLanes cluster =
            walk_cluster(event.pixels, event.digis, load_int_or(event.address + i, live, 0), live);
        store_record(Cluster, event.clusters + i, cluster, live);
        Floats least = BY_LAYER(work, module_of_cluster(&cluster), least_cluster_electrons);
        store_int(event.electrons + i, one_if(to_floats((Uints)cluster.charge) > least), live);
    }
    scan_in_group(group, event.electrons, clusters);
    list_chosen(event.electrons, clusters, event.spare);
    return event.electrons[clusters];
}

GROUP_KERNEL(find_clusters) {
    Event event = event_of(work, group.item);
    if (!work->settings.plain) {
        int first = work->run_offsets[group.item];
        expand_module_runs(work->run_module + first, work->run_first + first,
                           work->run_offsets[group.item + 1] - first, event.digis,
                           work->digi_module + event.first_digi);
    }
    barrier_in_group();
    address_digis(work, event);
    calibrate(work, event);
    Sort sort = {
        event.digis,   PIXEL_BUCKET_SHIFT, PIXEL_BUCKETS,
        event.address, event.origin,       work->bucket_start + group.item * (PIXEL_BUCKETS + 1),
        event.spare,   event.ranks,        work->refused + group.item};
    event.digis = sort_carrying(group, sort, work->settings.labels_digis ? 0 : event.electrons);
    mark_unusable(work, event, event.spare);
    Components pixels = {event.digis, 1 << ADDRESS_COLUMN_SHIFT, event.spare, event.root,
                         event.ranks};
    find_components(pixels);
    int hits = sum_clusters(work, group, event, list_roots(work, group, event, event.spare));
    if (THREAD == 0)
        work->hit_counts[group.item] = hits;
}

SPREAD_KERNEL(write_hits) {
    Event event = event_of(work, group.item);
    int first = work->hit_offsets[group.item], hits = work->hit_offsets[group.item + 1] - first;
    FOR_EACH_LANE (i, hits) {
        Mask live = lanes_below(i, hits);
        Ints number = choose_int(live, load_int(event.spare + i, live), 0);
        ClusterLanes cluster;
        gather_record(Cluster, cluster, event.clusters, number);
        Ints module = module_of_cluster(&cluster);
        SensorLanes sensor;
        gather_record(Sensor, sensor, work->sensors, module);
        Coordinate x = measure_x(&cluster, &sensor, work->settings.pitch_x);
        Coordinate y = measure_y(&cluster, &sensor, work->settings.pitch_y);
        store_int(work->hit_module + first + i, module, live);
        store_int(work->charge + first + i, cluster.charge, live);
        store(work->local_x + first + i, x.position, live);
        store(work->local_y + first + i, y.position, live);
        store_int(work->size_x + first + i, x.size, live);
        store_int(work->size_y + first + i, y.size, live);
    }
}

SPREAD_KERNEL(label_digis) {
    Event event = event_of(work, group.item);
    GLOBAL int32_t *labels = work->hit_of_digi + event.first_digi;
    bool has_hits = work->hit_offsets[group.item + 1] > work->hit_offsets[group.item];
    FOR_EACH (i, event.digis) {
        if (has_hits) {
            GLOBAL const int32_t *cluster = event.ranks + event.root[i],
                                 *hit = event.electrons + cluster[0];
            labels[event.origin[i]] = cluster[1] > cluster[0] && hit[1] > hit[0] ? hit[0] : -1;
        } else {
            labels[i] = -1;
        }
    }
}
