# Which launches start early, under a stand-in for the driver. Their grids show it by a spare block.
mkdir driver
c++ -std=c++17 -shared -fPIC "$HERE/pretend-driver.part.cpp" -Wl,-soname,libcuda.so.1 -o driver/libcuda.so.1
ln -s libcuda.so.1 driver/libnvidia-ptxjitcompiler.so.1
cat >main.cpp <<'H'
#include <sycl/sycl.hpp>
extern "C" unsigned last_width();

// An argument such as `ab` copies array a to array b in a kernel. `x` is an array that the runtime did not allocate.
int main(int, char **steps) {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *arrays[26] = {}, foreign;
  for (int at = 0; at < 4; ++at) arrays[at] = sycl::malloc_device<int>(64, q);
  arrays['x' - 'a'] = &foreign;
  while (*++steps) {
    const std::string step = *steps;
    if (step == "fill") q.memset(arrays[3], 0, 4);
    else if (step == "expose") sycl::get_native<sycl::backend::ext_oneapi_cuda>(q);
    else {
      int *from = arrays[step[0] - 'a'], *to = arrays[step[1] - 'a'];
      q.parallel_for(64, [=](sycl::id<1> i) { to[i] = from[i]; }).wait();
      std::printf("%s", last_width() == 1 ? "-" : "E");
    }
  }
}
H
attrcc -fsycl-targets=nvidia_gpu_sm_90 main.cpp driver/libcuda.so.1 -o main
export LD_LIBRARY_PATH=$PWD/driver ONEAPI_DEVICE_SELECTOR='cuda:*' CUDA_CACHE_DISABLE=1
prints() {
  found=$(timeout 20 env "${@:2}")
  [ "$found" = "$1" ] || { echo "${*:2} printed '$found'"; exit 1; }
}

prints -EE-E- ./main ab ab ac bd ca ab
prints -EE-E- CUDA_FORCE_PTX_JIT=1 ./main ab ab ac bd ca ab
prints --E-E ./main ab xb ax ab ab
prints -E-E ./main ab ab fill ab ab
prints -E-- ./main ab ab expose ab ab
echo ok
