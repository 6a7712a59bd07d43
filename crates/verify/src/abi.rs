//! Where LLVM puts arguments and results, after `AMDGPUCallingConv.td` and `SIISelLowering.cpp`.

use std::collections::VecDeque;
use std::ops::Range;

use quadwave_ir::{FloatFormat, Function, Type};
use quadwave_isa::Generation;
use quadwave_loader::{Abi, KernelSgprs, Shader};

use crate::bindings;
use crate::convention::{Convention, STACK_ALIGNMENT, feature};

/// The SGPRs of the C convention's implicit inputs, each with the attributes that together free it.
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

/// Where one word of an argument lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Sgpr(u8),
    Vgpr(u8),
    /// At this byte of each lane's scratch.
    Stack(u32),
    /// A pixel shader's input that is not enabled.
    Absent,
}

/// One scalar of a result.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ResultSlot {
    /// Where its first word lies, and its first bit there.
    pub slot: Slot,
    pub shift: u32,
    pub bits: u32,
}

/// How one function receives its arguments and returns its result.
#[derive(Clone)]
pub(crate) struct Layout<'a> {
    pub function: &'a Function,
    pub convention: Convention,
    /// For each parameter, its words. A kernel has none.
    pub arguments: Vec<Vec<Slot>>,
    pub results: Vec<ResultSlot>,
    /// For a result that does not fit the registers: where its address is passed, and its bytes.
    pub result_memory: Option<(Slot, Range<u32>)>,
    /// In bytes of one lane's scratch. The arguments on the stack begin here.
    pub stack_pointer: u32,
    /// Scratch is reached without a descriptor, so the stack pointer counts the bytes of one lane.
    pub has_flat_scratch: bool,
    /// In place of those that the listing suggests.
    pub kernel_sgprs: Option<Vec<KernelSgprs>>,
}

