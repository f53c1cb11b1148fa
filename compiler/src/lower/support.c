// The C library's and the compiler's helpers that device code may call, written for any device.
// build.rs compiles this to bitcode, which is linked into the device code of the files that need it.

typedef __SIZE_TYPE__ size_t;
#define HELPER __attribute__((weak))

HELPER void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
HELPER void *memmove(void *to, const void *from, size_t size) { return __builtin_memmove(to, from, size); }
HELPER void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
HELPER void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) { return memcpy(to, from, size); }
HELPER void *__memmove_chk(void *to, const void *from, size_t size, size_t room) { return memmove(to, from, size); }
HELPER void *__memset_chk(void *to, int byte, size_t size, size_t room) { return memset(to, byte, size); }

HELPER int memcmp(const void *left, const void *right, size_t size) {
  const unsigned char *a = left, *b = right;
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

HELPER void *memchr(const void *start, int byte, size_t size) {
  const unsigned char *bytes = start;
  for (size_t i = 0; i < size; ++i)
    if (bytes[i] == (unsigned char)byte) return (void *)(bytes + i);
  return 0;
}

HELPER size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}

HELPER int strncmp(const char *a, const char *b, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i] || !a[i]) return (unsigned char)a[i] - (unsigned char)b[i];
  return 0;
}

HELPER int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }

HELPER int abs(int x) { return x < 0 ? -x : x; }
HELPER long labs(long x) { return x < 0 ? -x : x; }
HELPER long long llabs(long long x) { return x < 0 ? -x : x; }

#define DIVISION(name, T)                                                                                              \
  struct name##_result { T quot, rem; };                                                                               \
  HELPER struct name##_result name(T a, T b) { return (struct name##_result){a / b, a % b}; }
DIVISION(div, int)
DIVISION(ldiv, long)
DIVISION(lldiv, long long)

#define T float
#define F(name) name##f
#define LIMIT(name) __FLT_##name##__
#define PRODUCT __mulsc3
#define QUOTIENT __divsc3
#include "complex.h"

#define T double
#define F(name) name
#define LIMIT(name) __DBL_##name##__
#define PRODUCT __muldc3
#define QUOTIENT __divdc3
#include "complex.h"
