unsafe extern "C" {
    fn square_all(values: *mut f32, count: usize) -> bool;
}

fn main() {
    let mut values = [1.0, 2.0, 3.0];
    // SAFETY: the pointer and count describe one array, which the function is done with when it returns.
    assert!(unsafe { square_all(values.as_mut_ptr(), values.len()) });
    println!("{values:?}");
}
