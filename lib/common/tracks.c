#include "lib/common/tracks.h"

const TableSchema tracks_table = {"tracks",
                                  12,
                                  {{"hits", TYPE_INT32, ANY_LENGTH},
                                   {"charge", TYPE_INT8, 1},
                                   {"pt", TYPE_FLOAT32, 1},
                                   {"eta", TYPE_FLOAT32, 1},
                                   {"phi", TYPE_FLOAT32, 1},
                                   {"tip", TYPE_FLOAT32, 1},
                                   {"zip", TYPE_FLOAT32, 1},
                                   {"covariance", TYPE_FLOAT32, COVARIANCE_ELEMENTS},
                                   {"chi2", TYPE_FLOAT32, 1},
                                   {"ndof", TYPE_INT32, 1},
                                   {"score", TYPE_FLOAT32, 1},
                                   {"vertex", TYPE_INT32, 1}}};
