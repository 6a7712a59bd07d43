//! Machine code, decoded and ready to run.

mod analysis;
mod discover;
pub(crate) mod fetch;
mod lower;
mod ordering;
mod tier;

use quadwave_isa::Target;
use quadwave_jit::{Compiled, Conditions, Purpose};
use quadwave_memory::AddressSpace;

use self::discover::jumps_through_register;
use self::fetch::{FetchedWords, Reachable};
use self::lower::Decoded;
use self::tier::Tier;
use crate::caveat::Caveat;
use crate::code::{Code, CodeAddress, Linkage, ProgramError};
use crate::located::Located;
use crate::settings::Settings;
use crate::step::Steps;

/// Decoded code that any number of waves can run at once.
pub struct Program {
    pub(crate) steps: Steps,
    /// The index of the first instruction to run.
    pub(crate) entry: usize,
    /// The address that instructions' offsets count from.
    pub(crate) base: u64,
    pub(crate) linkage: Linkage,
    /// One more than the highest VGPR that an instruction may write.
    pub(crate) written_vgprs: usize,
    /// Empty unless the code was read from an address space.
    pub(crate) fetched: FetchedWords,
    target: Target,
    settings: Settings,
    instructions: Vec<Located>,
    /// Indexed by [`Purpose`].
    tiers: [Tier; 3],
    has_ordered_atomics: bool,
    may_jump_out: bool,
    open_end: Option<usize>,
}

impl Program {
    /// Decodes the part of a loaded file that a wave can reach from the entry. An instruction
    /// that is valid but unsupported is not an error here: it stops the waves that reach it.
    pub fn new(code: Code, target: Target, settings: Settings) -> Result<Self, ProgramError> {
        let decoded = Decoded {
            instructions: discover::instructions(code, target)?,
            entry_offset: code.entry,
            base: code.address,
            ranges: code.ranges,
            linkage: Linkage::File,
        };
        Ok(Self::build(decoded, target, settings))
    }

    /// Decodes code in memory.
    pub(crate) fn fetch(
        memory: &AddressSpace,
        code: &CodeAddress,
        linkage: Linkage,
        target: Target,
        settings: Settings,
    ) -> Result<Self, ProgramError> {
        if let Some(file) = &code.file {
            let (bytes, fetched) = fetch::file(memory, file)?;
            let entry = u32::try_from(code.entry.wrapping_sub(file.base)).unwrap_or(u32::MAX);
            let code = Code { bytes: &bytes, ranges: &file.ranges, entry, address: file.base };
            return Ok(Self { fetched, ..Self::new(code, target, settings)? });
        }
        let Reachable { instructions, entry_offset, fetched } =
            fetch::reachable(memory, code.entry, target)?;
        // The PC has 48 bits, and drivers rely on `s_getpc_b64` extending their sign.
        let base = ((code.entry.wrapping_sub(entry_offset.into()) << 16) as i64 >> 16) as u64;
        let decoded = Decoded { instructions, entry_offset, base, ranges: &[], linkage };
        Ok(Self { fetched, ..Self::build(decoded, target, settings) })
    }

    fn build(mut decoded: Decoded, target: Target, settings: Settings) -> Self {
        let (entry, linkage) = (decoded.entry(), decoded.linkage);
        let may_jump_out = linkage != Linkage::File
            && decoded.instructions.iter().any(|at| jumps_through_register(&at.instruction));
        let is_partial = may_jump_out || linkage == Linkage::Continuation;
        let has_ordered_atomics = ordering::mark(&mut decoded.instructions, target, is_partial);
        let is_open_end =
            |at: &&Located| decoded.ends_range(at) && at.instruction.info().falls_through();
        Self {
            steps: decoded.lower(target, settings),
            entry,
            base: decoded.base,
            linkage,
            written_vgprs: analysis::written_vgprs(&decoded.instructions, target),
            fetched: FetchedWords::default(),
            target,
            settings,
            tiers: Default::default(),
            has_ordered_atomics,
            may_jump_out,
            open_end: decoded.instructions[entry..].iter().find(is_open_end).map(|at| at.index),
            instructions: decoded.instructions,
        }
    }

    /// The chip and wave size that the code was decoded for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The settings that the program was built with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The instructions that a wave might reach, in ascending order of offset.
    #[inline]
    pub fn instructions(&self) -> &[Located] {
        &self.instructions
    }

    /// Whether the instruction at `index` reports `Effects` beyond what its operands show, such as
    /// reads of other lanes or indexed registers.
    pub fn has_hidden_effects(&self, index: usize) -> bool {
        self.steps.describers[index].is_some()
    }

    /// The index of the first instruction to run.
    pub fn entry(&self) -> usize {
        self.entry
    }

    /// The index of the instruction at a byte offset.
    pub fn index_of(&self, offset: u32) -> Option<usize> {
        discover::index_of(&self.instructions, offset)
    }

    /// The index of the instruction at an address.
    pub fn index_at(&self, address: u64) -> Option<usize> {
        let offset = address.wrapping_sub(self.base) & quadwave_memory::ADDRESS_MASK;
        self.index_of(u32::try_from(offset).ok()?)
    }

    /// The address of the instruction at `index`.
    pub fn address_of(&self, index: usize) -> u64 {
        self.base.wrapping_add(self.instructions[index].offset.into())
    }

    /// The bytes of the instruction at `index`. Empty unless they were read from an address space.
    pub fn encoding(&self, index: usize) -> &[u8] {
        let size = self.instructions[index].instruction.size;
        self.fetched.bytes(self.address_of(index), size.into()).unwrap_or_default()
    }

    /// Whether waves get here by a jump from another program, and not by being launched.
    pub fn is_continuation(&self) -> bool {
        self.linkage == Linkage::Continuation
    }

    /// Whether a wave may leave for another program, whose instructions are not known yet.
    pub fn may_jump_out(&self) -> bool {
        self.may_jump_out
    }

    /// Whether the result depends on the order in which waves execute this program's atomics and
    /// coherent loads.
    pub fn has_ordered_atomics(&self) -> bool {
        self.has_ordered_atomics
    }

    /// The first instruction that falls through past the end of a file's code, as the last one
    /// before a driver's epilog does.
    pub fn open_end(&self) -> Option<&Located> {
        self.open_end.map(|index| &self.instructions[index])
    }

    /// Every instruction whose result may differ from the hardware's.
    pub fn caveats(&self) -> &[Caveat] {
        &self.steps.caveats
    }

    /// Whether unobserved runs use compiled code by now.
    pub fn is_compiled(&self) -> bool {
        self.tiers[Purpose::Speed as usize].is_compiled()
    }

    /// The compiled code, once the program is hot. `mode` is the asking wave's MODE register.
    #[inline]
    pub(crate) fn compiled(&self, purpose: Purpose, mode: u32) -> Option<&Compiled> {
        let (size, simd) = (self.target.wave_size, self.settings.simd);
        let conditions = Conditions { size, mode, simd, purpose };
        self.tiers[purpose as usize].compiled(&self.steps.micro_ops, &self.settings, conditions)
    }

    /// Counts executed instructions towards compiling the program.
    #[inline]
    pub(crate) fn warm(&self, purpose: Purpose, instructions: u64) {
        self.tiers[purpose as usize].warm(instructions);
    }
}
