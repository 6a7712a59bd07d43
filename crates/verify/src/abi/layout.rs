//! Where LLVM passes arguments and results, following `AMDGPUCallingConv.td` and
//! `SIISelLowering.cpp`.

use std::collections::VecDeque;
use std::ops::Range;

use quadwave_ir::{FloatFormat, Function, Type};
use quadwave_isa::Chip;
use quadwave_loader::{Abi, KernelSgprs};

use super::convention::{Convention, STACK_ALIGNMENT, feature};
use crate::input::bindings;

/// The SGPRs of the C convention's implicit inputs. Each is free for arguments if the function has
/// all the listed attributes.
pub(crate) const IMPLICIT_SGPRS: [(Range<u8>, &[&str]); 8] = [
    (4..6, &["amdgpu-no-dispatch-ptr"]),
    (6..8, &["amdgpu-no-queue-ptr"]),
    (8..10, &["amdgpu-no-implicitarg-ptr"]),
    (10..12, &["amdgpu-no-dispatch-id"]),
    (12..13, &["amdgpu-no-workgroup-id-x", "amdgpu-no-cluster-id-x"]),
    (13..14, &["amdgpu-no-workgroup-id-y", "amdgpu-no-cluster-id-y"]),
    (14..15, &["amdgpu-no-workgroup-id-z", "amdgpu-no-cluster-id-z"]),
    (15..16, &["amdgpu-no-lds-kernel-id"]),
];

/// Where one 32-bit word of an argument or result is passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Sgpr(u8),
    Vgpr(u8),
    /// At this byte offset in each lane's scratch.
    Stack(u32),
    /// A pixel shader's input that is not enabled.
    Absent,
}

/// Where one scalar of a result is returned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ResultSlot {
    /// The location of the scalar's first word.
    pub slot: Slot,
    /// The scalar's lowest bit in that word.
    pub shift: u32,
    pub bits: u32,
}

/// How one function receives its arguments and returns its result.
#[derive(Clone)]
pub(crate) struct Layout<'a> {
    pub function: &'a Function,
    pub convention: Convention,
    /// The slots of each parameter's words. Empty for a kernel, whose arguments are in memory.
    pub arguments: Vec<Vec<Slot>>,
    pub results: Vec<ResultSlot>,
    /// For a result that is returned in memory: the slot of the hidden pointer, and the byte range
    /// that it points to.
    pub result_memory: Option<(Slot, Range<u32>)>,
    /// The stack pointer, in bytes of one lane's scratch. Stack arguments begin here.
    pub stack_pointer: u32,
    /// Scratch is accessed without a descriptor. The stack pointer register then counts the bytes
    /// of one lane, and otherwise those of the whole wave.
    pub has_flat_scratch: bool,
    /// A kernel's user SGPRs, if they differ from those that the loader inferred from the listing.
    pub kernel_sgprs: Option<Vec<KernelSgprs>>,
}

/// One choice for each part of the layout that a listing does not determine.
#[derive(Clone, Copy)]
struct Variant {
    /// A bit for each of a pixel shader's first 16 inputs that has VGPRs, as in SPI_PS_INPUT_ADDR.
    pixel_inputs: u16,
    /// Each member of an aggregate is its own input, as under SelectionDAG. GlobalISel counts the
    /// aggregate as one.
    counts_members: bool,
    /// The first VGPR for arguments. LLVM reserves v0 and v1 in a pixel shader that uses no
    /// barycentrics.
    first_vgpr: u8,
    first_sgpr: u8,
    /// The most words that are returned in registers.
    result_words: usize,
}

/// The registers and stack slots that are still free.
struct Allocator {
    convention: Convention,
    sgprs: VecDeque<u8>,
    vgprs: Range<u8>,
    stack: u32,
}

