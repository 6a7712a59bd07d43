//! What a wave has exported.

use std::ops::Range;

use crate::mask::LaneMask;
use crate::strips::Strips;

/// The exports of one wave, in a form that is the same on every chip. In particular, the two
/// sources of dual-source blending are colour targets 0 and 1, each in its pixel's own lane.
#[derive(Clone, Debug)]
pub struct Exports {
    /// Indexed by EXP's TARGET field, and grown on demand.
    targets: Vec<ExportedWords>,
    /// A bit for each target that this wave has exported to. The others hold stale words.
    used: u64,
    /// The pixel valid mask, once an export has set it.
    pub(crate) stated_valid: Option<LaneMask>,
    /// The lanes that were on at any pixel export.
    pub(crate) exporting: LaneMask,
    pub(crate) allocation: Option<Allocation>,
    pub(crate) strips: Strips,
    pub(crate) tess_factor: Option<f32>,
}

/// The words exported to one target. A packed export has two 16-bit channels in each of the first
/// two words.
#[derive(Clone, Debug)]
pub struct ExportedWords {
    /// Indexed by word, then by lane.
    pub words: [[u32; 64]; 4],
    /// For each word, the lanes that exported it. The other lanes hold no meaningful value.
    pub lanes: [LaneMask; 4],
    /// The instruction had the `compr` bit, which marks packed words before gfx11.
    pub compressed: bool,
}

/// How much an NGG group will export, as its first wave states with the message GS_ALLOC_REQ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// The number of vertices of the whole group.
    pub vertices: u32,
    /// The number of primitives of the whole group.
    pub primitives: u32,
}

impl Exports {
    /// The target MRTZ, which takes depth, stencil and the sample mask.
    pub const DEPTH: usize = 8;
    /// The targets `pos0` to `pos4`.
    pub(crate) const POSITIONS: Range<usize> = 12..17;
    /// The target `prim`.
    pub(crate) const PRIMITIVE: usize = 20;
    /// The targets `param0` to `param31`.
    pub(crate) const PARAMETERS: Range<usize> = 32..64;

    pub(crate) fn new() -> Self {
        Self {
            targets: Vec::new(),
            used: 0,
            stated_valid: None,
            exporting: LaneMask::NONE,
            allocation: None,
            strips: Strips::default(),
            tess_factor: None,
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.used, self.exporting) = (0, LaneMask::NONE);
        (self.stated_valid, self.allocation, self.tess_factor) = (None, None, None);
        self.strips.clear();
    }

    /// What went to a colour target or to [`DEPTH`](Self::DEPTH), helper lanes included.
    #[inline]
    pub fn target(&self, target: usize) -> Option<&ExportedWords> {
        self.targets.get(target).filter(|_| self.used >> target & 1 != 0)
    }

    /// The pixels that were not killed. Of these, the covered ones are written.
    #[inline]
    pub fn valid(&self) -> LaneMask {
        self.stated_valid.unwrap_or(self.exporting)
    }

    /// What a vertex wave exported to `pos0`, `pos1` and so on.
    pub fn position(&self, number: usize) -> Option<&ExportedWords> {
        self.target(Self::POSITIONS.clone().nth(number)?)
    }

    /// What a vertex wave exported to `prim`. The first word has each primitive's packed indices.
    pub fn primitive(&self) -> Option<&ExportedWords> {
        self.target(Self::PRIMITIVE)
    }

    /// What a vertex wave exported to `param0`, `param1` and so on. From gfx11 there are none,
    /// because shaders store their attributes to memory.
    pub fn parameter(&self, number: usize) -> Option<&ExportedWords> {
        self.target(Self::PARAMETERS.clone().nth(number)?)
    }

    /// What a vertex wave asked for with GS_ALLOC_REQ, if it sent that message.
    pub fn allocation(&self) -> Option<Allocation> {
        self.allocation
    }

    /// The strips that a lane of a legacy geometry shader emitted to one of the four streams, as
    /// ranges of that stream's vertices.
    pub fn strips(&self, lane: usize, stream: usize) -> impl Iterator<Item = Range<u32>> {
        let ends = self.strips.ends(lane, stream).iter().map(|&end| u32::from(end));
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }

    /// The value, 0 or 1, that a hull wave gave all factors of its group with HS_TESSFACTOR.
    pub fn tess_factor(&self) -> Option<f32> {
        self.tess_factor
    }

    /// Marks a target below 64 as used, and returns its words.
    #[inline]
    pub(crate) fn target_mut(&mut self, target: usize) -> &mut ExportedWords {
        if target >= self.targets.len() {
            self.grow(target + 1);
        }
        let words = &mut self.targets[target];
        if self.used >> target & 1 == 0 {
            self.used |= 1 << target;
            words.lanes = [LaneMask::NONE; 4];
        }
        words
    }

    #[cold]
    fn grow(&mut self, targets: usize) {
        let empty =
            ExportedWords { words: [[0; 64]; 4], lanes: [LaneMask::NONE; 4], compressed: false };
        self.targets.resize(targets, empty);
    }
}
