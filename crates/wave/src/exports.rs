//! What a pixel wave has exported.

use crate::LaneMask;

/// The exports of one wave, the same on every generation: the two sources of dual-source blending
/// are targets 0 and 1, each in its pixel's own lane.
#[derive(Clone, Debug)]
pub struct Exports {
    targets: Box<[ExportedWords; Self::DEPTH + 1]>,
    /// A bit for each target that holds this wave's words.
    used: u16,
    /// The valid mask, once an export has stated it.
    pub(crate) stated_valid: Option<LaneMask>,
    /// The lanes that were on at any export.
    pub(crate) exporting: LaneMask,
}

/// The words exported to one target. A packed export has two channels in each of the first two.
#[derive(Clone, Debug)]
pub struct ExportedWords {
    /// Each word of each lane.
    pub words: [[u32; 64]; 4],
    /// The lanes that exported each word.
    pub lanes: [LaneMask; 4],
    /// The instruction said that the words are packed, as it does before gfx11.
    pub compressed: bool,
}

impl Exports {
    /// The target of depth, stencil and the sample mask.
    pub const DEPTH: usize = 8;

    pub(crate) fn new() -> Self {
        let empty = |_| ExportedWords {
            words: [[0; 64]; 4],
            lanes: [LaneMask::NONE; 4],
            compressed: false,
        };
        Self {
            targets: Box::new(std::array::from_fn(empty)),
            used: 0,
            stated_valid: None,
            exporting: LaneMask::NONE,
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.used, self.stated_valid, self.exporting) = (0, None, LaneMask::NONE);
    }

    /// What went to a colour target or to [`DEPTH`](Self::DEPTH), helper lanes included.
    #[inline]
    pub fn target(&self, target: usize) -> Option<&ExportedWords> {
        self.targets.get(target).filter(|_| self.used >> target & 1 != 0)
    }

    /// The lanes that were not killed. A pixel is written if it is covered too.
    #[inline]
    pub fn valid(&self) -> LaneMask {
        self.stated_valid.unwrap_or(self.exporting)
    }

    #[inline]
    pub(crate) fn target_mut(&mut self, target: usize) -> &mut ExportedWords {
        let words = &mut self.targets[target];
        if self.used >> target & 1 == 0 {
            self.used |= 1 << target;
            words.lanes = [LaneMask::NONE; 4];
        }
        words
    }
}
