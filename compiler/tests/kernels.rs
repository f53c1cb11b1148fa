//! What attrcc prints about kernels: the table, the explanation, the IR and the PTX.

mod support;

use serde_json::{Value, json};
use support::Project;

/// A launch function and an entry point, with no SYCL header.
const LAUNCHER: &str = "template <class N, class K> void sycl_kernel_launch(const char *, K) {}
template <class N, class K> [[clang::sycl_kernel_entry_point(N)]] void launch(K k) { k(); }
";

fn project(code: &str) -> Project {
    Project::new(&[("a.cpp", &format!("{LAUNCHER}{code}"))])
}

fn kernels(project: &Project) -> Value {
    serde_json::from_str::<Value>(&project.sh("attrcc --emit=kernels-json a.cpp").ok()).unwrap()["kernels"].take()
}

#[test]
fn parameters_are_split_at_special_classes_and_marked_members() {
    let project = project(
        r#"enum class Kinds { seventh = 7 };
        struct [[clang::sycl_special_class(image)]] Word { long n; void __init(long) {} };
        struct [[clang::sycl_special_class("accessor")]] Text { int n, host_only; void __init(int) {} };
        struct __attribute__((sycl_special_class(Kinds::seventh))) Number { int n; void __init(int) {} };
        struct [[clang::sycl_special_class]] Plain { int n; void __init(int) {} };
        struct K {
          int a, b;
          [[opencl::kernel_parameter]] float *pointer;
          long own [[opencl::kernel_parameter]];
          long c;
          Word word; Text text; Number numbers[2]; Plain plain;
          void operator()() const {}
        };
        void f(K k) { launch<K>(k); }"#,
    );
    let expected = [
        ("value", 0, 8),
        ("pointer", 8, 8),
        ("value", 16, 8),
        ("value", 24, 8),
        ("image", 32, 8),
        ("accessor", 40, 4),
        ("7", 48, 4),
        ("7", 52, 4),
        ("special", 56, 4),
    ];
    let expected = expected.map(|(kind, offset, size)| json!({ "kind": kind, "offset": offset, "size": size }));
    assert_eq!(kernels(&project)[0]["params"], json!(expected));
}

const CHAIN: &str = "[[intel::num_simd_work_items(4), intel::loop_fuse]] void leaf() {}
void middle() { leaf(); }
struct Work { [[intel::max_concurrency(2)]] void operator()() const { middle(); } };
void f() { launch<class Name>(Work()); }
";

#[test]
fn the_explanation_gives_paths_and_rules() {
    let explained = project(CHAIN).sh("attrcc -sycl-std=2017 --explain-kernels a.cpp").ok();
    let lines: Vec<&str> = explained.lines().map(str::trim).collect();
    assert_eq!(
        lines[..10],
        [
            "kernel 'Name', launched at a.cpp:2:31",
            "has max_concurrency(2)",
            "written at a.cpp:5:17",
            "on 'Work::operator()', the kernel's own function",
            "has num_simd_work_items(4)",
            "written at a.cpp:3:3",
            "through 'launch<Name, Work>' -> 'Work::operator()' -> 'middle' -> 'leaf'",
            "drops loop_fuse",
            "written at a.cpp:3:34",
            "through 'launch<Name, Work>' -> 'Work::operator()' -> 'middle' -> 'leaf'",
        ]
    );
    assert!(
        lines[10].starts_with("rule: ") && lines[10].contains("Direct") && lines[10].contains(".toml:"),
        "{explained}"
    );
}

#[test]
fn the_integration_header_compiles_and_agrees_with_the_json() {
    let project = project(CHAIN);
    project.write(
        "use.cpp",
        r#"#include "table.hpp"
        #include <cstdio>
        static_assert(attrcc::kernel_count == 1 && attrcc::kernels[0].params[0].size == 1);
        int main() { auto k = attrcc::kernels[0]; std::printf("%s %s %s", k.name, k.symbol, k.attributes[0]); }"#,
    );
    let printed =
        project.sh("attrcc --emit=integration-header a.cpp -o table.hpp; g++ -Wall -Werror use.cpp; ./a.out").ok();
    let kernel = &kernels(&project)[0];
    assert_eq!(printed, format!("Name {} max_concurrency(2)", kernel["symbol"].as_str().unwrap()));
    assert_eq!(
        kernel["attributes"],
        json!([{ "name": "max_concurrency", "args": [2], "from": "Work::operator() at a.cpp:5:17" }])
    );
}

