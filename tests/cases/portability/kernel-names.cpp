// The kernel names that Clang or DPC++ rejects draw -Wnon-portable-sycl, and the near misses do not.
// checked: DPC++ 2025.3, Clang 22 for the name that is no class, and by reading for std::pair
// modes: 2020
// flags: -Wnon-portable-sycl
#include <sycl/sycl.hpp>

template <class...> struct Of;
template <auto> struct With;
enum Loose { loose };
enum Fixed : int { fixed };
enum class Scoped { scoped };
struct Outer { struct Defined {}; };
namespace { struct Hidden {}; }
struct Both {
  void operator()() const {}
  void operator()(sycl::id<1>) const {}
};

void launch(sycl::queue &q) {
  struct Local {};
  auto lambda = [] {};
  q.single_task<int>([] {});  // warning
  q.single_task<Local>([] {});  // warning
  q.single_task<Of<int, Of<Outer::Defined>>>([] {});  // warning
  q.single_task<Of<std::byte>>([] {});  // warning
  q.single_task<std::pair<int, int>>([] {});  // warning
  q.single_task<With<loose>>([] {});  // warning
  q.single_task<Of<Loose>>([] {});  // warning
  q.single_task<Of<decltype(lambda)>>([] {});  // warning
  q.single_task(Both());
  q.parallel_for(1, Both());  // warning

  struct Functor { void operator()() const {} };
  q.single_task<class InPlace>([] {});
  q.single_task<Of<class AlsoInPlace, std::size_t, Local *, sycl::half, Hidden, Outer>>([] {});
  q.single_task<Of<With<fixed>, With<Scoped::scoped>, With<1>>>([] {});
  q.single_task<Functor>(Functor());
  q.single_task(lambda);
}