impl Allocator {
    fn word(&mut self, leaf: &Type, is_inreg: bool) -> Option<Slot> {
        let register = match self.convention {
            Convention::GraphicsFunction if *leaf == Type::Int(1) => None,
            Convention::Function if is_inreg && self.sgprs.is_empty() => {
                self.vgprs.next().map(Slot::Vgpr)
            }
            _ if is_inreg => self.sgprs.pop_front().map(Slot::Sgpr),
            _ => self.vgprs.next().map(Slot::Vgpr),
        };
        register
            .or_else(|| self.convention.is_called().then(|| Slot::Stack(self.stack_bytes(4, 4))))
    }

    fn stack_bytes(&mut self, size: u32, alignment: u32) -> u32 {
        let start = self.stack.next_multiple_of(alignment.clamp(4, STACK_ALIGNMENT));
        self.stack = start + size.next_multiple_of(4);
        start
    }
}

impl<'a> Layout<'a> {
    /// Every layout that is consistent with the listing's `abi`, the likeliest first. It is an
    /// error if there is none, as when an entry point has more arguments than registers.
    pub(crate) fn candidates(
        function: &'a Function,
        convention: Convention,
        abi: &Abi,
        chip: &Chip,
        uses_flat_scratch: bool,
    ) -> Result<Vec<Self>, &'static str> {
        let has_flat_scratch = chip.has_architected_flat_scratch
            || uses_flat_scratch
            || ["enable-flat-scratch", "architected-flat-scratch"]
                .iter()
                .any(|name| feature(function, name) == Some(true));
        let result_words = if convention == Convention::Function { 32 } else { 136 };
        let plain = Variant {
            pixel_inputs: u16::MAX,
            counts_members: true,
            first_vgpr: 0,
            first_sgpr: abi.first_user_sgpr,
            result_words,
        };
        let mut variants = match convention {
            Convention::Pixel => [true, false]
                .into_iter()
                .flat_map(|counts_members| {
                    pixel_variants(function, abi, Variant { counts_members, ..plain })
                })
                .collect(),
            // How many VGPRs can hold the result depends on the function's occupancy.
            Convention::GraphicsFunction => vec![plain, Variant { result_words: 32, ..plain }],
            _ => vec![plain],
        };
        if !chip.has_architected_flat_scratch
            && has_flat_scratch
            && matches!(convention, Convention::Pixel | Convention::Compute)
        {
            // Except under PAL, the two SGPRs of FLAT_SCRATCH_INIT precede the arguments.
            let shifted =
                |variant: &Variant| Variant { first_sgpr: variant.first_sgpr + 2, ..*variant };
            variants = variants.iter().map(shifted).chain(variants.iter().copied()).collect();
        }
        let mut layouts: Vec<Self> = Vec::new();
        for layout in variants
            .into_iter()
            .filter_map(|variant| Self::new(function, convention, variant, has_flat_scratch))
        {
            if !layouts
                .iter()
                .any(|known| known.arguments == layout.arguments && known.results == layout.results)
            {
                layouts.push(layout);
            }
        }
        // If the triple names no runtime, the listing does not state a kernel's user SGPRs.
        let own = kernel_sgprs(function);
        let pointer_at = |sgprs: &[KernelSgprs]| {
            sgprs.iter().position(|sgpr| *sgpr == KernelSgprs::ArgumentsPointer)
        };
        if abi.kernel.as_ref().is_some_and(|kernel| {
            kernel.arguments_offset != 0 && pointer_at(&kernel.user_sgprs) != pointer_at(&own)
        }) {
            layouts.extend(
                layouts.first().cloned().map(|first| Self { kernel_sgprs: Some(own), ..first }),
            );
        }
        if layouts.is_empty() {
            return Err("the arguments or results do not fit a shader's registers");
        }
        Ok(layouts)
    }

    fn new(
        function: &'a Function,
        convention: Convention,
        variant: Variant,
        has_flat_scratch: bool,
    ) -> Option<Self> {
        // `amdgpu_gfx` has no registers for an `inreg` result.
        let is_inreg =
            convention == Convention::GraphicsFunction && function.result_attributes.has("inreg");
        let is_in_memory = convention.is_called()
            && words(&function.result) > if is_inreg { 0 } else { variant.result_words };
        let result_start =
            bindings::stack_objects(function).last().map_or(STACK_ALIGNMENT, |object| object.end);
        let result_end =
            result_start + if is_in_memory { function.result.size() as u32 } else { 0 };
        let stack_pointer = result_end.next_multiple_of(STACK_ALIGNMENT);
        let is_implicit = |sgpr: &u8| {
            let is_kept = |waivers: &[&str]| {
                !waivers.iter().all(|waiver| function.attributes.contains_key(*waiver))
            };
            *sgpr < 4 && !has_flat_scratch
                || IMPLICIT_SGPRS
                    .iter()
                    .any(|(sgprs, waivers)| sgprs.contains(sgpr) && is_kept(waivers))
        };
        let (sgprs, vgprs) = match convention {
            // v31 holds the work-item's ID.
            Convention::Function => ((0..30).filter(|sgpr| !is_implicit(sgpr)).collect(), 0..31),
            Convention::GraphicsFunction => ((4..30).collect(), 0..32),
            _ if function.is_chained() => ((0..105).collect(), 8..255),
            _ => ((variant.first_sgpr..44).collect(), variant.first_vgpr..136),
        };
        let mut free = Allocator { convention, sgprs, vgprs, stack: stack_pointer };
        let result_memory = is_in_memory.then(|| free.word(&Type::Pointer(5), false)).flatten();
        let (mut arguments, mut pixel_input) = (Vec::new(), 0);
        for parameter in function.parameters.iter().filter(|_| convention != Convention::Kernel) {
            let (passed, is_inreg, mut slots) =
                (parameter.passed_type(), parameter.has("inreg"), Vec::new());
            // EXEC gives a whole-wave function its first argument.
            if function.is_whole_wave() && arguments.is_empty() {
                arguments.push(slots);
                continue;
            }
            if parameter.has("byval") {
                let (size, alignment) = (
                    passed.size() as u32,
                    parameter.attributes.alignment.unwrap_or(passed.alignment()),
                );
                let start = free.stack_bytes(size, alignment as u32);
                arguments.push((start..start + size).step_by(4).map(Slot::Stack).collect());
                continue;
            }
            for (leaf, _) in passed.leaves() {
                let is_absent =
                    !is_inreg && pixel_input < 16 && variant.pixel_inputs >> pixel_input & 1 == 0;
                pixel_input += usize::from(!is_inreg && variant.counts_members);
                for _ in 0..words(leaf) {
                    slots.push(if is_absent { Slot::Absent } else { free.word(leaf, is_inreg)? });
                }
            }
            pixel_input += usize::from(!is_inreg && !variant.counts_members);
            arguments.push(slots);
        }
        Some(Self {
            function,
            convention,
            arguments,
            results: if is_in_memory {
                results_in_memory(&function.result, result_start)
            } else {
                results_in_registers(&function.result, convention)?
            },
            result_memory: result_memory.map(|slot| (slot, result_start..result_end)),
            stack_pointer,
            has_flat_scratch,
            kernel_sgprs: None,
        })
    }
}

