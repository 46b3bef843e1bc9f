// The checksum of a weight file. opsmith-cuda and the loader that it generates compile this text.
#ifndef OPSMITH_CHECKSUM
#define OPSMITH_CHECKSUM

#include <stdint.h>
#include <string.h>

namespace opsmith {

// Splitting `data` among several calls gives the same result if each split is at a multiple of 8.
inline uint64_t updateChecksum(uint64_t checksum, const char *data, size_t size) {
  while (size != 0) {
    uint64_t word = 0;
    size_t count = size < sizeof word ? size : sizeof word;
    if (count == sizeof word)
      memcpy(&word, data, sizeof word);
    else
      memcpy(&word, data, count);
    checksum = (checksum ^ word) * 0x9E3779B97F4A7C15ULL;
    checksum ^= checksum >> 32;
    data += count;
    size -= count;
  }
  return checksum;
}

} // namespace opsmith
#endif // OPSMITH_CHECKSUM
