//! Makes a portable program of each text that devices have, such that one table entry describes a kernel in all of
//! them.

use super::{instrumentation, pointers, portable, verbatim};
use crate::{
    backend::{Build, Kernel, Settings, Target, Targets},
    diagnostic::{Reporter, Result},
    ir::{Context, Machine, Module},
};
use std::collections::HashMap;

/// A module that has an entry for each of `kernels`.
pub struct Draft<'c, 'm> {
    pub context: &'c Context,
    pub module: &'m Module<'c>,
    pub kernels: Vec<Kernel>,
    pub targets: Targets,
}

/// Finishes each draft. If the CPU is to get verbatim code, that is one more build.
///
/// A kernel has one argument block on every device, but its texts may use different specialization constants and
/// variables, each of which needs a slot in the block. So each text adds its slots behind those of the texts before
/// it, and in the end all take the last one's layout.
pub fn finish(
    drafts: Vec<Draft>,
    tag: &str,
    machine: &Machine,
    settings: &Settings,
    reporter: &Reporter,
) -> Result<Vec<Build>> {
    // Two kernels that have the same code in one text may not in another.
    let is_verbatim = settings.is_verbatim();
    let may_share_code = drafts.len() == 1 && !is_verbatim;
    let (mut builds, mut latest) = (Vec::new(), HashMap::new());
    for Draft { context, module, mut kernels, targets } in drafts {
        kernels.iter_mut().for_each(|kernel| take_layout(kernel, &latest));
        let copy = (is_verbatim && targets.contains(Target::CPU)).then(|| module.duplicate());
        instrumentation::remove(module);
        if !settings.backend.debug && !settings.backend.checks {
            module.strip_debug_info();
        } else if copy.is_some() {
            // The other targets have no use for more than lines.
            module.run_passes("strip-nonlinetable-debuginfo", machine)?;
        }
        let finished = super::tolerating(targets, settings, reporter, || {
            portable::report_shared_threads(module, &kernels, reporter);
            let style = portable::Style { may_share_code, is_checked: settings.backend.checks };
            let finished = portable::finish(context, module, kernels, tag, style, machine, reporter)?;
            pointers::report_unresolved(module, reporter);
            super::virtuals::report_hosts_objects(module, reporter);
            reporter.checkpoint().map(|()| finished)
        });
        let Some((program, names)) = finished? else { continue };
        let mut build = Build { program, names, targets };
        let verbatim = copy.map(|copy| verbatim::finish(context, &copy, &build, machine)).transpose()?;
        build.targets = targets.without(verbatim.as_ref().map_or(Targets::NONE, |own| own.targets));
        for build in [build].into_iter().chain(verbatim) {
            latest.extend(build.program.kernels.iter().map(|kernel| (kernel.entry.ids.symbol.clone(), kernel.clone())));
            builds.push(build);
        }
    }
    builds.iter_mut().flat_map(|build| &mut build.program.kernels).for_each(|kernel| take_layout(kernel, &latest));
    Ok(builds)
}

fn take_layout(kernel: &mut Kernel, latest: &HashMap<String, Kernel>) {
    let Some(other) = latest.get(&kernel.entry.ids.symbol) else { return };
    kernel.variables.clone_from(&other.variables);
    let entry = &mut kernel.entry;
    (entry.block_size, entry.block_align) = (other.entry.block_size, other.entry.block_align);
    entry.constants.clone_from(&other.entry.constants);
    entry.variables.clone_from(&other.entry.variables);
    entry.uses_groups |= other.entry.uses_groups;
}
