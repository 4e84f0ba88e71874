/* Follows each link's protocol through an orbit's pages, to find what belongs to which frame. */
#pragma once

#include "lib/alice/orbits.h"
#include "lib/core/errors.h"

enum { NO_PIECE = -1 };

/* Consecutive data words of one page, all for lanes that exist; or an error. */
typedef struct {
    const uint8_t *words;
    int count, stride;
    ErrorRow error; /* its source is always set */
    int next;       /* of the same frame */
} Piece;

typedef struct {
    uint32_t orbit, crossing;
    int first_piece, last_piece;
    size_t words, errors;
    const Orbit *pages;
} FramePieces;

/* Zeroed, it is empty. */
typedef struct {
    LIST_OF(Piece) pieces;
    LIST_OF(FramePieces) frames;
} PieceList;

/* Appends the orbit's frames, in order of time. */
MUST_USE Status list_pieces(const Orbit *orbit, PieceList *list);
