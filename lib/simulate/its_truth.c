#include "lib/simulate/its_truth.h"

#include <stdlib.h>

static const double PRIMARY_DISTANCE = 0.1; /* cm from its collision */
enum { FEWEST_LISTED_LAYERS = 4, UNLISTED = -1 };

typedef struct {
    size_t cluster; /* its first pixel */
    int particle;
} Membership;

/* Replaces each particle's mask of layers by its row in the frame. */
static void print_particles(FILE *file, long number, const SimulatedEvent *event, int *masks) {
    for (size_t i = 0, rows = 0; i < event->particles.count; i++) {
        const Particle *particle = &event->particles.items[i];
        int layers = masks[i];
        masks[i] = __builtin_popcount(layers) >= FEWEST_LISTED_LAYERS ? (int)rows++ : UNLISTED;
        if (masks[i] == UNLISTED)
            continue;
        Vector momentum = particle->momentum,
               collision = event->collisions.items[particle->collision];
        double pt = transverse(momentum);
        fprintf(file, "%ld,%d,%d,%d,%d,%.6g,%.5f,%.5f,%d\n", number, particle->collision,
                particle->sign * particle->species->pdg,
                magnitude(minus(particle->position, collision)) < PRIMARY_DISTANCE, layers, pt,
                asinh(momentum.z / pt), atan2(momentum.y, momentum.x), charge_of(particle));
    }
}

static size_t first_pixel(const Membership *members, size_t pixel) {
    while (members[pixel].cluster != pixel)
        pixel = members[pixel].cluster;
    return pixel;
}

static void join_touching_pixels(const ItsPixels *pixels, Membership *members) {
    for (size_t i = 0; i < pixels->count; i++) {
        const ItsPixel *pixel = &pixels->items[i];
        members[i].cluster = i;
        for (size_t j = i; j-- > 0;) {
            const ItsPixel *earlier = &pixels->items[j];
            if (earlier->chip != pixel->chip || earlier->column / 2 < pixel->column / 2 - 1)
                break;
            if (abs(earlier->row - pixel->row) > 1 || abs(earlier->column - pixel->column) > 1)
                continue;
            size_t one = first_pixel(members, i), other = first_pixel(members, j);
            members[one > other ? one : other].cluster = one > other ? other : one;
        }
    }
    for (size_t i = 0; i < pixels->count; i++)
        members[i].cluster = first_pixel(members, i);
}

static int by_cluster(const void *one, const void *other) {
    const Membership *a = one, *b = other;
    return a->cluster != b->cluster ? (a->cluster > b->cluster) - (a->cluster < b->cluster)
                                    : a->particle - b->particle;
}

static void print_clusters(FILE *file, long number, Membership *members, size_t count) {
    qsort(members, count, sizeof *members, by_cluster);
    for (size_t i = 0; i < count;) {
        fprintf(file, "%ld,", number);
        int last = UNLISTED;
        for (size_t cluster = members[i].cluster; i < count && members[i].cluster == cluster; i++) {
            if (members[i].particle != last)
                fprintf(file, last == UNLISTED ? "%d" : " %d", members[i].particle);
            last = members[i].particle;
        }
        fputc('\n', file);
    }
}

Status print_its_truth(FILE *particles, FILE *clusters, long number, const SimulatedEvent *event,
                       const ItsDetector *detector, const ItsPixels *pixels) {
    if (number == 0) {
        fputs("event,collision,pdg,primary,layer_mask,pt,eta,phi,charge\n", particles);
        fputs("event,particles\n", clusters);
    }
    int *rows = calloc(event->particles.count + 1, sizeof *rows);
    Membership *members = calloc(pixels->count + 1, sizeof *members);
    if (rows && members) {
        for (const ItsPixel *pixel = pixels->items; pixel < pixels->items + pixels->count; pixel++)
            if (pixel->particle != ITS_NOISE)
                rows[pixel->particle] |= 1 << detector->sensors[pixel->chip].layer;
        print_particles(particles, number, event, rows);
        for (size_t i = 0; i < pixels->count; i++)
            members[i].particle =
                pixels->items[i].particle == ITS_NOISE ? UNLISTED : rows[pixels->items[i].particle];
        join_touching_pixels(pixels, members);
        print_clusters(clusters, number, members, pixels->count);
    }
    Status status = rows && members ? STATUS_OK : fail_simulation_memory();
    free(rows);
    free(members);
    return status;
}

void print_its_digis(FILE *file, long number, const ItsPixels *pixels) {
    if (number == 0)
        fputs("event,module,row,col\n", file);
    for (size_t i = 0; i < pixels->count; i++)
        if (!repeats_pixel(pixels, i))
            fprintf(file, "%ld,%d,%d,%d\n", number, pixels->items[i].chip, pixels->items[i].row,
                    pixels->items[i].column);
}
