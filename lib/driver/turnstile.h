/* Lets threads through one at a time, in the order of their tickets. Every ticket must pass. */
#pragma once

#include <pthread.h>
#include <stdint.h>

enum { TURNSTILE_GATES = 64 }; /* so that a turn wakes one thread rather than all */

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t gates[TURNSTILE_GATES];
    uint64_t turn;
} Turnstile;

static inline void turnstile_init(Turnstile *turnstile) {
    pthread_mutex_init(&turnstile->lock, NULL);
    for (int i = 0; i < TURNSTILE_GATES; i++)
        pthread_cond_init(&turnstile->gates[i], NULL);
    turnstile->turn = 0;
}

static inline void turnstile_enter(Turnstile *turnstile, uint64_t ticket) {
    pthread_mutex_lock(&turnstile->lock);
    while (turnstile->turn != ticket)
        pthread_cond_wait(&turnstile->gates[ticket % TURNSTILE_GATES], &turnstile->lock);
    pthread_mutex_unlock(&turnstile->lock);
}

static inline void turnstile_leave(Turnstile *turnstile) {
    pthread_mutex_lock(&turnstile->lock);
    uint64_t next = ++turnstile->turn;
    pthread_mutex_unlock(&turnstile->lock);
    pthread_cond_broadcast(&turnstile->gates[next % TURNSTILE_GATES]);
}
