//! One shader of a dump, with the text around its listing.

use quadwave_isa::WaveSize;

use crate::abi::Stage;
use crate::assembly::chip::NamedChip;
use crate::assembly::line::Line;
use crate::shader::Driver;

/// One shader of a dump.
pub(in crate::assembly) struct Dump<'a> {
    pub driver: Driver,
    /// The stage in one word, such as `pixel`. The second shader of a stage is `pixel2`.
    pub name: String,
    pub stage: Option<Stage>,
    pub lines: Vec<Line<'a>>,
    pub chip: Option<NamedChip<'a>>,
    pub wave_size: Option<WaveSize>,
    pub(super) context: Context<'a>,
}

/// The sections of a dump that describe one shader. Each is empty if the dump lacks it.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a> {
    pub nir: &'a [Line<'a>],
    /// ACO's or LLVM's IR, from the line that lists the arguments.
    pub ir: &'a [Line<'a>],
    /// The IR that came before `ir`, as with `RADV_DEBUG=preoptir`.
    pub earlier_ir: &'a [Line<'a>],
    /// radeonsi's `SHADER KEY`.
    pub key: &'a [Line<'a>],
    /// radeonsi's `SHADER CONFIG`.
    pub config: &'a [Line<'a>],
    pub statistics: &'a [Line<'a>],
}

impl Context<'_> {
    pub(super) fn wave_size(&self) -> Option<WaveSize> {
        // ACO's own IR shows the size only through lane masks, as the code does.
        let features = self.ir.iter().find(|line| line.whole.contains("\"target-features\""))?;
        // From gfx10, Mesa asks LLVM for wave64 or leaves it at its default.
        Some(if features.whole.contains("+wavefrontsize64") {
            WaveSize::W64
        } else {
            WaveSize::W32
        })
    }
}
