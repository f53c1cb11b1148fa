// Constructors, destructors, conversions, operators, default arguments and member initialisers are calls.
// modes: 2017
// kernel BaseConstructor: num_simd_work_items(1)
// kernel Destructor: num_simd_work_items(2)
// kernel Temporary: num_simd_work_items(2)
// kernel Conversion: num_simd_work_items(3)
// kernel RangeFor: num_simd_work_items(4)
// kernel DefaultArgument: num_simd_work_items(5)
// kernel GivenArgument: none
// kernel Initialiser: num_simd_work_items(5)
// kernel Overload: num_simd_work_items(7)
// kernel Operator: num_simd_work_items(8)
#include <sycl/sycl.hpp>
struct Base { [[intel::num_simd_work_items(1)]] Base() {} };
struct Derived : Base {};
struct Quiet { ~Quiet() {} };
struct Guard : Quiet { [[intel::num_simd_work_items(2)]] ~Guard() {} };
struct Number { [[intel::num_simd_work_items(3)]] operator int() const { return 1; } };
struct Pair {
  int v[2];
  [[intel::num_simd_work_items(4)]] const int *begin() const { return v; }
  const int *end() const { return v + 2; }
};
[[intel::num_simd_work_items(5)]] int fallback() { return 5; }
int twice(int x = fallback()) { return 2 * x; }
struct Filled { int x = fallback(); };
[[intel::num_simd_work_items(6)]] void pick(int) {}
[[intel::num_simd_work_items(7)]] void pick(float) {}
[[intel::num_simd_work_items(8)]] bool operator<(Pair, Pair) { return true; }
void launch(sycl::queue &q, int *v) {
  q.single_task<class BaseConstructor>([] { Derived d; });
  q.single_task<class Destructor>([] { Guard g; });
  q.single_task<class Temporary>([] { Guard(); });
  q.single_task<class Conversion>([=] { *v = Number(); });
  q.single_task<class RangeFor>([=] { for (int x : Pair{}) *v += x; });
  q.single_task<class DefaultArgument>([=] { *v = twice(); });
  q.single_task<class GivenArgument>([=] { *v = twice(1); });
  q.single_task<class Initialiser>([=] { Filled f; *v = f.x; });
  q.single_task<class Overload>([] { pick(1.f); });
  q.single_task<class Operator>([=] { *v = Pair{} < Pair{}; });
}
