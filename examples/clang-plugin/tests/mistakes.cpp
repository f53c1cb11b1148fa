// flags: -fplugin-arg-attrs-edition=1
[[rt::stack(8)]] void small();
[[rt::stack(24)]] void odd();
[[rt::stack]] void bare();
[[rt::stak(16)]] void misspelt();
[[rt::uses(modem)]] void unlisted();
[[rt::stack(16)]] int variable;
[[rt::stack(variable)]] void not_constant();

[[rt::stack(16)]] void twice();
[[rt::stack(32)]] void twice() {}
[[rt::blocks]] void twice();

void late();
[[rt::task]] void late() {}

template <int Bytes> [[rt::stack(Bytes)]] void sized() {}
template <> [[rt::stack(4096)]] void sized<1>() {}
template <class T> [[rt::priority(9)]] void never_instantiated() {}

struct Message {
  [[rt::slot(1)]] int id;
  [[rt::slot(1)]] int value;
};

[[rt::blocks]] void wait() {}
[[rt::priority(2)]] void calm() { wait(); }

[[rt::task, rt::priority(7)]] void urgent() {
  [[rt::unroll(2)]] calm();
  sized<1>();
  sized<32>();
  sized<5000>();
}
