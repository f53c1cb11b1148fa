#include "../../common/openmp_side.hpp"
#include "problem.hpp"

int main() {
  const problem p{false};
  float *x = bench::shared_copy(p.x), *y = bench::shared_copy(p.x);
  const double seconds = bench::seconds([=, n = p.n, a = p.a] {
#pragma omp parallel for simd firstprivate(n, a, x, y)
    for (std::size_t i = 0; i < n; ++i) y[i] = a * x[i];
  });
  return p.report(seconds, y);
}
