#include "lib/stream/provenance.h"

#include <stdbool.h>

static bool is_text_list(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

static bool is_conditions_map(json_t *conditions) {
    const char *detector;
    json_t *entry;
    json_object_foreach (conditions, detector, entry)
        if (!json_is_string(json_object_get(entry, "path")) ||
            !json_is_string(json_object_get(entry, "hash")))
            return false;
    return json_is_object(conditions);
}

static bool complete_and_check(json_t *provenance) {
    json_t *defaults = json_pack("{s:[], s:[], s:{}}", "commands", "keep", "conditions");
    bool completed = json_object_update_missing(provenance, defaults) == 0;
    json_decref(defaults);
    const json_t *not_applied = json_object_get(provenance, "not_applied");
    return completed && (!not_applied || is_text_list(not_applied)) &&
           is_text_list(json_object_get(provenance, "commands")) &&
           is_text_list(json_object_get(provenance, "keep")) &&
           is_conditions_map(json_object_get(provenance, "conditions"));
}

Status provenance_parse(const char *text, json_t **provenance) {
    json_t *parsed = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (!complete_and_check(parsed)) {
        json_decref(parsed);
        return fail(STATUS_BAD_INPUT, "the provenance is not the JSON of hitpipe-stream(5)");
    }
    *provenance = parsed;
    return STATUS_OK;
}

static bool list_has(const json_t *list, const json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), value))
            return true;
    return false;
}

/* Fails if `one` names a kept table or conditions that `other` does not. */
static Status check_covered(const json_t *one, const json_t *other) {
    size_t index;
    json_t *entry;
    json_array_foreach (json_object_get(one, "keep"), index, entry)
        if (!list_has(json_object_get(other, "keep"), entry))
            return fail(STATUS_BAD_INPUT,
                        "this stream and the first differ in --keep %s; process them separately",
                        json_string_value(entry));
    json_array_foreach (json_object_get(one, "not_applied"), index, entry)
        if (!list_has(json_object_get(other, "not_applied"), entry))
            return fail(STATUS_BAD_INPUT,
                        "this stream and the first differ in whether the %s was applied; "
                        "process them separately",
                        json_string_value(entry));
    const char *detector;
    json_object_foreach (json_object_get(one, "conditions"), detector, entry) {
        json_t *counterpart = json_object_get(json_object_get(other, "conditions"), detector);
        if (!json_equal(json_object_get(entry, "hash"), json_object_get(counterpart, "hash")))
            return fail(STATUS_BAD_INPUT,
                        "this stream and the first were made with different %s conditions; "
                        "process them separately",
                        detector);
    }
    return STATUS_OK;
}

Status provenance_check_mergeable(const json_t *first, const json_t *later) {
    TRY(check_covered(first, later));
    return check_covered(later, first);
}
