// A kernel reaches the overriders of the classes that device code makes, and no others.
// checked: by reading
// modes: 2017
// kernel Calls: reqd_work_group_size(1,1,8)
// kernel Makes: none
#include <sycl/sycl.hpp>

struct Work { virtual void run(float *) const {} };
struct Grouped : Work { [[cl::reqd_work_group_size(1, 1, 8)]] void run(float *) const override {} };
struct HostOnly : Work { [[cl::reqd_work_group_size(1, 1, 4)]] void run(float *) const override {} };

int main() {
  sycl::queue q;
  HostOnly on_host;
  Grouped *room = sycl::malloc_device<Grouped>(1, q);
  const Work *work = room;
  q.single_task<class Makes>([=] { new (room) Grouped; });
  q.parallel_for<class Calls>(sycl::nd_range<3>({1, 1, 8}, {1, 1, 8}), [=](sycl::nd_item<3>) { work->run(nullptr); });
}
