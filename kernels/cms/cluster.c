/* Clusters an event's digis, whatever their order: calibrate, sort by address, drop repeated
 * pixels, connect, and sum. Hits come out by module, and within one by their first pixel. */
#include "kernels/cms/cluster.h"

#include "kernels/common/components.h"
#include "kernels/common/sort.h"

typedef ClusterWork Work;
#define WORK_ARRAYS CLUSTER_ARRAYS

#include "kernels/cms/cluster_position.h"

enum { PREFETCH_DIGIS = 256 };

#define LEAST_PIXEL_ELECTRONS 100.0f
#define MOST_PIXEL_ELECTRONS 64000.0f /* so that a whole module's charge fits in 32 bits */

/* One event's part of the arrays. */
typedef struct {
    int first_digi, digis;
    GLOBAL int32_t *address, *origin, *electrons, *cluster_of_pixel, *ranks, *spare,
        *cluster_charge;
    GLOBAL Cluster *clusters;
} Event;

FUNCTION Event event_of(const Work *work, int index) {
    int first = work->digi_offsets[index], scratch = first + index * EVENT_SPARE;
    Event event = {first,
                   work->digi_offsets[index + 1] - first,
                   work->address + scratch,
                   work->origin + scratch,
                   work->electrons + scratch,
                   work->cluster_of_pixel + scratch,
                   work->ranks + scratch,
                   work->spare + scratch,
                   work->cluster_charge + scratch,
                   work->clusters + scratch};
    return event;
}

FUNCTION void expand_module_runs(const Work *work, int index, Event event) {
    int first_run = work->run_offsets[index], runs = work->run_offsets[index + 1] - first_run;
    FOR_EACH_TEAM (run, runs) {
        int end = run + 1 < runs ? work->run_first[first_run + run + 1] : event.digis;
        int module = work->run_module[first_run + run];
        FOR_TEAM_LANES (i, work->run_first[first_run + run], end)
            store_int(work->digi_module + event.first_digi + i, module, lanes_below(i, end));
    }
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
        store_int(event.cluster_charge + i, choose_int(working, electrons, 0), live);
    }
}

/* No copy of a pixel that was read twice can be trusted. Marks them, and dead pixels. */
FUNCTION void mark_unusable(Event event, GLOBAL const int32_t *digi_electrons,
                            GLOBAL int32_t *marked) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        Ints address = load_int(event.address + i, live);
        Mask repeated =
            (address == load_int_or(event.address + i - 1, live & (lane_index(i) > 0), -1)) |
            (address == load_int_or(event.address + i + 1, lanes_below(i + 1, event.digis), -1));
        Ints electrons = gather_int(digi_electrons, load_int(event.origin + i, live),
                                    live & lanes_not(repeated));
        store_int(event.electrons + i, electrons, live);
        store_int(marked + i, address + one_if(electrons == 0), live);
    }
    barrier_in_group();
}

/* Turns each pixel's root into a cluster number, and returns how many there are. */
FUNCTION int number_clusters(Group group, Event event) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        store_int(event.ranks + i,
                  one_if(load_int(event.cluster_of_pixel + i, live) == lane_index(i)), live);
    }
    scan_in_group(group, event.ranks, event.digis);
    int clusters = event.ranks[event.digis];
    FOR_EACH (i, clusters) {
        Cluster empty = {-MODULE_ROWS, 0, -INT32_MAX, 0, 0, 0, 0, 0};
        event.clusters[i] = empty;
        event.cluster_charge[i] = 0;
    }
    barrier_in_group();
    return clusters;
}

enum { CLUSTER_WORDS = sizeof(Cluster) / sizeof(int32_t) };

