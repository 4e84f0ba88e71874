/* Lists of records that lanes go through in order. Vectors want each field in a column of its own,
 * and a GPU's thread wants its record in one piece, so only these macros know the layout.
 *
 * A list has room for `room` records of a Type, whose lanes are a Type##Lanes. */
#pragma once

typedef struct {
    GLOBAL int32_t *words; /* aligned as a record */
    size_t room;
} List;

#define FIELDS_OF(Type) ((int)(sizeof(Type) / sizeof(int32_t)))

/* The list that follows one of Type in the same memory. */
#define list_after(Type, list) list_at((list).words + (list).room * FIELDS_OF(Type), (list).room)

FUNCTION List list_at(GLOBAL int32_t *words, size_t room) {
    List list = {words, room};
    return list;
}

#if WIDTH > 1

FUNCTION void load_columns(void *lanes, int fields, List list, int i) {
    UNROLL
    for (int field = 0; field < fields; field++)
        copy_vector((Ints *)lanes + field, list.words + field * list.room + i);
}

FUNCTION void spread_columns(void *lanes, int fields, List list, int i) {
    UNROLL
    for (int field = 0; field < fields; field++) {
        Ints values = ints(list.words[field * list.room + i]);
        copy_vector((Ints *)lanes + field, &values);
    }
}

FUNCTION Ints field_of(const void *lanes, int field) {
    Ints values;
    copy_vector(&values, (const Ints *)lanes + field);
    return values;
}

FUNCTION void store_columns(const void *lanes, int fields, List list, int i, Mask mask) {
    UNROLL
    for (int field = 0; field < fields; field++)
        store_int(list.words + field * list.room + i, field_of(lanes, field), mask);
}

FUNCTION void pack_columns(const void *lanes, int fields, List list, int i, Vote vote) {
    UNROLL
    for (int field = 0; field < fields; field++)
        store_packed_int(list.words + field * list.room + i, field_of(lanes, field), vote);
}

#define list_load(Type, lanes, list, i, mask) \
    ((void)(mask), load_columns(&(lanes), FIELDS_OF(Type), list, i))
#define list_spread(Type, lanes, list, i) spread_columns(&(lanes), FIELDS_OF(Type), list, i)
#define list_store(Type, list, i, lanes, mask) \
    store_columns(&(lanes), FIELDS_OF(Type), list, i, mask)
#define list_store_packed(Type, list, i, lanes, vote) \
    pack_columns(&(lanes), FIELDS_OF(Type), list, i, vote)

#else

/* Lanes outside the mask hold anything. */
#define list_load(Type, lanes, list, i, mask)                \
    do {                                                     \
        Type loaded = {0};                                   \
        if (mask)                                            \
            loaded = ((GLOBAL const Type *)(list).words)[i]; \
        COPY_RECORD(Type##Lanes, lanes, Type, loaded);       \
    } while (0)

/* Gives every lane the same record. */
#define list_spread(Type, lanes, list, i) \
    gather_record(Type, lanes, (GLOBAL const Type *)(list).words, i)
#define list_store(Type, list, i, lanes, mask) \
    store_record(Type, (GLOBAL Type *)(list).words + (i), lanes, mask)
#define list_store_packed(Type, list, i, lanes, vote) \
    list_store(Type, list, (i) + votes_before(vote), lanes, own_vote(vote))

#endif
