// A leading member must have its parameter's kind, and there must be enough of them.
// modes: 2020
struct [[clang::sycl_special_class]] Real { float n; void __init(int) {} };  // error
struct [[clang::sycl_special_class]] Address { long n; void __init(int *) {} };  // error
struct [[clang::sycl_special_class]] Short { int n; void __init(int, int) {} };  // error
struct [[clang::sycl_special_class]] Bits { int n : 32; void __init(int) {} };  // error
struct [[clang::sycl_special_class]] Fine { static int s; unsigned n; const float *p; void __init(int, float *) {} };
