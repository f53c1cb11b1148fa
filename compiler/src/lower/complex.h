// The C library's complex functions, which are also those of `std::complex`. `support.c` includes this once for each
// real type T. `F(name)` adds that type's suffix to a name, and `LIMIT(NAME)` is its constant from <float.h>.
//
// Zeros, infinities and NaNs follow Annex G of the C standard. The inverse functions use the formulas of Kahan's
// "Branch Cuts for Complex Elementary Functions", which keep their accuracy beside the cuts.

#define C T _Complex
#define REAL(name) F(__builtin_##name)
#define INF REAL(inf)()
#define LN2 ((T)0.69314718055994530942)
#define HALF_PI ((T)1.57079632679489661923)
#define PARTS(z) T x = __real__ z, y = __imag__ z
#define make(x, y) __builtin_complex((T)(x), (T)(y))
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define isfinite __builtin_isfinite
#define usually(condition) __builtin_expect(condition, 1)
#define magnitude REAL(fabs)
#define with_sign REAL(copysign)

static T F(unit)(T x) { return with_sign(isinf(x) ? 1 : 0, x); }
static T F(tame)(T x) { return isnan(x) ? 0 : x; }
static T F(larger)(T x, T y) { return REAL(fmax)(magnitude(x), magnitude(y)); }
static C F(turn)(C z) { return make(-__imag__ z, __real__ z); }
static C F(unturn)(C z) { return make(__imag__ z, -__real__ z); }

HELPER C PRODUCT(T a, T b, T c, T d) {
  T x = a * c - b * d, y = a * d + b * c;
  int left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
  int overflow = isinf(a * c) || isinf(b * d) || isinf(a * d) || isinf(b * c);
  if (!isnan(x) || !isnan(y) || !(left || right || overflow)) return make(x, y);
  a = left ? F(unit)(a) : F(tame)(a), b = left ? F(unit)(b) : F(tame)(b);
  c = right ? F(unit)(c) : F(tame)(c), d = right ? F(unit)(d) : F(tame)(d);
  return make(INF * (a * c - b * d), INF * (a * d + b * c));
}

// A power of two that moves a pair of parts away from overflow and from the subnormal numbers.
static T F(scale_for)(T x, T y) {
  T size = F(larger)(x, y);
  if (size > LIMIT(MAX) / 4) return 0.25;
  return size < LIMIT(MIN) / LIMIT(EPSILON) ? 1 / (LIMIT(EPSILON) * LIMIT(EPSILON)) : 1;
}

// Whether a pair of parts is far from zero and from overflow, as nearly all are.
static int F(is_ordinary)(T x, T y) {
  T size = magnitude(x) + magnitude(y);
  return (size >= 2 * LIMIT(MIN) / LIMIT(EPSILON)) & (size <= LIMIT(MAX) / 4);
}

// Smith's method.
HELPER C QUOTIENT(T a, T b, T c, T d) {
  T scale = 1;
  if (!usually(F(is_ordinary)(a, b) & F(is_ordinary)(c, d))) {
    if (c == 0 && d == 0) return make(a / c, b / c);
    if (isinf(c) || isinf(d)) {
      T above = F(scale_for)(a, b);
      a *= above, b *= above, c = F(unit)(c), d = F(unit)(d);
      return make(0 * (a * c + b * d), 0 * (b * c - a * d));
    }
    if (isinf(a) || isinf(b)) {
      a = F(unit)(a), b = F(unit)(b);
      return make(INF * (a * c + b * d), INF * (b * c - a * d));
    }
    T above = F(scale_for)(a, b), below = F(scale_for)(c, d);
    a *= above, b *= above, c *= below, d *= below, scale = below / above;
  }
  if (magnitude(c) < magnitude(d)) {
    T old_a = a, old_c = c;
    a = b, b = -old_a, c = d, d = -old_c;
  }
  T ratio = d / c, divisor = c + d * ratio;
  return make(scale * ((a + b * ratio) / divisor), scale * ((b - a * ratio) / divisor));
}

