//! Each rule over several attributes, with a near miss; and lowering.

use generated::{IrTarget, LaunchTarget, NvptxTarget, Options, Severity, collect, lower_ir, lower_launch, lower_nvptx};

use super::{Graph, merge, options};

/// What a kernel gets from its own attributes and those of a callee, after `->`; then the diagnostics, after `!`.
fn outcome(options: &Options, text: &str) -> String {
    let mut diagnostics = Vec::new();
    let (own, callee) = text.split_once("->").unwrap_or((text, ""));
    let attrs = [own, callee].map(|text| merge(options, text, 0, &mut diagnostics)).into();
    let result = collect(options, &Graph { attrs, calls: vec![vec![1], vec![]] }, 0, &[0], &0);
    let shown = diagnostics.iter().chain(&result.diagnostics).filter(|each| each.severity != Severity::Off);
    let names = shown.map(|each| format!("{}{}", if each.severity == Severity::Error { "!!" } else { "!" }, each.name));
    result.arrived.iter().map(|each| each.attr.to_string().replace(' ', "")).chain(names).collect::<Vec<_>>().join(" ")
}

fn check(settings: &[(&str, &str)], cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outcome(&options(settings), text), *expected, "for {text}");
    }
}

#[test]
fn repeats_and_redeclarations() {
    #[rustfmt::skip]
    check(&[], &[
        ("intel::ii(2) intel::initiation_interval(2)", "initiation_interval(2) !deprecated-attribute"),
        ("intel::loop_fuse intel::loop_fuse(1)", "loop_fuse"),
        ("intel::loop_fuse intel::loop_fuse(2)", "loop_fuse !mismatched-attribute"),
        ("intel::loop_fuse(3); intel::loop_fuse(2)", "loop_fuse(2) !mismatched-attribute"),
        ("intel::loop_fuse(3); intel::loop_fuse(3) intel::loop_fuse(2)", "loop_fuse(3) !mismatched-attribute"),
        ("sycl::reqd_work_group_size(4) sycl::reqd_work_group_size(4,1,1)", "reqd_work_group_size(4) !!mismatched-attribute"),
        ("sycl::device_has(1) sycl::device_has(1)", "device_has(1) !repeated-attribute"),
        ("sycl::device_has(1); sycl::device_has(1)", "device_has(1)"),
        ("; sycl::device_has(1)", "device_has(1) !!attribute-not-on-first-declaration"),
        ("; intel::loop_fuse {}", "loop_fuse"),
        ("{}; intel::loop_fuse", "!attribute-after-definition"),
        ("intel::loop_fuse {}; intel::loop_fuse", "loop_fuse"),
    ]);
    check(&[("std", "2017")], &[("; sycl::device_has(99)", "device_has(99) !attribute-extension")]);
}

#[test]
fn constraints_on_one_function() {
    #[rustfmt::skip]
    check(&[], &[
        ("sycl::reqd_work_group_size(1,4) intel::num_simd_work_items(2)", "reqd_work_group_size(1,4) num_simd_work_items(2)"),
        ("sycl::reqd_work_group_size(4,1); intel::num_simd_work_items(2)", "reqd_work_group_size(4,1) num_simd_work_items(2) !!simd-width-does-not-divide"),
        ("sycl::reqd_work_group_size(8) intel::max_work_group_size(1,1,8)", "reqd_work_group_size(8) max_work_group_size(1,1,8)"),
        ("sycl::reqd_work_group_size(8) intel::max_work_group_size(8,1,1)", "reqd_work_group_size(8) max_work_group_size(8,1,1) !!required-size-exceeds-maximum"),
        ("intel::max_global_work_dim(0) sycl::reqd_work_group_size(2,1)", "max_global_work_dim(0) reqd_work_group_size(2,1) !!required-size-of-task"),
        ("intel::max_global_work_dim(0) sycl::work_group_size_hint(2)", "max_global_work_dim(0) work_group_size_hint(2)"),
        ("intel::max_concurrency(1) intel::disable_loop_pipelining", "max_concurrency(1) disable_loop_pipelining !!incompatible-attributes"),
        ("intel::loop_fuse_independent intel::loop_fuse", "loop_fuse_independent loop_fuse !!incompatible-attributes"),
        ("intel::min_work_groups_per_cu(2)", "!attribute-requirement"),
        ("intel::min_work_groups_per_cu(2) intel::max_work_group_size(1,1,1)", "min_work_groups_per_cu(2) max_work_group_size(1,1,1)"),
        ("intel::named_sub_group_size(other)", "!attribute-argument-value"),
        ("sycl::reqd_sub_group_size(16)", "reqd_sub_group_size(16) !unsupported-sub-group-size"),
    ]);
    let exclusive = "intel::named_sub_group_size(primary) intel::sycl_explicit_simd";
    check(&[], &[(exclusive, "named_sub_group_size(primary) sycl_explicit_simd !!incompatible-attributes")]);
    check(&[("std", "2017")], &[(exclusive, "sycl_explicit_simd !ignored-attribute")]);
    let bounds = "intel::max_work_groups_per_mp(1) intel::min_work_groups_per_cu(1)";
    check(&[("sm", "90")], &[(bounds, "!attribute-requirement !attribute-requirement")]);
    check(&[("nvptx", "false")], &[(bounds, "!ignored-attribute !ignored-attribute")]);
}

