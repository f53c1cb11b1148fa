// flags: -fplugin-arg-attrs-root:absent
[[rt::stack(16)]] void helper() {}

struct Base {
  virtual void run() {}
};

template <int Bytes> void sized();
void early() { sized<16>(); }
template <int Bytes> [[rt::stack(Bytes)]] void sized() {}

__attribute__((rt_task)) void dispatch(void (*callback)(), Base &base) {
  callback();
  base.run();
  base.Base::run();
  Base().run();
}

[[rt::sends(1)]] void not_a_type();
