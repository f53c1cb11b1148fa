// flags: -x c++-header
[[rt::blocks]] void wait();
