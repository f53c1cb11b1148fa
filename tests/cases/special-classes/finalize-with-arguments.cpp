// A __finalize that cannot be called is an error, not skipped; __init may be const.
// modes: 2020
struct [[clang::sycl_special_class]] Needy { int n; void __init(int) {} void __finalize(int) {} };  // error
struct [[clang::sycl_special_class]] Fine { int n; void __init(int) const {} };