/// The possible layouts of a pixel shader's inputs. Metadata does not distinguish the reserved v0
/// and v1 from a real first input. Without metadata, an input that only dead code uses may or may
/// not have VGPRs.
fn pixel_variants(function: &Function, abi: &Abi, plain: Variant) -> Vec<Variant> {
    let mask_of = |is_used: Vec<bool>| {
        let inputs = function
            .parameters
            .iter()
            .zip(is_used)
            .filter(|(parameter, _)| !parameter.has("inreg"));
        let inputs = inputs.flat_map(|(parameter, is_used)| {
            vec![
                is_used;
                if plain.counts_members { parameter.value_type.leaves().len() } else { 1 }
            ]
        });
        inputs.take(16).enumerate().fold(0, |mask, (bit, is_used)| mask | u16::from(is_used) << bit)
    };
    let initial =
        function.attributes.get("InitialPSInputAddr").and_then(|text| text.parse::<u32>().ok());
    let [used, mentioned] = [function.used_values(), function.mentioned_parameters()]
        .map(|is_used| mask_of(is_used) | initial.unwrap_or(0) as u16);
    let with_inputs = |inputs: u16| {
        let own = Variant { pixel_inputs: inputs, ..plain };
        let reserved = Variant { pixel_inputs: inputs & !1, first_vgpr: 2, ..plain };
        // As in `SITargetLowering::LowerFormalArguments`: LLVM enables input 0 itself if no
        // barycentrics are enabled, or if POS_W_FLOAT is enabled without perspective ones.
        match inputs & 0x7e == 0 || inputs & 0x80e == 0x800 {
            false => vec![own],
            true if used & 1 != 0 => vec![own, reserved],
            true if mentioned & 1 != 0 || abi.pixel_inputs.is_none() => vec![reserved, own],
            true => vec![reserved],
        }
    };
    match abi.pixel_inputs {
        Some(stated) => with_inputs(stated.address),
        None => [used, mentioned].into_iter().flat_map(with_inputs).collect(),
    }
}

