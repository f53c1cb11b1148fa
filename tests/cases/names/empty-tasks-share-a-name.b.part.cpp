#include <sycl/sycl.hpp>
class Idle;
void other(sycl::queue &q) { q.single_task<Idle>([=] {}); }
