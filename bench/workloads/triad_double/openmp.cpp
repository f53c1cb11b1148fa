#include "../../common/openmp_side.hpp"
#include "problem.hpp"

int main() {
  const problem p{false};
  double *x = bench::shared_copy(p.x), *y = bench::shared_copy(p.y), *z = bench::shared_copy(p.x);
  const double seconds = bench::seconds([=, n = p.n, a = p.a] {
#pragma omp parallel for simd firstprivate(n, a, x, y, z)
    for (std::size_t i = 0; i < n; ++i) z[i] = x[i] + a * y[i];
  });
  return p.report(seconds, z);
}