/// What a listing leaves open about the layout.
#[derive(Clone, Copy)]
struct Variant {
    /// For each of a pixel shader's first 16 inputs, whether it has VGPRs.
    pixel_inputs: u16,
    /// GlobalISel counts an aggregate as one input, and SelectionDAG each of its members.
    counts_members: bool,
    /// LLVM reserves v0 and v1 in a pixel shader that uses no barycentrics.
    first_vgpr: u8,
    first_sgpr: u8,
    /// The most words of a result in registers.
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
    /// Each layout that agrees with what the listing states, the likeliest first. There is none if
    /// a shader has more arguments than registers.
    pub(crate) fn candidates(
        function: &'a Function,
        convention: Convention,
        shader: &Shader,
        uses_flat_scratch: bool,
    ) -> Vec<Self> {
        let (abi, is_old) = (&shader.abi, shader.target.generation < Generation::Gfx11);
        let has_flat_scratch = !is_old
            || uses_flat_scratch
            || ["enable-flat-scratch", "architected-flat-scratch"]
                .iter()
                .any(|it| feature(function, it) == Some(true));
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
            // The VGPRs that the function may use depend on its occupancy.
            Convention::GraphicsFunction => vec![plain, Variant { result_words: 32, ..plain }],
            _ => vec![plain],
        };
        if is_old
            && has_flat_scratch
            && matches!(convention, Convention::Pixel | Convention::Compute)
        {
            // Outside PAL, two SGPRs for the start of flat scratch come before the arguments.
            let shifted = |it: &Variant| Variant { first_sgpr: it.first_sgpr + 2, ..*it };
            variants = variants.iter().map(shifted).chain(variants.iter().copied()).collect();
        }
        let mut layouts: Vec<Self> = Vec::new();
        for layout in variants
            .into_iter()
            .filter_map(|it| Self::new(function, convention, it, has_flat_scratch))
        {
            if !layouts
                .iter()
                .any(|it| it.arguments == layout.arguments && it.results == layout.results)
            {
                layouts.push(layout);
            }
        }
        // With no runtime named, a listing does not list a kernel's user SGPRs.
        let own = kernel_sgprs(function);
        let pointer_at = |sgprs: &[KernelSgprs]| {
            sgprs.iter().position(|it| *it == KernelSgprs::ArgumentsPointer)
        };
        if abi.kernel.as_ref().is_some_and(|it| {
            it.arguments_offset != 0 && pointer_at(&it.user_sgprs) != pointer_at(&own)
        }) {
            layouts.extend(
                layouts.first().cloned().map(|first| Self { kernel_sgprs: Some(own), ..first }),
            );
        }
        layouts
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
            bindings::stack_objects(function).last().map_or(STACK_ALIGNMENT, |it| it.end);
        let result_end =
            result_start + if is_in_memory { function.result.size() as u32 } else { 0 };
        let stack_pointer = result_end.next_multiple_of(STACK_ALIGNMENT);
        let is_implicit = |sgpr: &u8| {
            let is_kept =
                |waivers: &[&str]| !waivers.iter().all(|it| function.attributes.contains_key(*it));
            *sgpr < 4 && !has_flat_scratch
                || IMPLICIT_SGPRS.iter().any(|it| it.0.contains(sgpr) && is_kept(it.1))
        };
        let (sgprs, vgprs) = match convention {
            // v31 holds the work-item's ID.
            Convention::Function => ((0..30).filter(|it| !is_implicit(it)).collect(), 0..31),
            Convention::GraphicsFunction => ((4..30).collect(), 0..32),
            _ => ((variant.first_sgpr..44).collect(), variant.first_vgpr..136),
        };
        let mut free = Allocator { convention, sgprs, vgprs, stack: stack_pointer };
        let result_memory = is_in_memory.then(|| free.word(&Type::Pointer(5), false)).flatten();
        let (mut arguments, mut pixel_input) = (Vec::new(), 0);
        for parameter in function.parameters.iter().filter(|_| convention != Convention::Kernel) {
            let (passed, is_inreg, mut slots) =
                (parameter.passed_type(), parameter.has("inreg"), Vec::new());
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

/// Metadata cannot tell the reserved v0 and v1 from a first input. With no metadata, an input
/// that only dead code uses may or may not have its VGPRs.
fn pixel_variants(function: &Function, abi: &Abi, plain: Variant) -> Vec<Variant> {
    let mask_of = |is_used: Vec<bool>| {
        let inputs = function.parameters.iter().zip(is_used).filter(|it| !it.0.has("inreg"));
        let inputs = inputs.flat_map(|(parameter, is_used)| {
            vec![
                is_used;
                if plain.counts_members { parameter.value_type.leaves().len() } else { 1 }
            ]
        });
        inputs.take(16).enumerate().fold(0, |mask, (bit, is_used)| mask | u16::from(is_used) << bit)
    };
    let initial =
        function.attributes.get("InitialPSInputAddr").and_then(|it| it.parse::<u32>().ok());
    let [used, mentioned] = [function.used_values(), function.mentioned_parameters()]
        .map(|it| mask_of(it) | initial.unwrap_or(0) as u16);
    let with_inputs = |inputs: u16| {
        let own = Variant { pixel_inputs: inputs, ..plain };
        let reserved = Variant { pixel_inputs: inputs & !1, first_vgpr: 2, ..plain };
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

/// The user SGPRs that `llc` gives a kernel for no particular runtime.
fn kernel_sgprs(function: &Function) -> Vec<KernelSgprs> {
    let all = [
        (KernelSgprs::DispatchPointer, "amdgpu-no-dispatch-ptr"),
        (KernelSgprs::QueuePointer, "amdgpu-no-queue-ptr"),
        (KernelSgprs::ArgumentsPointer, ""),
    ];
    all.into_iter().filter(|it| !function.attributes.contains_key(it.1)).map(|it| it.0).collect()
}

/// A shader returns in VGPRs only the floats that are not first split into integers.
fn results_in_registers(result: &Type, convention: Convention) -> Option<Vec<ResultSlot>> {
    let (mut next_sgpr, mut next_vgpr, mut all) = (0, 0, Vec::new());
    for (leaf, _) in result.leaves() {
        let is_float = match leaf.real() {
            None | Some(FloatFormat::Double) => false,
            Some(real) => real != FloatFormat::Bfloat || !matches!(leaf, Type::Vector(..)),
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

/// The first register and bit of each element. Only 16-bit elements share a register.
pub(crate) fn places(leaf: &Type) -> impl Iterator<Item = (usize, u32)> + use<> {
    let bits = leaf.bits() as usize;
    (0..leaf.count()).map(move |at| {
        if bits == 16 { (at / 2, 16 * (at as u32 % 2)) } else { (at * bits.div_ceil(32), 0) }
    })
}

/// How many registers a value takes.
pub(crate) fn words(value_type: &Type) -> usize {
    let of_leaf = |leaf: &Type| {
        places(leaf).last().map_or(0, |last| last.0 + leaf.bits().div_ceil(32) as usize)
    };
    value_type.leaves().iter().map(|leaf| of_leaf(leaf.0)).sum()
}
