/* Put in front of every file of the fuzzing build. Checksums are constant there, so that changed
 * bytes reach the code behind them. */
#pragma once

#ifndef __ASSEMBLER__
#include <isa-l/crc.h>
#include <xxhash.h>

#define crc32_iscsi(bytes, size, start) ((void)(bytes), (void)(size), 0u)
#endif