/// The user SGPRs that `llc` gives a kernel whose triple names no runtime.
fn kernel_sgprs(function: &Function) -> Vec<KernelSgprs> {
    let all = [
        (KernelSgprs::DispatchPointer, "amdgpu-no-dispatch-ptr"),
        (KernelSgprs::QueuePointer, "amdgpu-no-queue-ptr"),
        (KernelSgprs::ArgumentsPointer, ""),
    ];
    all.into_iter()
        .filter(|(_, waiver)| !function.attributes.contains_key(*waiver))
        .map(|(sgprs, _)| sgprs)
        .collect()
}

/// Assigns a result to registers, if it fits. An entry point returns floats in VGPRs and integers
/// in SGPRs; doubles and bfloat vectors are first split into integers.
fn results_in_registers(result: &Type, convention: Convention) -> Option<Vec<ResultSlot>> {
    let (mut next_sgpr, mut next_vgpr, mut all) = (0, 0, Vec::new());
    for (leaf, _) in result.leaves() {
        let is_float = match leaf.float_format() {
            None | Some(FloatFormat::Double) => false,
            Some(format) => format != FloatFormat::Bfloat || !matches!(leaf, Type::Vector(..)),
        };
        let (next, slot, count): (_, fn(u8) -> Slot, _) = match is_float || convention.is_called() {
            true => (&mut next_vgpr, Slot::Vgpr, 136),
            false => (&mut next_sgpr, Slot::Sgpr, 44),
        };
        let first = std::mem::replace(next, *next + words(leaf));
        if *next > count {
            return None;
        }
        all.extend(places(leaf).map(|(word, shift)| ResultSlot {
            slot: slot((first + word) as u8),
            shift,
            bits: leaf.bits(),
        }));
    }
    Some(all)
}

fn results_in_memory(result: &Type, start: u32) -> Vec<ResultSlot> {
    let of_leaf = |(leaf, offset): (&Type, u64)| {
        let (first, bits) = (8 * (start + offset as u32), leaf.bits());
        (0..leaf.count() as u32).map(move |index| {
            let bit = first + index * bits;
            ResultSlot { slot: Slot::Stack(bit / 32 * 4), shift: bit % 32, bits }
        })
    };
    result.leaves().into_iter().flat_map(of_leaf).collect()
}

/// For each element of `leaf`, its first register relative to the leaf's, and its lowest bit there.
/// Only 16-bit elements share a register.
pub(crate) fn places(leaf: &Type) -> impl Iterator<Item = (usize, u32)> + use<> {
    let bits = leaf.bits() as usize;
    (0..leaf.count()).map(move |at| {
        if bits == 16 { (at / 2, 16 * (at as u32 % 2)) } else { (at * bits.div_ceil(32), 0) }
    })
}

/// How many registers a value takes.
pub(crate) fn words(value_type: &Type) -> usize {
    let of_leaf = |leaf: &Type| {
        places(leaf).last().map_or(0, |(word, _)| word + leaf.bits().div_ceil(32) as usize)
    };
    value_type.leaves().iter().map(|(leaf, _)| of_leaf(leaf)).sum()
}
