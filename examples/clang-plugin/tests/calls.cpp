// flags: -w
// Each function with a stack of 16 bytes is called, and none with 1024 is: ten in all.
struct Member {
  [[rt::stack(16)]] ~Member() {}
};

[[rt::stack(16)]] int initial() { return 0; }
[[rt::stack(16)]] int fallback() { return 0; }
[[rt::stack(16)]] void release(int *) {}
[[rt::stack(1024)]] int unevaluated();

struct Whole {
  Member member;
  int value = initial();

  [[rt::stack(16)]] Whole(int = fallback()) {}
  [[rt::stack(16)]] bool operator==(const Whole &) const { return true; }
  [[rt::stack(16)]] static void *operator new(decltype(sizeof 0) size) { return ::operator new(size); }
};

struct Fault {
  [[rt::stack(16)]] Fault(const Fault &) {}
  [[rt::stack(16)]] ~Fault() {}
};

[[rt::stack(16)]] void recursive() { recursive(); }

[[rt::task]] void run() try {
  [[gnu::cleanup(release)]] int held = sizeof(unevaluated()) + noexcept(unevaluated());
  if constexpr (false) unevaluated();
  Whole *whole = new Whole;
  if (*whole != *whole) recursive();
  delete whole;
} catch (Fault) {
}