HELPER T F(cabs)(C z) {
  T x = magnitude(__real__ z), y = magnitude(__imag__ z), square = REAL(fma)(x, x, y * y);
  if (usually((square >= LIMIT(MIN) / LIMIT(EPSILON)) & (square <= LIMIT(MAX)))) return REAL(sqrt)(square);
  // A GPU's `hypot` may round the largest finite number up to infinity.
  return x < y * LIMIT(EPSILON) ? y : y < x * LIMIT(EPSILON) ? x : REAL(hypot)(x, y);
}
HELPER T F(carg)(C z) { return REAL(atan2)(__imag__ z, __real__ z); }
HELPER C F(cproj)(C z) {
  PARTS(z);
  return isinf(x) || isinf(y) ? make(INF, with_sign(0, y)) : z;
}

HELPER C F(csqrt)(C z) {
  PARTS(z);
  if (isinf(y)) return make(INF, y);
  if (x == 0 && y == 0) return make(0, y);
  T scale = F(scale_for)(x, y);
  T big = REAL(sqrt)((REAL(hypot)(x * scale, y * scale) + magnitude(x * scale)) / 2);
  big *= scale == 1 ? 1 : scale < 1 ? 2 : LIMIT(EPSILON);
  T small = magnitude(y) / (2 * big);
  return x < 0 ? make(small, with_sign(big, y)) : make(big, with_sign(small, y));
}

// The logarithm of the modulus.
static T F(log_modulus)(T x, T y) {
  x = magnitude(x), y = magnitude(y);
  T big = x < y ? y : x, small = x < y ? x : y;
  if (big > (T)0.5 && big < 2) {
    // Near the unit circle the squares cancel against 1 exactly, and their rounding errors are all that is left.
    // A back end may fuse a plain product with the sum that follows, but not one that is written as `fma`.
    T p = REAL(fma)(big, big, 0), q = REAL(fma)(small, small, 0);
    T excess = p < (T)0.5 ? (p - (T)0.5) + (q - (T)0.5) : (p - 1) + q;
    return REAL(log1p)(excess + REAL(fma)(big, big, -p) + REAL(fma)(small, small, -q)) / 2;
  }
  T scale = F(scale_for)(x, y), shift = scale == 1 ? 0 : scale < 1 ? 2 : 2 - 2 * LIMIT(MANT_DIG);
  return REAL(log)(REAL(hypot)(x * scale, y * scale)) + shift * LN2;
}

HELPER C F(clog)(C z) { return make(F(log_modulus)(__real__ z, __imag__ z), F(carg)(z)); }

// Whether the exponential of `x` comes near overflow.
static int F(is_steep)(T x) { return x > (LIMIT(MAX_EXP) - 1) * LN2; }

// The product of (a, b), `factor` and the exponential of `x`, where that alone might overflow.
static C F(steep)(T a, T b, T factor, T x) {
  T root = REAL(exp)(x / 4), last = root * factor;
  return make(a * root * root * root * last, b * root * root * root * last);
}

HELPER C F(cexp)(C z) {
  PARTS(z);
  T size = REAL(exp)(x), cosine = REAL(cos)(y), sine = REAL(sin)(y);
  if (y == 0) return make(size, y);
  if (isinf(x) && !isfinite(y)) return x < 0 ? make(0, with_sign(0, y)) : make(x, sine);
  return F(is_steep)(x) ? F(steep)(cosine, sine, 1, x) : make(size * cosine, size * sine);
}

HELPER C F(cpow)(C z, C w) { return w == 0 ? 1 : F(cexp)(w * F(clog)(z)); }

HELPER C F(csinh)(C z) {
  PARTS(z);
  T odd = REAL(sinh)(x), cosine = REAL(cos)(y), sine = REAL(sin)(y);
  if (y == 0) return make(odd, y);
  if (!isfinite(y) && (x == 0 || isinf(x))) return make(x, sine);
  if (F(is_steep)(magnitude(x))) return F(steep)(x < 0 ? -cosine : cosine, sine, 0.5, magnitude(x));
  return make(odd * cosine, REAL(cosh)(x) * sine);
}

