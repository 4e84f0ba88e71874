/* The `kind` column of the errors table. Those below 64 are CMS's own numbers. Detectors define
 * further kinds from 80 (CMS ECAL), 120 (LHCb VELO) and 160 (ALICE ITS). */
#pragma once

typedef enum {
    ERROR_FIRST_FED_WORD = 25, /* 25 to 31 are error words that a pixel FED sends */
    ERROR_FED_BAD_CHIP = 25,
    ERROR_FED_GAP = 26,
    ERROR_FED_DUMMY = 27,
    ERROR_FED_FIFO = 28,
    ERROR_FED_TIMEOUT = 29,
    ERROR_FED_TRAILER = 30,
    ERROR_FED_EVENT_NUMBER = 31,
    ERROR_FED_NUMBER = 32,
    ERROR_BAD_TRAILER = 33,
    ERROR_WRONG_LENGTH = 34,
    ERROR_BAD_LINK = 35,
    ERROR_BAD_CHIP = 36,
    ERROR_BAD_ADDRESS = 37,
    ERROR_FRAGMENT_CRC = 39,
    ERROR_FED_OVERFLOW = 40,

    ERROR_BAD_HEADER = 64,
    ERROR_REPEATED_FED = 65,
    ERROR_UNLISTED_FED = 66,
    ERROR_LOST_FRAGMENTS = 67,
    ERROR_EVENT_CRC = 68,
    ERROR_TOO_MANY_REPEATS = 69,
    ERROR_TOO_MANY_COMBINATIONS = 70,
    ERROR_TOO_MANY_TRACKS = 71,
} ErrorKind;
