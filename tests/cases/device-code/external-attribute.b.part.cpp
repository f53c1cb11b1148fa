[[clang::sycl_external]] int twice(int x);
int twice(int x) { return 2 * x; }