HELPER C F(ccosh)(C z) {
  PARTS(z);
  T even = REAL(cosh)(x), cosine = REAL(cos)(y), sine = REAL(sin)(y);
  if (y == 0) return make(even, with_sign(0, x) * y);
  if (!isfinite(y) && (x == 0 || isinf(x))) return x == 0 ? make(cosine, 0) : make(INF, sine);
  if (F(is_steep)(magnitude(x))) return F(steep)(cosine, x < 0 ? -sine : sine, 0.5, magnitude(x));
  return make(even * cosine, REAL(sinh)(x) * sine);
}

HELPER C F(ctanh)(C z) {
  PARTS(z);
  if (y == 0) return make(REAL(tanh)(x), y);
  T cosine = REAL(cos)(y), sine = REAL(sin)(y);
  if (!isfinite(y)) return isinf(x) ? make(with_sign(1, x), with_sign(0, y)) : make(x == 0 ? x : sine, sine);
  if (magnitude(x) > 22) {
    T decay = REAL(exp)(-magnitude(x));
    return make(with_sign(1, x), 4 * sine * cosine * decay * decay);
  }
  T odd = REAL(sinh)(x), divisor = odd * odd + cosine * cosine;
  return make(odd * REAL(cosh)(x) / divisor, sine * cosine / divisor);
}

HELPER C F(csin)(C z) { return F(unturn)(F(csinh)(F(turn)(z))); }
HELPER C F(ccos)(C z) { return F(ccosh)(F(turn)(z)); }
HELPER C F(ctan)(C z) { return F(unturn)(F(ctanh)(F(turn)(z))); }

// Whether 1 is lost when it is added to the number.
static int F(is_far)(T x, T y) { return F(larger)(x, y) > 1 / LIMIT(EPSILON); }

// The inverse sine, or with `cosine` its difference from pi / 2.
static C F(arc)(C z, int cosine) {
  PARTS(z);
  T angle, height;
  if (F(is_far)(x, y)) {
    angle = cosine ? REAL(atan2)(magnitude(y), x) : REAL(atan2)(x, magnitude(y));
    height = F(log_modulus)(x, y) + LN2;
  } else if (x == 0) {
    angle = cosine ? HALF_PI : x;
    height = REAL(asinh)(y);
  } else {
    C minus = F(csqrt)(make(1 - x, -y)), plus = F(csqrt)(make(1 + x, y));
    angle = cosine ? 2 * REAL(atan2)(__real__ minus, __real__ plus)
                   : REAL(atan2)(x, __real__ minus * __real__ plus - __imag__ minus * __imag__ plus);
    height = REAL(asinh)(__real__ minus * __imag__ plus - __imag__ minus * __real__ plus);
  }
  return make(angle, with_sign(height, cosine ? -y : y));
}

HELPER C F(casin)(C z) { return F(arc)(z, 0); }
HELPER C F(cacos)(C z) { return F(arc)(z, 1); }
HELPER C F(casinh)(C z) { return F(unturn)(F(casin)(F(turn)(z))); }
HELPER C F(cacosh)(C z) {
  C angle = F(cacos)(z);
  return make(magnitude(__imag__ angle), with_sign(__real__ angle, __imag__ z));
}

HELPER C F(catanh)(C z) {
  T x = magnitude(__real__ z), y = magnitude(__imag__ z), length, angle;
  if (isinf(x) || isinf(y)) {
    length = 0, angle = isnan(y) ? y : HALF_PI;
  } else if (x == 0) {
    length = 0, angle = REAL(atan)(y);
  } else if (F(is_far)(x, y)) {
    T half = REAL(hypot)(x / 2, y / 2);
    length = x / 4 / half / half, angle = isnan(half) ? half : HALF_PI;
  } else {
    length = x == 1 && y < LIMIT(EPSILON) ? (LN2 - REAL(log)(y)) / 2
                                          : REAL(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    angle = REAL(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
  }
  return make(with_sign(length, __real__ z), with_sign(angle, __imag__ z));
}
HELPER C F(catan)(C z) { return F(unturn)(F(catanh)(F(turn)(z))); }

#undef T
#undef F
#undef LIMIT
#undef PRODUCT
#undef QUOTIENT