FUNCTION void bound_clusters(Event event) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        store_int(event.cluster_of_pixel + i,
                  gather_int(event.ranks, load_int(event.cluster_of_pixel + i, live), live), live);
    }
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        Ints address = load_int(event.address + i, live);
        Ints bounds[] = {-ROW_OF(address), ROW_OF(address), -address, address};
        scatter_max_4(&event.clusters->minus_first_row,
                      load_int(event.cluster_of_pixel + i, live) * CLUSTER_WORDS, bounds, live);
    }
    barrier_in_group();
}

FUNCTION void sum_charges(Event event) {
    FOR_EACH_LANE (i, event.digis) {
        Mask live = lanes_below(i, event.digis);
        Ints number = choose_int(live, load_int(event.cluster_of_pixel + i, live), 0);
        Ints address = load_int(event.address + i, live),
             electrons = load_int(event.electrons + i, live);
        BoundsLanes bounds;
        gather_record(Bounds, bounds, (GLOBAL const Bounds *)event.clusters, 2 * number);
        Ints at_edges[] = {
            choose_int(ROW_OF(address) == -bounds.minus_first_row, electrons, 0),
            choose_int(ROW_OF(address) == bounds.last_row, electrons, 0),
            choose_int(COLUMN_OF(address) == COLUMN_OF(-bounds.minus_first_address), electrons, 0),
            choose_int(COLUMN_OF(address) == COLUMN_OF(bounds.last_address), electrons, 0)};
        scatter_add_4(&event.clusters->first_row_charge, number * CLUSTER_WORDS, at_edges, live);
        scatter_add(event.cluster_charge, number, electrons, live);
    }
    barrier_in_group();
}

FUNCTION int cut_on_charge(const Work *work, Group group, Event event, int clusters) {
    FOR_EACH_LANE (i, clusters) {
        Mask live = lanes_below(i, clusters);
        ClusterLanes cluster;
        gather_record(Cluster, cluster, event.clusters, choose_int(live, lane_index(i), 0));
        Floats charge = to_floats((Uints)load_int(event.cluster_charge + i, live));
        Floats least = BY_LAYER(work, MODULE_OF(cluster.last_address), least_cluster_electrons);
        store_int(event.ranks + i, one_if(charge > least), live);
    }
    scan_in_group(group, event.ranks, clusters);
    list_chosen(event.ranks, clusters, event.spare);
    return event.ranks[clusters];
}

GROUP_KERNEL(find_clusters) {
    Event event = event_of(work, group.item);
    if (!work->settings.plain)
        expand_module_runs(work, group.item, event);
    barrier_in_group();
    address_digis(work, event);
    calibrate(work, event);
    Sort sort = {
        event.digis,   PIXEL_BUCKET_SHIFT, PIXEL_BUCKETS,
        event.address, event.origin,       work->bucket_start + group.item * (PIXEL_BUCKETS + 1),
        event.spare,   event.ranks,        work->refused + group.item};
    event.digis = sort_in_group(group, sort);
    mark_unusable(event, event.cluster_charge, event.spare);
    Components pixels = {event.digis, 1 << ADDRESS_COLUMN_SHIFT, event.spare,
                         event.cluster_of_pixel, event.ranks};
    find_components(pixels);
    int clusters = number_clusters(group, event);
    bound_clusters(event);
    sum_charges(event);
    int hits = cut_on_charge(work, group, event, clusters);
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
        Ints module = MODULE_OF(cluster.last_address);
        SensorLanes sensor;
        gather_record(Sensor, sensor, work->sensors, module);
        Coordinate x = measure_x(&cluster, &sensor, work->settings.pitch_x);
        Coordinate y = measure_y(&cluster, &sensor, work->settings.pitch_y);
        store_int(work->hit_module + first + i, module, live);
        store_int(work->charge + first + i, gather_int(event.cluster_charge, number, live), live);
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
            GLOBAL const int32_t *rank = event.ranks + event.cluster_of_pixel[i];
            labels[event.origin[i]] = rank[1] > rank[0] ? rank[0] : -1;
        } else {
            labels[i] = -1;
        }
    }
}
