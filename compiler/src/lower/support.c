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

// Complex arithmetic for the type T, whose real functions end in `f`. Infinite operands and results follow Annex G of
// the C standard in products and quotients; the other functions use the textbook formulas.
#define REAL(name, f) __builtin_##name##f
#define COMPLEX(T, f, product, quotient)                                                                               \
  static T _Complex make##f(T x, T y) { return __builtin_complex(x, y); }                                              \
  static T unit##f(T x) { return REAL(copysign, f)(__builtin_isinf(x) ? 1 : 0, x); }                                   \
  static T tame##f(T x) { return __builtin_isnan(x) ? 0 : x; }                                                         \
  HELPER T _Complex product(T a, T b, T c, T d) {                                                                      \
    T x = a * c - b * d, y = a * d + b * c;                                                                            \
    int left = __builtin_isinf(a) || __builtin_isinf(b), right = __builtin_isinf(c) || __builtin_isinf(d);             \
    if (!__builtin_isnan(x) || !__builtin_isnan(y) || !(left || right)) return make##f(x, y);                          \
    a = left ? unit##f(a) : tame##f(a), b = left ? unit##f(b) : tame##f(b);                                            \
    c = right ? unit##f(c) : tame##f(c), d = right ? unit##f(d) : tame##f(d);                                          \
    return make##f(REAL(inf, f)() * (a * c - b * d), REAL(inf, f)() * (a * d + b * c));                                \
  }                                                                                                                    \
  HELPER T _Complex quotient(T a, T b, T c, T d) {                                                                     \
    if (c == 0 && d == 0) return make##f(a / c, b / c);                                                                \
    if (__builtin_isinf(c) || __builtin_isinf(d))                                                                      \
      return make##f(0 * (a * unit##f(c) + b * unit##f(d)), 0 * (b * unit##f(c) - a * unit##f(d)));                    \
    T scale = 1;                                                                                                       \
    if (__builtin_isinf(a) || __builtin_isinf(b)) a = unit##f(a), b = unit##f(b), scale = REAL(inf, f)();              \
    if (REAL(fabs, f)(c) >= REAL(fabs, f)(d)) {                                                                        \
      T ratio = d / c, divisor = c + d * ratio;                                                                        \
      return make##f(scale * ((a + b * ratio) / divisor), scale * ((b - a * ratio) / divisor));                        \
    }                                                                                                                  \
    T ratio = c / d, divisor = d + c * ratio;                                                                          \
    return make##f(scale * ((a * ratio + b) / divisor), scale * ((b * ratio - a) / divisor));                          \
  }                                                                                                                    \
  static T _Complex turn##f(T _Complex z) { return make##f(-__imag__ z, __real__ z); }                                 \
  static T _Complex unturn##f(T _Complex z) { return make##f(__imag__ z, -__real__ z); }                               \
  HELPER T cabs##f(T _Complex z) { return REAL(hypot, f)(__real__ z, __imag__ z); }                                    \
  HELPER T carg##f(T _Complex z) { return REAL(atan2, f)(__imag__ z, __real__ z); }                                    \
  HELPER T _Complex cproj##f(T _Complex z) {                                                                           \
    int far = __builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z);                                              \
    return far ? make##f(REAL(inf, f)(), REAL(copysign, f)(0, __imag__ z)) : z;                                        \
  }                                                                                                                    \
  HELPER T _Complex cexp##f(T _Complex z) {                                                                            \
    T size = REAL(exp, f)(__real__ z), y = __imag__ z;                                                                 \
    return make##f(size * REAL(cos, f)(y), y == 0 ? y : size * REAL(sin, f)(y));                                       \
  }                                                                                                                    \
  HELPER T _Complex clog##f(T _Complex z) { return make##f(REAL(log, f)(cabs##f(z)), carg##f(z)); }                    \
  HELPER T _Complex cpow##f(T _Complex z, T _Complex w) {                                                              \
    return w == 0 ? 1 : z == 0 ? 0 : cexp##f(w * clog##f(z));                                                          \
  }                                                                                                                    \
  HELPER T _Complex csqrt##f(T _Complex z) {                                                                           \
    T x = __real__ z, y = __imag__ z, big = REAL(sqrt, f)(cabs##f(z) / 2 + REAL(fabs, f)(x) / 2);                      \
    if (big == 0) return make##f(0, y);                                                                                \
    return x >= 0 ? make##f(big, y / big / 2) : make##f(REAL(fabs, f)(y) / big / 2, REAL(copysign, f)(big, y));        \
  }                                                                                                                    \
  HELPER T _Complex csinh##f(T _Complex z) {                                                                           \
    T x = __real__ z, y = __imag__ z;                                                                                  \
    return make##f(REAL(sinh, f)(x) * REAL(cos, f)(y), REAL(cosh, f)(x) * REAL(sin, f)(y));                            \
  }                                                                                                                    \
  HELPER T _Complex ccosh##f(T _Complex z) {                                                                           \
    T x = __real__ z, y = __imag__ z;                                                                                  \
    return make##f(REAL(cosh, f)(x) * REAL(cos, f)(y), REAL(sinh, f)(x) * REAL(sin, f)(y));                            \
  }                                                                                                                    \
  HELPER T _Complex ctanh##f(T _Complex z) {                                                                           \
    T t = REAL(tanh, f)(__real__ z), u = REAL(tan, f)(__imag__ z);                                                     \
    return make##f(t, u) / make##f(1, t * u);                                                                          \
  }                                                                                                                    \
  HELPER T _Complex csin##f(T _Complex z) { return unturn##f(csinh##f(turn##f(z))); }                                  \
  HELPER T _Complex ccos##f(T _Complex z) { return ccosh##f(turn##f(z)); }                                             \
  HELPER T _Complex ctan##f(T _Complex z) { return unturn##f(ctanh##f(turn##f(z))); }

COMPLEX(float, f, __mulsc3, __divsc3)
COMPLEX(double, , __muldc3, __divdc3)
