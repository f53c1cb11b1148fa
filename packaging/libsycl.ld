/* Stands for libsycl.so where there can be no symbolic link. */
INPUT(-l:libattrrt.so)
