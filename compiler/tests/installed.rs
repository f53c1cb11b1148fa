//! The examples, built by users' build tools with an installed attrcc.

mod support;

use std::path::Path;
use support::{ATTRCC, Project};

/// Installs into a folder with a space in its name, and runs a script with that attrcc on the path.
fn with_installation(script: &str) -> String {
    let built = Path::new(ATTRCC).parent().unwrap().display();
    let setup = format!(
        r#"export PREFIX="$PWD/my prefix"; "$ROOT/scripts/install" '{built}' "$PREFIX"; PATH="$PREFIX/bin:$PATH""#
    );
    Project::new(&[]).sh(&format!("{setup}\n{script}")).ok()
}

#[test]
fn an_installation_uses_nothing_of_the_checkout() {
    let report = with_installation(
        r#"unset CUDA_PATH CUDA_HOME; attrcc --doctor
        attrcc -w "$ROOT/examples/attributes/tiles.cpp"; ./a.out; ldd a.out"#,
    );
    assert!(report.contains("1024 tiles to 65536") && report.contains("my prefix/lib/attrcc/libattrrt.so"), "{report}");
    assert!(!report.contains(support::root().to_str().unwrap()), "{report}");
}

#[test]
fn cmake_builds_with_another_compiler_for_the_rest() {
    let configure = r#"CXX=g++ cmake -S "$ROOT/examples/cmake" -B build -DCMAKE_PREFIX_PATH="$PREFIX""#;
    assert_eq!(with_installation(&format!("({configure}; make -C build) >&2; build/app")), "32\n");
}

#[test]
fn cmake_builds_with_ninja_and_ccache_and_tracks_headers() {
    let script = r#"cp -r "$ROOT/examples/cmake" source; export CCACHE_DIR="$PWD/ccache"
        CXX=attrcc cmake -G Ninja -S source -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache >&2
        ninja -C build >&2; ninja -C build | tail -n 1
        touch source/dot.hpp; ninja -C build | grep -c Building
        ccache --print-stats | awk '/cache_hit/ { hits += $2 } END { print hits }'; build/app"#;
    assert_eq!(with_installation(script), "ninja: no work to do.\n2\n2\n32\n");
}

#[test]
fn pkg_config_serves_another_linker_and_an_editor() {
    let script = r#"export PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig"; cp "$ROOT"/examples/cmake/* .
        attrcc -c dot.cpp; eval "g++ main.cpp dot.o $(pkg-config --libs attrcc)"; ./a.out
        eval "$(attrcc -print-prog-name=clang++) -fsyntax-only -Wall -Wextra -Werror dot.cpp $(pkg-config --cflags attrcc)"
        pkg-config --modversion attrcc"#;
    assert_eq!(with_installation(script), concat!("32\n", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn a_rust_crate_calls_a_kernel() {
    let script = r#"cp -r "$ROOT/examples/rust" crate; cd crate; CARGO_TARGET_DIR=target cargo run --quiet"#;
    assert_eq!(with_installation(script), "[1.0, 4.0, 9.0]\n");
}

#[test]
fn two_mpi_ranks_exchange_halos() {
    let script = r#"OMPI_CXX=attrcc mpicxx -O2 "$ROOT/examples/mpi/halo.cpp" -o halo
        timeout 120 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n 2 ./halo"#;
    assert_eq!(with_installation(script), "2 ranks, 0 wrong cells\n");
}

#[test]
fn a_project_for_dpcpp_finds_its_library_package_and_headers() {
    let script = r#"configure() { cmake -S "$ROOT/tests/host/dpcpp-project" -DSOURCES="$ROOT/examples/cmake" "$@"; }
        (CXX=attrcc configure -B build; make -C build) >&2; build/app; readelf -d build/app | grep -o 'lib[a-z]*rt.so\|libsycl'
        (CXX=g++ configure -B other 2>&1 || true) | grep -c "This package is attrcc's""#;
    assert_eq!(with_installation(script), "32\nlibattrrt.so\n1\n");
}

#[test]
fn an_installation_spares_another_implementation_and_the_system_headers() {
    let script = r#"built=$PREFIX/bin; cp "$PREFIX/lib/libsycl.so" "$built/libattrrt.so"
        mkdir -p usr/lib; echo theirs >usr/lib/libsycl.so
        "$ROOT/scripts/install" "$built" usr 2>&1; cat usr/lib/libsycl.so; ls usr"#;
    let expected = "usr/lib/libsycl.so is not attrcc's, and was left as it is\ntheirs\nbin\nlib\nshare\n";
    assert_eq!(with_installation(script), expected);
}
