// A special class cannot lie in a union, and its __init is device code.
// modes: 2020
#include <sycl/sycl.hpp>
struct [[clang::sycl_special_class]] Cell { int n; void __init(int a) { n = a; } };
union Either { Cell cell; float real; };  // error
struct [[clang::sycl_special_class]] Strict { int n; void __init(int a) { if (a) throw a; } };  // error
void launch(sycl::queue &q, Either either, Strict strict) {
  q.single_task([=] { (void)either; });
  q.single_task([=] { (void)strict; });
}
