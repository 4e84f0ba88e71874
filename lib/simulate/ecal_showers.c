#include "lib/simulate/ecal_showers.h"

#include <string.h>

#define MOST_ETA 3.0
#define SOFT_PARTICLES 40.0 /* of one collision, that reach the ECAL */
#define SOFT_ET_GEV 0.25
#define LEAST_SHOWER_ET_GEV 2.0
#define MOST_SHOWER_ET_GEV 1000.0
#define LEAST_SPIKE_GEV 20.0
#define MOST_SPIKE_GEV 200.0
#define DOUBLE_SPIKES 0.2 /* the share that also strike the next crystal */

/* A shower is a narrow core and a wide tail, each of density 1 / (r^2 + R^2)^2. It leaves 78% in a
 * crystal that it strikes in the middle. Radii are in crystals. */
#define CORE_SHARE 0.85
#define CORE_RADIUS 0.22
#define TAIL_RADIUS 0.9
#define SPOTS_PER_GEV 100.0
enum { SOFT_SPOTS = 3, MOST_SPOTS = 4000 };

typedef struct {
    Deposit *deposits;
    const EcalDetector *detector;
    Random *random;
    long event;
    FILE *truth;
} Showering;

static double draw_logarithmically(Random *random, double least, double most) {
    return least * pow(most / least, random_uniform(random));
}

static void spread_shower(const Showering *showering, Spot axis, double gev, int spots, int pulse) {
    Random *random = showering->random;
    for (int i = 0; i < spots; i++) {
        double radius = random_chance(random, CORE_SHARE) ? CORE_RADIUS : TAIL_RADIUS;
        radius *= sqrt(1 / random_uniform(random) - 1);
        double angle = random_between(random, 0, 2 * M_PI);
        int crystal =
            crystal_at(showering->detector, (Spot){axis.surface, axis.along + radius * cos(angle),
                                                   axis.across + radius * sin(angle)});
        if (crystal >= 0)
            showering->deposits[crystal].gev[pulse] += gev / spots;
    }
}

/* Returns E / Et. */
static double draw_direction(Random *random, Spot *axis) {
    double eta = random_between(random, -MOST_ETA, MOST_ETA);
    *axis = spot_towards(eta, random_between(random, 0, 2 * M_PI));
    return cosh(eta);
}

static void add_pile_up(const Showering *showering, double collisions, int pulse) {
    int particles = (int)(random_poisson(showering->random, collisions) * SOFT_PARTICLES);
    for (int i = 0; i < particles; i++) {
        Spot axis;
        double gev = draw_direction(showering->random, &axis);
        gev *= random_exponential(showering->random, SOFT_ET_GEV);
        spread_shower(showering, axis, gev, SOFT_SPOTS, pulse);
    }
}

static void print_truth(const Showering *showering, int crystal, double gev, int spike) {
    fprintf(showering->truth, "%ld,%d,%.4f,%d\n", showering->event,
            showering->detector->crystals[crystal].detid, gev, spike);
}

static void add_shower(const Showering *showering) {
    Spot axis;
    double gev = draw_direction(showering->random, &axis);
    gev *= draw_logarithmically(showering->random, LEAST_SHOWER_ET_GEV, MOST_SHOWER_ET_GEV);
    int crystal = crystal_at(showering->detector, axis);
    if (crystal < 0)
        return;
    spread_shower(showering, axis, gev, (int)fmin(gev * SPOTS_PER_GEV, MOST_SPOTS), IN_TIME_PULSE);
    print_truth(showering, crystal, gev, 0);
}

/* Only the barrel has the avalanche photodiodes that spike. */
static void add_spike(const Showering *showering) {
    Random *random = showering->random;
    Spot spot = {BARREL_SURFACE, random_between(random, 0, 2 * BARREL_RINGS), 0};
    spot.across = random_between(random, 0, BARREL_COLUMNS);
    int crystals = random_chance(random, DOUBLE_SPIKES) ? 2 : 1;
    for (int i = 0; i < crystals; i++, spot.across++) {
        int crystal = crystal_at(showering->detector, spot);
        double gev = draw_logarithmically(random, LEAST_SPIKE_GEV, MOST_SPIKE_GEV);
        if (showering->detector->crystals[crystal].status != 0)
            continue;
        showering->deposits[crystal].spike_gev += gev;
        print_truth(showering, crystal, gev, crystals);
    }
}

void deposit_energy(Deposit *deposits, const EcalDetector *detector, const EcalActivity *activity,
                    Random *random, long event, FILE *truth) {
    Showering showering = {deposits, detector, random, event, truth};
    memset(deposits, 0, ECAL_CRYSTALS * sizeof *deposits);
    if (event == 0)
        fputs("event,detid,energy,spike\n", truth);
    for (long i = 0; i < activity->showers; i++)
        add_shower(&showering);
    for (int left = random_poisson(random, activity->spikes); left > 0; left--)
        add_spike(&showering);
    for (int pulse = 0; pulse < PULSES; pulse++)
        add_pile_up(&showering, activity->pile_up, pulse);
}
