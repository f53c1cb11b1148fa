//! What the attributes of each loop ask for.

use super::{File, annotations::Annotations, attributes::Attributes};
use crate::{diagnostic::Diagnostic, effects::LoopEffects};
use generated::Problem;
use std::collections::{BTreeMap, HashMap};

/// By the key that `rewrite/loops.rs` had Clang put in the loop's metadata.
pub type Loops = HashMap<u64, LoopEffects>;

pub fn read<'c>(annotations: &Annotations<'c>, attributes: &Attributes<'c>, file: &File) -> Loops {
    let mut sets: BTreeMap<u64, Vec<_>> = BTreeMap::new();
    for (_, args) in annotations.tagged("loop") {
        if let [key, keep] = args
            && let Some((key, set)) = key.as_unsigned().zip(attributes.loops.get(keep))
        {
            sets.entry(key).or_default().push(set);
        }
    }
    let mut loops = Loops::new();
    for (key, sets) in sets {
        let mut all: Vec<_> = sets.iter().map(|set| LoopEffects::of(&set.attrs(), file.options)).collect();
        all.dedup();
        // A key is a digest, so two loops may share one. Neither must get what the other asked for.
        if all.len() > 1 {
            all.clear();
            for placed in sets.iter().flat_map(|set| set.iter()) {
                let message = format!("'{}' is ignored, since attrcc cannot tell its loop from another", placed.attr);
                file.reporter.report(Diagnostic::new(Problem::LoopAttributeIgnored, placed.place.clone(), message));
            }
        }
        loops.insert(key, all.pop().unwrap_or_default());
    }
    loops
}
