// Redeclarations are compared even if the function is never emitted.
[[intel::disable_loop_pipelining]] inline void unused(int count);  // error
[[intel::initiation_interval(2)]] inline void unused(int n) {}  // error
[[intel::disable_loop_pipelining]] void overloaded(int);
[[intel::initiation_interval(2)]] void overloaded(float);
