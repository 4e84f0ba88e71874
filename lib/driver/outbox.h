/* Writes the workers' results in ticket order, without making a worker wait for a slower one:
 * a result that is early stays here, and whoever writes the one before it writes it too. */
#pragma once

#include "lib/stream/stream.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_PARCEL_MESSAGES = 64 };

/* One ticket's results, and the memory that they point into. */
typedef struct Parcel {
    uint64_t ticket;
    Pool input, host;
    StreamMessage *messages[MOST_PARCEL_MESSAGES];
    int message_count;
    Status status; /* of what comes after the messages */
    char failure[MESSAGE_SIZE];
    bool posted;
    struct Parcel *next;
} Parcel;

typedef struct {
    StreamWriter *writer;
    pthread_mutex_t lock;
    pthread_cond_t turned;
    _Atomic uint64_t turn;
    Parcel *early;
    _Atomic Status status; /* the first failure in event order; nothing is written after it */
    char failure[MESSAGE_SIZE];
} Outbox;

void outbox_open(Outbox *outbox, StreamWriter *writer);

/* Waits until the parcel is not in the post, and empties it. */
void outbox_reclaim(Outbox *outbox, Parcel *parcel);

bool outbox_is_turn_of(const Outbox *outbox, const Parcel *parcel);
void outbox_wait_for_turn(Outbox *outbox, const Parcel *parcel);

/* Waits for the parcel's turn and writes its messages so far; the turn stays with it. */
void outbox_write_now(Outbox *outbox, Parcel *parcel);

/* Notes how the parcel ends, with this thread's message if `status` is a failure. */
void parcel_note(Parcel *parcel, Status status);

/* Hands over a finished parcel. Every ticket must be posted. */
void outbox_post(Outbox *outbox, Parcel *parcel);

/* Once all that were taken are posted. */
MUST_USE Status outbox_status(const Outbox *outbox);
