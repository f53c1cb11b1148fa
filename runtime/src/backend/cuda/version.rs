//! Versions of an entry that are compiled for particular launches, and which of them are worth making.

use attrrt_abi::{Extent, nvptx::Code};
use serde::{Deserialize, Serialize};

/// How many versions of one entry a run asks for. Each costs a compilation, so a value that keeps changing must not go
/// on making them.
pub const MOST_WISHES: u32 = 8;

/// How many of those may hold [`Code::steady`] values. The rest are kept for other work-group sizes and layouts.
const MOST_STEADY_WISHES: u32 = 4;

/// After this many launches with the same values, new ones are taken for a new stage of the program, such as the next
/// size in a series. Values that change sooner are taken to change all the time.
const STAGE_LAUNCHES: u64 = 8;

/// What a version assumes. The default assumes nothing, and is called the plain version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// The size of every block.
    pub threads: Option<[u32; 3]>,
    /// Parts of the argument block, each with its offset.
    pub constants: Vec<(u32, Vec<u8>)>,
    /// How many registers a thread can take without keeping another from running.
    pub registers: Option<u32>,
}

/// What a launch offers a version.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub threads: [u32; 3],
    pub block: &'a [u8],
    /// See [`Version::registers`].
    pub registers: u32,
}

impl Version {
    pub fn suits(&self, Offer { threads, block, registers }: Offer) -> bool {
        self.threads.is_none_or(|own| own == threads)
            && self.registers.is_none_or(|own| own <= registers)
            && self
                .constants
                .iter()
                .all(|(at, bytes)| block.get(*at as usize..).is_some_and(|rest| rest.starts_with(bytes)))
    }

    /// The constant byte at an offset in the argument block.
    pub fn byte(&self, offset: usize) -> Option<u8> {
        self.constants.iter().find_map(|(at, bytes)| bytes.get(offset.checked_sub(*at as usize)?).copied())
    }

    /// Of two versions that suit a launch, the one that assumes more is taken.
    pub fn rank(&self) -> usize {
        self.constants.len() + usize::from(self.threads.is_some()) + usize::from(self.registers.is_some())
    }
}

/// What an entry's launches have asked for so far.
#[derive(Default)]
pub struct Wishes {
    count: u32,
    /// The number of the launch that made the last wish.
    last_launch: u64,
    /// The steady values at that launch, without those that were seen to change.
    steady: Vec<(u32, Vec<u8>)>,
    /// Likewise, the registers that it had room for.
    registers: Option<u32>,
}

impl Wishes {
    /// The version to make for a launch that no special one suits, or `None` if no more are to be made. `threads` is
    /// given if the kernel can observe it, and `registers` if there is room for more than the kernel takes now.
    pub fn next(
        &mut self,
        code: &Code,
        launch: u64,
        threads: Option<[u32; 3]>,
        registers: Option<u32>,
        block: &[u8],
    ) -> Option<Version> {
        let value = |offset: u32, size: usize| Some((offset, block.get(offset as usize..)?.get(..size)?.to_vec()));
        let values =
            |parts: &[Extent]| parts.iter().filter_map(|part| value(part.offset, part.size as usize)).collect();
        let is_new_stage = launch.saturating_sub(self.last_launch) >= STAGE_LAUNCHES;
        let now = self.steady.iter().filter_map(|(offset, bytes)| value(*offset, bytes.len()));
        self.steady = match self.count {
            0 => values(&code.steady),
            MOST_STEADY_WISHES.. => Vec::new(),
            _ => now.filter(|value| is_new_stage || self.steady.contains(value)).collect(),
        };
        self.registers = match self.count {
            MOST_STEADY_WISHES.. => None,
            count if count == 0 || is_new_stage => registers,
            _ => self.registers.filter(|_| self.registers <= registers),
        };
        (self.count, self.last_launch) = (self.count + 1, launch);
        let constants = [values(&code.folded), self.steady.clone()].concat();
        let version = Version { threads, constants, registers: self.registers };
        (self.count <= MOST_WISHES && version.rank() > 0).then_some(version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The versions that launches make, where byte 0 is folded and bytes 1 and 2 are steady.
    fn versions(folded: bool, launches: impl IntoIterator<Item = [u8; 3]>) -> Vec<[Option<u8>; 3]> {
        let byte = |offset| Extent { offset, size: 1 };
        let code = Code {
            folded: Vec::from_iter(folded.then_some(byte(0))),
            steady: vec![byte(1), byte(2)],
            ..Code::default()
        };
        let (mut wishes, mut made) = (Wishes::default(), Vec::<Version>::new());
        for (number, block) in (0..).zip(launches) {
            let offer = Offer { threads: [1; 3], block: &block, registers: 0 };
            if !made.iter().any(|version| version.suits(offer)) {
                let Some(version) = wishes.next(&code, number, None, None, &block) else { break };
                assert!(version.suits(offer));
                made.push(version);
            }
        }
        made.iter().map(|version| [0, 1, 2].map(|offset| version.byte(offset))).collect()
    }

    #[test]
    fn a_value_that_keeps_changing_is_left_out() {
        let launches = || (0..100).map(|step| [7, 8, step]);
        assert_eq!(versions(true, launches()), [[Some(7), Some(8), Some(0)], [Some(7), Some(8), None]]);
        assert_eq!(versions(false, (0..100).map(|step| [7, step, step])), [[None, Some(0), Some(0)]]);
    }

    #[test]
    fn the_first_stages_get_a_version_each() {
        let made = versions(true, (0..200).map(|step| [7, 8, step / 20]));
        assert_eq!(made.iter().map(|bytes| bytes[2]).collect::<Vec<_>>(), [Some(0), Some(1), Some(2), Some(3), None]);
    }

    #[test]
    fn wishes_come_to_an_end() {
        assert_eq!(versions(true, (0..100).map(|step| [step, 1, 1])).len(), MOST_WISHES as usize);
    }

    #[test]
    fn room_for_registers_is_given_up_once_it_shrinks() {
        let registers = |launches: &[(u64, u32)]| {
            let mut wishes = Wishes::default();
            let mut wish = |&(number, room)| wishes.next(&Code::default(), number, Some([1; 3]), Some(room), &[]);
            launches.iter().map(|launch| wish(launch).unwrap().registers).collect::<Vec<_>>()
        };
        assert_eq!(registers(&[(0, 96), (1, 128), (2, 64), (3, 128)]), [Some(96), Some(96), None, None]);
        assert_eq!(registers(&[(0, 128), (100, 64)]), [Some(128), Some(64)]);
    }

    #[test]
    fn a_version_suits_only_its_own_launches() {
        let version = Version { threads: Some([8, 4, 1]), constants: vec![(1, vec![5, 6])], registers: Some(64) };
        let offer = Offer { threads: [8, 4, 1], block: &[0, 5, 6, 7], registers: 64 };
        assert!(version.suits(offer) && version.suits(Offer { registers: 128, ..offer }));
        assert!(
            !version.suits(Offer { threads: [4, 8, 1], ..offer }) && !version.suits(Offer { registers: 56, ..offer })
        );
        assert!(
            !version.suits(Offer { block: &[0, 5, 7], ..offer }) && !version.suits(Offer { block: &[0, 5], ..offer })
        );
    }
}
