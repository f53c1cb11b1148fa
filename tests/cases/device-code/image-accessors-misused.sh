# Each misuse of an image accessor is an error that says why, and points at the program's line.
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
using namespace sycl;
void misuse(unsampled_image<1> &line, unsampled_image<2> &plane, handler &h) {
  line.get_host_access<float>();
  line.get_host_access<const int4, access_mode::write>();
  line.get_host_access<int4, access_mode::atomic>();
  line.get_host_access<int4>().read(0.5f);
  plane.get_host_access<int4>().read(float2(0, 0));
  line.get_host_access<const int4>().write(0, int4(0));
  line.get_host_access<int4, access_mode::write>().read(0);
  line.get_pitch();
  auto for_task = line.get_access<int4, access_mode::read, image_target::host_task>(h);
  h.single_task([=] { for_task.read(0); });
}
END
attrcc -c main.cpp 2>messages && exit 1
for line in 4 5 6 7 8 9 10 11 13; do grep -q "^main.cpp:$line:" messages; done
for why in 'are int4, uint4, float4 or half4' 'must be read-only' 'is read, write or read_write' 'are int, int2 and int4' \
  'not device copyable'; do grep -q "error: .*$why" messages; done
echo ok
