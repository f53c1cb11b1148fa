#include "../../common/openmp_side.hpp"
#include "problem.hpp"

int main() {
  const problem p{false};
  const float *x = bench::shared_copy(p.x);
  float total = 0;
  const double seconds = bench::seconds([&total, x, n = p.n] {
    float sum = 0;
#pragma omp parallel for simd simdlen(32) firstprivate(x, n) reduction(+ : sum)
    for (std::size_t i = 0; i < n; ++i) sum += x[i];
    total = sum;
  });
  return p.report(seconds, total);
}
