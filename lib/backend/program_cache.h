/* Keeps kernels that were compiled at run time in the user's cache folder. Entries appear whole and
 * carry a checksum, so concurrent jobs can share it; a cache that fails only costs a compilation.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The entry's bytes, to be freed, or NULL. */
void *program_cache_read(uint64_t key, size_t *bytes);

void program_cache_write(uint64_t key, const void *binary, size_t bytes);
