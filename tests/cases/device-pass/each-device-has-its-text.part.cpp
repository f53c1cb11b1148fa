SYCL_EXTERNAL int which_text() {
#if defined(__NVPTX__)
  return 2;
#elif defined(__SYCL_DEVICE_ONLY__)
  return 1;
#else
  return 0;
#endif
}

#ifdef __SYCL_DEVICE_ONLY__
SYCL_EXTERNAL int only_for_devices() { return 9; }
#endif
