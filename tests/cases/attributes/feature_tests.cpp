// __has_cpp_attribute and __has_attribute know the specs' spellings, and with one pass a test for a device draws a warning.
// modes: 2020
// flags: -fsycl-single-pass
#define HAS(name) __has_cpp_attribute(name)
#if !__has_cpp_attribute(sycl::reqd_work_group_size) || !HAS(intel::loop_fuse) || \
    !__has_attribute(sycl_special_class) || !__has_cpp_attribute(nodiscard)
#error a spelling is missing
#endif
#if __has_cpp_attribute(sycl::loop_fuse) || !defined(__SYCL_SINGLE_SOURCE__)
#error a spelling is invented
#endif
static_assert(__has_cpp_attribute(clang::sycl_kernel_entry_point));
#ifdef __SYCL_DEVICE_ONLY__  // warning
#error there is one pass
#endif
