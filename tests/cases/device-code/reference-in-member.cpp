// A reference is no kernel argument however deep it lies.
// modes: 2020
#include <sycl/sycl.hpp>
struct View { int &cell; };  // error
void launch(sycl::queue &q, View view) {
  q.single_task([=] { view.cell = 1; });  // error
}
