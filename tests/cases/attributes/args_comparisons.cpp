// Comparisons in two arguments are not template arguments.
// modes: 2020
// kernel K: reqd_work_group_size(1,4)
// kernel J: reqd_work_group_size(2,4)
// kernel I: reqd_work_group_size(3,8)
template <class N, class... A> void sycl_kernel_launch(const char *, A...) {}
template <class N, class K> [[clang::sycl_kernel_entry_point(N)]] void launch(K k) { k(); }
constexpr int N = 2, M = 8;
template <int A, int B> constexpr int sum = A + B;
void f() { launch<class K>([]() [[sycl::reqd_work_group_size(N < 4 ? 1 : 2, M > 2 ? 4 : 8)]] {});
launch<class J>([]() [[sycl::reqd_work_group_size(N < M ? N : M, M >> 1)]] {});
launch<class I>([]() [[sycl::reqd_work_group_size(sum<1, 2>, sum<4, sum<2, 2>>)]] {}); }
