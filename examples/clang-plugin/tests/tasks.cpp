// flags: -fplugin-arg-attrs-edition=1
// flags: -fplugin-arg-attrs-edition=2
// flags: -fplugin-arg-attrs-edition=3
// flags: -fplugin-arg-attrs-root:sample -w
// flags: -Werror
[[rt::stack(64), rt::uses(adc)]] int sample();
int sample() { return 1; }

template <int Bytes> [[rt::stack(2 * Bytes)]] [[rt::uses("radio", "adc")]] void send(int) {
  [[rt::unroll(Bytes)]] for (int i = 0; i < 8; ++i) {}
}

[[rt::priority(3, 0.25)]] void hurry() {}

struct Log {
  [[rt::uses(uart)]] ~Log() {}
};

template <int First> struct Message {
  [[rt::slot(First)]] int id;
  [[rt::slot(First + 1)]] int value;
};

[[rt::task]] void report() {
  Message<4> message = {0, sample()};
  send<16>(message.value);
  send<32>(sizeof(Log{}));
  hurry();
}

constexpr int level = 5;

[[using rt: task, priority(level)]] void idle() {
  auto never_called = [] { sample(); };
  auto work = [] [[rt::stack(16)]] (auto) { Log log; };
  work(never_called);
}

using Byte = unsigned char;
template <class T> [[rt::sends(T)]] void post() {}

[[rt::task, rt::sends(sizeof(unsigned char))]] void relay() {
  post<Byte>();
  post<Message<4>>();
}
