//! Compares the generated collection with a plain reference, over random call graphs.

use generated::{Severity, collect};

use super::{Graph, merge, options};

/// Each attribute with `#` for a value, its propagation in 2017 and 2020, and whether a conflict is an error.
const ATTRS: [(&str, [char; 2], bool); 12] = [
    ("sycl::reqd_work_group_size(1,#)", ['A', 'D'], true),
    ("sycl::work_group_size_hint(#)", ['A', 'D'], true),
    ("sycl::reqd_sub_group_size(#)", ['A', 'D'], true),
    ("intel::max_work_group_size(9,9,1#)", ['A', 'D'], false),
    ("intel::max_global_work_dim(#)", ['A', 'D'], false),
    ("intel::scheduler_target_fmax_mhz(#)", ['A', 'D'], false),
    ("intel::no_global_work_offset(#)", ['A', 'D'], false),
    ("intel::kernel_args_restrict", ['A', 'D'], false),
    ("intel::max_concurrency(#)", ['D', 'D'], false),
    ("intel::loop_fuse(#)", ['D', 'D'], false),
    ("sycl::device_has(#)", ['D', 'D'], false),
    ("sycl::vec_type_hint(float)", ['A', 'N'], false),
];

fn visit(calls: &[Vec<usize>], node: usize, order: &mut Vec<usize>) {
    if !order.contains(&node) {
        order.push(node);
        calls[node].iter().for_each(|&callee| visit(calls, callee, order));
    }
}

#[test]
fn matches_a_plain_reference() {
    let (mut total_arrived, mut total_conflicts) = (0, 0);
    for (seed, (mode, std)) in (0..1500).zip([(0, "2017"), (1, "2020"), (0, "121")].into_iter().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (options, size) = (options(&[("std", std)]), random.usize(2..14));
        let own = random.usize(1..size);
        let mut calls: Vec<Vec<usize>> =
            (0..size).map(|_| (0..random.usize(..4)).map(|_| random.usize(..size)).collect()).collect();
        calls[0].push(own);
        let mut pick = |(kind, attr): (usize, &(&str, _, _))| {
            (random.u8(..5) == 0).then(|| (kind, attr.0.replace('#', &random.u8(1..3).to_string())))
        };
        let written: Vec<Vec<(usize, String)>> =
            (0..size).map(|_| ATTRS.iter().enumerate().filter_map(&mut pick).collect()).collect();

        let mut order = Vec::new();
        visit(&calls, 0, &mut order);
        order.sort_by_key(|&node| node != own);
        let (mut expected, mut conflicts, mut found) = (Vec::<(usize, &str, usize)>::new(), Vec::new(), 0);
        for (node, (kind, text)) in order.iter().flat_map(|&node| written[node].iter().map(move |attr| (node, attr))) {
            found += 1;
            if ATTRS[*kind].1[mode] == 'A' || ATTRS[*kind].1[mode] == 'D' && node == own {
                match expected.iter().find(|earlier| earlier.0 == *kind) {
                    None => expected.push((*kind, text, node)),
                    Some(earlier) if earlier.1 != text => conflicts.push((ATTRS[*kind].2, earlier.2, node)),
                    Some(_) => {}
                }
            }
        }

        let set = |(node, attrs): (usize, &Vec<(usize, String)>)| {
            let text: Vec<&str> = attrs.iter().map(|attr| attr.1.as_str()).collect();
            merge(&options, &text.join(" "), node, &mut Vec::new())
        };
        let graph = Graph { attrs: written.iter().enumerate().map(set).collect(), calls };
        let result = collect(&options, &graph, 0, &[own], &99);
        let arrived: Vec<_> =
            result.arrived.iter().map(|each| (each.attr.to_string().replace(' ', ""), each.place)).collect();
        let expected: Vec<_> =
            expected.iter().map(|(_, text, node)| (text.split_once("::").unwrap().1.to_owned(), *node)).collect();
        assert_eq!(arrived, expected, "seed {seed}");
        assert_eq!(result.arrived.len() + result.dropped.len(), found, "seed {seed}");
        let reported = result.diagnostics.iter().filter(|each| each.name == "conflicting-attributes");
        let reported: Vec<_> =
            reported.map(|each| (each.severity == Severity::Error, each.notes[0].0, each.notes[1].0)).collect();
        assert_eq!(reported, conflicts, "seed {seed}");
        for each in result.arrived.iter().chain(result.dropped.iter().map(|dropped| &dropped.0)) {
            assert_eq!((each.path[0], each.path.last()), (0, Some(&each.place)), "seed {seed}");
            assert!(each.path.windows(2).all(|call| graph.calls[call[0]].contains(&call[1])), "seed {seed}");
        }
        total_arrived += arrived.len();
        total_conflicts += conflicts.len();
    }
    assert!(total_arrived > 3000 && total_conflicts > 500, "the graphs are too bare to show anything");
}

#[test]
fn follows_a_chain_too_deep_for_recursion() {
    let (options, depth) = (options(&[("std", "2017")]), 200_000);
    let mut attrs = vec![merge(&options, "", 0, &mut Vec::new()); depth];
    attrs.push(merge(&options, "intel::kernel_args_restrict", depth, &mut Vec::new()));
    let graph = Graph { attrs, calls: (0..=depth).map(|node| vec![(node + 1) % (depth + 1)]).collect() };
    assert_eq!(collect(&options, &graph, 0, &[1], &0).arrived[0].path.len(), depth + 1);
}
