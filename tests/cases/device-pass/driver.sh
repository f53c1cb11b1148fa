# What the driver does about passes: how many it runs, dependency files, -E, and the flags that leave one out.
cat >main.cpp <<'H'
#include <sycl/sycl.hpp>
#include <arms.hpp>
int main() {
  sycl::queue q(sycl::cpu_selector_v);
  int *p = sycl::malloc_shared<int>(1, q);
  try {
    q.single_task([=] { *p = VALUE; }).wait();
    std::printf("%d\n", *p);
  } catch (sycl::exception &error) {
    std::puts(error.code() == sycl::errc::kernel_not_supported ? "not supported" : error.what());
  }
}
H
mkdir system "a b"
echo '#define VALUE 2' >"a b/device.hpp"
arms() { printf '%s\n' "$@" >system/arms.hpp; }
build() { attrcc -isystem system -I "a b" "$@"; }
parses() { build -v -fsyntax-only main.cpp "$@" 2>&1 | grep -- '"-emit-llvm"' | grep -vc -- -emit-pch; }

arms '#define VALUE 1'
test "$(parses)" = 1
arms '#ifdef __NVPTX__' '#warning for a GPU' '#endif' '#define VALUE 1'
test "$(parses)" = 1
build -fsyntax-only main.cpp 2>&1 | grep -c 'warning: for a GPU' | grep -qx 1

# A test in a system header counts. Both devices share one pass.
arms '#ifdef __SYCL_DEVICE_ONLY__' '#include <device.hpp>' '#else' '#define VALUE 1' '#endif'
test "$(parses)" = 2
build -MD -MP main.cpp -o app
test "$(./app)" = 2
grep -qF 'a\ b/device.hpp:' app.d
build -M main.cpp | grep -qF 'a\ b/device.hpp'
test "$(parses -fsycl-single-pass)" = 1

# Preprocessed text is the host's, and says so.
build -E main.cpp -o main.ii
attrcc -c main.ii 2>errors && exit 1
grep -q 'host-text-only' errors
echo '#define VALUE 3' >"a b/device.hpp"
build -E main.cpp | cmp -s - main.ii && exit 1
build -E -fsycl-single-pass main.cpp -o main.ii
attrcc main.ii -o app
test "$(./app)" = 1

# A program for GPUs alone need have no arm for the CPU.
arms '#if defined(__SYCL_DEVICE_ONLY__) && !defined(__NVPTX__)' '#error unknown target' '#endif' '#define VALUE 1'
build -c main.cpp 2>errors && exit 1
grep -q 'unknown target' errors
build -fsycl-targets=nvptx64-nvidia-cuda main.cpp -o app 2>errors
grep -q 'Wno-cpu-code' errors
test "$(./app)" = "not supported"
# The same holds where the CPU would get the host's text, which calls the host's functions.
arms 'int from_a_file();' '#ifdef __NVPTX__' '#define VALUE 1' '#else' '#define VALUE from_a_file()' '#endif'
build -fsycl-targets=nvptx64-nvidia-cuda -c main.cpp 2>errors
grep -q 'Wno-cpu-code' errors
echo ok
