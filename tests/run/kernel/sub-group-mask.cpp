// oneAPI's group_ballot and sub_group_mask.
#include "shared.hpp"

using namespace sycl;
using ext::oneapi::group_ballot, ext::oneapi::sub_group_mask;

int main() {
  queue q;
  verdict result(q);
  int *failed = result.get();
  // The last sub-group of each work-group is short.
  q.parallel_for(nd_range<1>(70, 35), [=](nd_item<1> item) {
    const sub_group g = item.get_sub_group();
    const std::uint32_t lane = g.get_local_linear_id(), present = g.get_local_linear_range();
    const sub_group_mask odd = group_ballot(g, lane % 2), everyone = group_ballot(g);
    EXPECT(odd.size() == g.get_max_local_range()[0] && odd.count() == present / 2 && odd[lane] == lane % 2);
    EXPECT(odd.find_low() == 1 && everyone.find_high() == present - 1 && everyone.all() == (present == odd.size()));
    EXPECT((odd & ~everyone).none() && (odd ^ everyone).count() == (present + 1) / 2 && (odd | everyone) == everyone);
    EXPECT((odd << 64).find_high() == odd.size() && (odd >> 1)[0]);
    std::uint64_t bits;
    odd.extract_bits(bits);
    EXPECT(bits == (0xaaaaaaaa & ((std::uint64_t{1} << present) - 1)));
  });
  q.parallel_for(nd_range<1>(32, 32), [=](nd_item<1>) [[sycl::reqd_sub_group_size(32)]] {
    sub_group_mask mask(marray<std::uint8_t, 2>(0x81, 0x03));
    mask.insert_bits(std::int8_t(-1), 28);
    mask.reset_low();
    mask.reset_high();
    mask[1] = mask[7];
    mask[8].flip();
    EXPECT(mask == 0x70000282);
    marray<std::uint16_t, 3> parts;
    mask.extract_bits(parts, 1);
    EXPECT(parts[0] == 0x0141 && parts[1] == 0x3800 && parts[2] == 0);
  });
}