#[test]
fn attributes_reach_the_ir_and_the_ptx() {
    let project = project(
        "void f(int *v) {
          launch<class Exact>([=]() [[sycl::reqd_work_group_size(2, 4, 8), intel::loop_fuse(3)]] { *v = 1; });
          launch<class Bounded>([=]() [[intel::max_work_group_size(1, 2, 64), intel::min_work_groups_per_cu(3),
                                        intel::max_work_groups_per_mp(4)]] { *v = 2; });
        }",
    );
    let ir = project.sh("attrcc --cuda-gpu-arch=sm_90 --emit=llvm a.cpp").ok();
    for expected in
        ["!reqd_work_group_size", "!{i32 8, i32 4, i32 2}", "!work_group_num_dim", "!loop_fuse", "!{i32 3, i32 0}"]
    {
        assert!(ir.contains(expected), "no {expected} in\n{ir}");
    }
    let ptx = project.sh("attrcc --cuda-gpu-arch=sm_90 --emit=ptx a.cpp").ok();
    for expected in [".reqntid 8, 4, 2", ".maxntid 64, 2, 1", ".minnctapersm 3", ".maxclusterrank 4"] {
        assert!(ptx.contains(expected), "no {expected} in\n{ptx}");
    }
}

#[test]
fn a_gpu_shares_the_work_items_of_a_group_unless_they_depend_on_each_other() {
    let kernel = |name: &str, step: &str| {
        format!(
            "h.parallel_for_work_group<class {name}>(sycl::range(4, 4), sycl::range(8, 8), [=](sycl::group<2> g) {{
               int tile[64], sum = 0;
               g.parallel_for_work_item([&](sycl::h_item<2> it) {{
                 const auto i = it.get_local().get_linear_id();
                 tile[i] = {step} v[i];
               }});
               v[64] = tile[*v];
             }});"
        )
    };
    let (apart, chained) = (kernel("Apart", ""), kernel("Chained", "sum +="));
    let code = format!("#include <sycl/sycl.hpp>\nvoid f(sycl::handler &h, int *v) {{ {apart} {chained} }}");
    let ptx = Project::new(&[("a.cpp", &code)]).sh("attrcc --emit=ptx a.cpp").ok();
    for (name, is_shared) in [("Apart", true), ("Chained", false)] {
        let entry = ptx.split(".entry ").skip(1).find(|entry| entry.lines().next().unwrap().contains(name)).unwrap();
        assert_eq!([entry.contains("bar.sync"), entry.contains("st.shared")], [is_shared; 2], "{entry}");
    }
}

#[test]
fn restricted_pointers_do_not_alias() {
    let loads = |attribute: &str| {
        let code =
            format!("void f(int *a, int *b) {{ launch<class K>([=]() {attribute} {{ *a = *b; a[1] = *b; }}); }}");
        project(&code).sh("attrcc --emit=llvm a.cpp").ok().matches("load i32").count()
    };
    assert_eq!((loads(""), loads("[[intel::kernel_args_restrict]]")), (2, 1));
}

#[test]
fn kernels_that_differ_in_a_loop_hint_share_no_code() {
    let project = project(
        "template <int N, int Unused> struct Sum { int *v; void operator()() const {
          #pragma unroll N
          for (int i = 0; i < *v; ++i) v[1] += v[i]; } };
        void f(int *v) { launch<class A>(Sum<2, 0>{v}); launch<class B>(Sum<2, 1>{v}); launch<class C>(Sum<4, 0>{v}); }",
    );
    assert_eq!(project.sh("attrcc --emit=llvm a.cpp").ok().matches("\ndefine ").count(), 2);
}

#[test]
fn names_of_one_kernel_object_share_code() {
    let project = project(
        "template <int N> struct Sum { int *v; void operator()() const { for (int i = 0; i < *v; ++i) v[1] += v[i] * N; } };
        void f(int *v) { launch<class A>(Sum<3>{v}); launch<class B>(Sum<3>{v}); launch<class C>(Sum<5>{v}); }",
    );
    assert_eq!(kernels(&project).as_array().unwrap().len(), 3);
    assert_eq!(project.sh("attrcc --emit=llvm a.cpp").ok().matches("\ndefine ").count(), 2);
}
