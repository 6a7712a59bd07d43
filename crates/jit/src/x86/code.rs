//! The buffer that machine code is emitted into, with its constants, entries and exits.

use std::mem::offset_of;

use dynasmrt::mmap::MutableBuffer;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, ExecutableBuffer, VecAssembler};
use rustc_hash::FxHashMap;

/// The values that compiled code keeps in `r8`, `r9` and `r11`. It loads them on entry, and stores
/// the first two on exit.
#[repr(C)]
pub(super) struct Context {
    /// The instruction budget, as `Compiled::run` describes it.
    pub allowance: i64,
    /// Where the next mark of the `Path` is written.
    pub next_mark: *mut u32,
    /// The last address at which a whole mark fits.
    pub last_mark: *mut u32,
}

const ALLOWANCE: i32 = offset_of!(Context, allowance) as i32;
const NEXT_MARK: i32 = offset_of!(Context, next_mark) as i32;
const LAST_MARK: i32 = offset_of!(Context, last_mark) as i32;

/// The eight lanes of one AVX2 register: a quarter of a row, which is 32 lanes of one VGPR.
pub(super) type Slice = [u32; 8];

/// Byte offsets in the register file.
pub(super) mod place {
    use std::mem::offset_of;

    use quadwave_simd::RegisterFile;

    pub(in crate::x86) fn scalar(slot: u8) -> i32 {
        offset_of!(RegisterFile, scalars) as i32 + 4 * i32::from(slot)
    }

    pub(in crate::x86) fn slice(row: u16, slice: u8) -> i32 {
        assert!(row < RegisterFile::ROWS && slice < 4, "it must lie in the register file");
        offset_of!(RegisterFile, vectors) as i32 + 128 * i32::from(row) + 32 * i32::from(slice)
    }

    /// The offset of a VGPR's lane 0. Its 64 lanes are contiguous.
    pub(in crate::x86) fn vgpr(number: u8) -> i32 {
        slice(RegisterFile::row_of(number.into(), 0), 0)
    }
}

/// For each 8-bit lane mask, a vector with all ones in the lanes whose bits are set.
#[repr(align(64))]
struct LaneMasks([Slice; 256]);

static LANE_MASKS: LaneMasks = {
    let mut masks = [[0; 8]; 256];
    let mut bit = 0;
    while bit < 256 * 8 {
        masks[bit / 8][bit % 8] = (((bit / 8) >> (bit % 8)) & 1) as u32 * u32::MAX;
        bit += 1;
    }
    LaneMasks(masks)
};

pub(super) fn lane_mask(lanes: u8) -> Slice {
    LANE_MASKS.0[usize::from(lanes)]
}

pub(super) struct Code {
    pub assembler: VecAssembler<X64Relocation>,
    constants: FxHashMap<Slice, DynamicLabel>,
    /// For each step that may be handed to the interpreter, the label that does so.
    exits: FxHashMap<usize, DynamicLabel>,
    /// The current step needed more registers than there are.
    pub is_out_of_registers: bool,
}

impl Code {
    pub(super) fn new() -> Self {
        let (constants, exits) = Default::default();
        let mut code =
            Self { assembler: VecAssembler::new(0), constants, exits, is_out_of_registers: false };
        asm!(code
            ; ->leave:
            ; pop rsi
            ; mov [rsi + ALLOWANCE], r8
            ; mov [rsi + NEXT_MARK], r9
            ; vzeroupper
            ; ret
        );
        code
    }

    /// Adds a function that enters the code at a label, and returns its offset, which is not zero.
    pub(super) fn entry(&mut self, block: DynamicLabel) -> u32 {
        let offset = self.assembler.offset().0 as u32;
        asm!(self
            ; push rsi
            ; mov r8, [rsi + ALLOWANCE]
            ; mov r9, [rsi + NEXT_MARK]
            ; mov r11, [rsi + LAST_MARK]
            ; mov r10, QWORD LANE_MASKS.0.as_ptr().expose_provenance() as i64
            ; jmp =>block
        );
        offset
    }

    pub(super) fn label(&mut self) -> DynamicLabel {
        self.assembler.new_dynamic_label()
    }

    pub(super) fn constant(&mut self, words: Slice) -> DynamicLabel {
        *self.constants.entry(words).or_insert_with(|| self.assembler.new_dynamic_label())
    }

    /// Where to jump to hand a step to the interpreter.
    pub(super) fn exit(&mut self, step: usize) -> DynamicLabel {
        *self.exits.entry(step).or_insert_with(|| self.assembler.new_dynamic_label())
    }

    /// Emits a return to the interpreter, which continues at `step`.
    pub(super) fn leave(&mut self, step: usize) {
        asm!(self; mov eax, step as i32; jmp ->leave);
    }

    /// Appends the exits and constants, and makes the code executable.
    pub(super) fn finish(mut self) -> Option<ExecutableBuffer> {
        for (step, label) in std::mem::take(&mut self.exits) {
            asm!(self; =>label);
            self.leave(step);
        }
        asm!(self; .align 32);
        for (words, label) in std::mem::take(&mut self.constants) {
            asm!(self; =>label);
            words.into_iter().for_each(|word| self.assembler.push_u32(word));
        }
        let bytes = self.assembler.finalize().ok()?;
        let mut buffer = MutableBuffer::new(bytes.len()).ok()?;
        buffer.set_len(bytes.len());
        buffer.copy_from_slice(&bytes);
        buffer.make_exec().ok()
    }
}