#[test]
fn rules_between_functions() {
    #[rustfmt::skip]
    check(&[], &[
        ("-> sycl::work_group_size_hint(4)", "!attribute-on-callee"),
        ("-> intel::kernel_args_restrict", ""),
        ("-> intel::named_sub_group_size(primary)", "!!callee-attribute-mismatch"),
        ("intel::named_sub_group_size(primary) -> intel::named_sub_group_size(primary)", "named_sub_group_size(primary)"),
        ("intel::named_sub_group_size(automatic) -> intel::named_sub_group_size(primary)", "named_sub_group_size(automatic) !!callee-attribute-mismatch"),
        ("sycl::reqd_sub_group_size(32) -> intel::sub_group_size(32)", "reqd_sub_group_size(32) !deprecated-attribute"),
    ]);
    #[rustfmt::skip]
    check(&[("std", "2017")], &[
        ("reqd_work_group_size(1,1,8) -> intel::max_work_group_size(1,1,4)", "reqd_work_group_size(1,1,8) max_work_group_size(1,1,4) !!required-size-exceeds-maximum"),
        ("reqd_work_group_size(1,1,3) -> intel::num_simd_work_items(2)", "reqd_work_group_size(1,1,3) num_simd_work_items(2)"),
        ("intel::num_simd_work_items(4) -> intel::num_simd_work_items(2)", "num_simd_work_items(4) !conflicting-attributes"),
    ]);
}

struct Effects(Vec<String>);

impl IrTarget for Effects {
    fn metadata(&mut self, name: &str, values: &[i128]) {
        self.0.push(format!("!{name}{values:?}"));
    }
    fn metadata_word(&mut self, name: &str, text: &str) {
        self.0.push(format!("!{name}[{text}]"));
    }
    fn noalias_pointers(&mut self) {
        self.0.push("noalias".into());
    }
}

impl NvptxTarget for Effects {
    fn function_attribute(&mut self, key: &str, values: &[i128]) {
        self.0.push(format!("{key}{values:?}"));
    }
}

impl LaunchTarget for Effects {
    fn exact_group(&mut self, sizes: &[i128]) {
        self.0.push(format!("exact{sizes:?}"));
    }
    fn largest_group(&mut self, sizes: &[i128]) {
        self.0.push(format!("largest{sizes:?}"));
    }
    fn most_group_items(&mut self, count: i128) {
        self.0.push(format!("most[{count}]"));
    }
    fn preferred_group(&mut self, sizes: &[i128]) {
        self.0.push(format!("preferred{sizes:?}"));
    }
    fn exact_sub_group(&mut self, size: i128) {
        self.0.push(format!("sub_group[{size}]"));
    }
    fn needs_aspects(&mut self, aspects: &[i128]) {
        self.0.push(format!("aspects{aspects:?}"));
    }
}

#[test]
fn lowering() {
    #[rustfmt::skip]
    let cases = [
        ("sycl::reqd_work_group_size(2,4)", "!reqd_work_group_size[4,2,1] !work_group_num_dim[2] nvvm.reqntid[4,2,1] exact[4,2]"),
        ("sycl::reqd_work_group_size(2048)", "!reqd_work_group_size[2048,1,1] !work_group_num_dim[1] exact[2048]"),
        ("sycl::work_group_size_hint(2,4,8)", "!work_group_size_hint[8,4,2] preferred[8,4,2]"),
        ("intel::max_work_group_size(2,4,8) intel::min_work_groups_per_cu(3)",
            "!max_work_group_size[8,4,2] !min_work_groups_per_cu[3] nvvm.maxntid[8,4,2] nvvm.minctasm[3] largest[8,4,2]"),
        ("intel::max_work_group_size(1,1,8) sycl::reqd_work_group_size(4)",
            "!max_work_group_size[8,1,1] !reqd_work_group_size[4,1,1] !work_group_num_dim[1] nvvm.reqntid[4,1,1] largest[8,1,1] exact[4]"),
        ("oneapi_property::max_linear_work_group_size(96)", "!max_linear_work_group_size[96] nvvm.maxntid[96] most[96]"),
        ("sycl::reqd_sub_group_size(8)", "!intel_reqd_sub_group_size[8] sub_group[8]"),
        ("intel::named_sub_group_size(primary)", "!intel_reqd_sub_group_size[primary]"),
        ("intel::sycl_explicit_simd", "!sycl_explicit_simd[] !intel_reqd_sub_group_size[1]"),
        ("intel::kernel_args_restrict intel::no_global_work_offset", "noalias !no_global_work_offset[]"),
        ("intel::no_global_work_offset(0) intel::disable_loop_pipelining", "!pipeline_kernel[0]"),
        ("intel::loop_fuse_independent intel::ii(3)", "!loop_fuse[1,1] !initiation_interval[3]"),
        ("sycl::device_has(6,7)", "!sycl_declared_aspects[6,7] aspects[6,7]"),
    ];
    for (text, expected) in cases {
        let (options, mut effects) = (Options::default(), Effects(Vec::new()));
        let attrs: Vec<_> = merge(&options, text, 0, &mut Vec::new()).iter().map(|each| each.attr.clone()).collect();
        lower_ir(&options, &attrs, &mut effects);
        lower_nvptx(&options, &attrs, &mut effects);
        lower_launch(&options, &attrs, &mut effects);
        assert_eq!(effects.0.join(" ").replace(", ", ","), expected);
    }
}
