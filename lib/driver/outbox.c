#include "lib/driver/outbox.h"

void outbox_open(Outbox *outbox, StreamWriter *writer) {
    *outbox = (Outbox){
        .writer = writer, .lock = PTHREAD_MUTEX_INITIALIZER, .turned = PTHREAD_COND_INITIALIZER};
}

void outbox_reclaim(Outbox *outbox, Parcel *parcel) {
    pthread_mutex_lock(&outbox->lock);
    while (parcel->posted)
        pthread_cond_wait(&outbox->turned, &outbox->lock);
    pthread_mutex_unlock(&outbox->lock);
    pool_recycle(&parcel->input);
    pool_recycle(&parcel->host);
}

bool outbox_is_turn_of(const Outbox *outbox, const Parcel *parcel) {
    return outbox->turn == parcel->ticket;
}

static void note_failure(Outbox *outbox, Status status, const char *message) {
    if (status == STATUS_OK || outbox->status != STATUS_OK)
        return;
    snprintf(outbox->failure, sizeof outbox->failure, "%s", message);
    outbox->status = status;
}

static void write_messages(Outbox *outbox, Parcel *parcel) {
    for (int i = 0; i < parcel->message_count && outbox->status == STATUS_OK; i++)
        note_failure(outbox, stream_write(outbox->writer, parcel->messages[i]), failure_message());
    parcel->message_count = 0;
}

void outbox_wait_for_turn(Outbox *outbox, const Parcel *parcel) {
    pthread_mutex_lock(&outbox->lock);
    while (!outbox_is_turn_of(outbox, parcel))
        pthread_cond_wait(&outbox->turned, &outbox->lock);
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_write_now(Outbox *outbox, Parcel *parcel) {
    outbox_wait_for_turn(outbox, parcel);
    write_messages(outbox, parcel);
    pool_recycle(&parcel->host);
}

/* Under the lock. */
static Parcel *take_due(Outbox *outbox) {
    for (Parcel **link = &outbox->early; *link; link = &(*link)->next)
        if (outbox_is_turn_of(outbox, *link)) {
            Parcel *due = *link;
            *link = due->next;
            return due;
        }
    return NULL;
}

void parcel_note(Parcel *parcel, Status status) {
    parcel->status = status;
    if (status != STATUS_OK)
        snprintf(parcel->failure, sizeof parcel->failure, "%s", failure_message());
}

void outbox_post(Outbox *outbox, Parcel *parcel) {
    pthread_mutex_lock(&outbox->lock);
    parcel->posted = true;
    parcel->next = outbox->early;
    outbox->early = parcel;
    for (Parcel *due; (due = take_due(outbox));) {
        pthread_mutex_unlock(&outbox->lock);
        write_messages(outbox, due);
        note_failure(outbox, due->status, due->failure);
        pthread_mutex_lock(&outbox->lock);
        due->posted = false;
        outbox->turn++;
        pthread_cond_broadcast(&outbox->turned);
    }
    pthread_mutex_unlock(&outbox->lock);
}

Status outbox_status(const Outbox *outbox) {
    Status status = outbox->status;
    return status == STATUS_OK ? status : fail(status, "%s", outbox->failure);
}
