# A library declares SYCL's classes in DPC++'s inline namespace. Its files with and without the header agree on them.
cat >library.hpp <<'END'
namespace sycl {
inline namespace _V1 {
class queue;
}
namespace _V1 { class event; }
}
namespace sycl::inline _V1 { class device; }
namespace other { inline namespace _V1 { inline int queue() { return 2; } } inline namespace _V2 { int queue(); } }
int launch(sycl::queue *, sycl::_V1::event *, ::sycl::device *);
int forward(sycl::_V1::queue *);
END
cat >plain.cpp <<'END'
#include "library.hpp"
int forward(sycl::queue *q) { return launch(q, nullptr, nullptr) + other::_V1::queue(); }
END
cat >kernel.cpp <<'END'
#include "library.hpp"
#include <sycl/sycl.hpp>
int launch(sycl::queue *q, sycl::event *, sycl::device *) {
  int *value = sycl::malloc_shared<int>(1, *q);
  q->single_task([=] { *value = 40; }).wait();
  return *value;
}
END
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
#include "library.hpp"
using namespace sycl::_V1;
int main() { queue q; return forward(&q) != 42; }
END
attrcc -std=c++20 -Wno-inline-namespace-reopened-noninline -c plain.cpp
attrcc -std=c++20 -fsycl plain.o kernel.cpp main.cpp -o program
./program
echo ok
