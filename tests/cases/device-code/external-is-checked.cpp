// A SYCL_EXTERNAL function is device code, though no kernel here calls it.
// modes: 2020
int calls;
SYCL_EXTERNAL int count() { return ++calls; }  // error
