# Strict floating point and sanitizers that never return leave a kernel's results alone.
cat >main.cpp <<'H'
#include <sycl/sycl.hpp>
#include <cfenv>
#include <cmath>
int main(int count, char **) {
  sycl::queue q;
  double *v = sycl::malloc_shared<double>(8, q);
  v[0] = 2.25;
  q.single_task([=] {
     const float x = v[0];
     v[1] = sycl::sqrt(x) * 2 - x / 9 + sycl::floor(x) + sycl::fma(x, 4.f, 1.f);
     v[2] = int(x) + unsigned(x) + std::lround(x) + (x > 2) + (x != x) + std::fmod(x, 2.f) + std::ldexp(x, 2);
     v[3] = sycl::pow(v[0], 0.5) + sycl::fmax(x, 3.f) + __builtin_powi(v[0], 2) + sycl::half(x);
     v[4] = x == 2.25f ? 1 / (x - 2.25f) : 7;
   }).wait();
  if (v[1] != 14.75 || v[2] != 16.25 || v[3] != 11.8125 || v[4] != INFINITY) return 1;
#ifdef ROUNDS
  std::fesetround(FE_UPWARD);
  const float tiny = count * 1e-20f;
  return !(1.f + tiny > 1.f);
#endif
}
H
for flags in "-ffp-model=strict -DROUNDS" "-frounding-math -DROUNDS" \
  "-fsanitize=undefined -fsanitize-trap=all"; do
  attrcc -O2 $flags main.cpp -o app
  ./app
done
# A GPU's code goes without the check that would stop the CPU's.
attrcc -O2 -fsanitize=float-divide-by-zero -fsanitize-trap=all --emit=ptx main.cpp >main.ptx
attrcc -O2 --emit=ptx main.cpp >plain.ptx
test "$(grep -c 'div\.\|rcp\.\|trap' main.ptx)" = "$(grep -c 'div\.\|rcp\.\|trap' plain.ptx)"
echo ok
