//! Where LLVM's calling conventions put arguments and results.

use quadwave_ir::{Datum, Function, Scalar, Type};
use quadwave_loader::{Abi, ArgumentKind, Stage};

use super::case::{Argument, Case};
use crate::prepare::data::words_of;
use crate::scenario::model::{Data, DataMap, Dispatch, Launch, Wave};

/// Past this many words of arguments or results, some are passed on the stack.
const REGISTERS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Convention {
    Pixel,
    Compute,
    Kernel,
    Function,
    /// `amdgpu_gfx`.
    GraphicsFunction,
}

/// A register that holds part of a result.
pub(super) struct Returned {
    pub is_scalar: bool,
    pub register: u8,
    /// The scalar's number in the result, and the bits of it that lie here.
    pub scalar: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Convention {
    pub(super) fn of(function: &Function) -> Result<Self, String> {
        let convention = match &function.convention[..] {
            "amdgpu_ps" => Self::Pixel,
            "amdgpu_cs" => Self::Compute,
            "amdgpu_kernel" | "spir_kernel" | "ptx_kernel" => Self::Kernel,
            "" | "ccc" | "fastcc" | "coldcc" => Self::Function,
            "amdgpu_gfx" => Self::GraphicsFunction,
            other => {
                return Err(format!(
                    "`{other}` is not supported: geometry stages and chain calls are out of scope"
                ));
            }
        };
        let types = || function.parameters.iter().map(|it| &it.value_type);
        if types().chain([&function.result]).any(|it| it.count() > 256) {
            return Err("a parameter or result of more than 256 elements is not supported".into());
        }
        let in_memory = function
            .parameters
            .iter()
            .any(|it| ["byval", "byref", "sret"].iter().any(|name| it.has(name)));
        let most = if convention.is_called() { REGISTERS } else { 100 };
        let is_long = types().map(words).sum::<usize>().max(words(&function.result)) > most;
        if in_memory || is_long && convention != Self::Kernel {
            return Err("arguments and results in memory are not supported".into());
        }
        Ok(convention)
    }

    fn is_called(self) -> bool {
        matches!(self, Self::Function | Self::GraphicsFunction)
    }

    pub(super) fn stage(self) -> Stage {
        match self {
            Self::Pixel => Stage::Pixel,
            Self::Compute => Stage::Compute,
            Self::Kernel => Stage::Kernel,
            Self::Function | Self::GraphicsFunction => Stage::Function,
        }
    }

    /// Shaders return integers and doubles in SGPRs.
    pub(super) fn results(self, result: &Type) -> Vec<Returned> {
        let (mut next, mut scalar, mut all) = ([0; 2], 0, Vec::new());
        for (leaf, _) in result.leaves() {
            let (is_scalar, bits) =
                (!self.is_called() && leaf.real().is_none_or(|it| it.bits() == 64), leaf.bits());
            let next = &mut next[usize::from(is_scalar)];
            for (word, shift) in places(leaf) {
                all.push(Returned {
                    is_scalar,
                    register: (*next + word) as u8,
                    scalar,
                    shift,
                    bits,
                });
                scalar += 1;
            }
            *next += words(leaf);
        }
        all
    }
}

/// The first register and bit of each element. Only 16-bit elements share a register.
fn places(leaf: &Type) -> impl Iterator<Item = (usize, u32)> + use<> {
    let bits = leaf.bits() as usize;
    (0..leaf.count()).map(move |at| {
        if bits == 16 { (at / 2, 16 * (at as u32 % 2)) } else { (at * bits.div_ceil(32), 0) }
    })
}

fn words(value_type: &Type) -> usize {
    let of_leaf = |leaf: &Type| {
        places(leaf).last().map_or(0, |last| last.0 + leaf.bits().div_ceil(32) as usize)
    };
    value_type.leaves().iter().map(|leaf| of_leaf(leaf.0)).sum()
}

fn in_registers(leaf: &Type, count: usize, scalars: &[Scalar], extends_sign: bool) -> Vec<u32> {
    let (mut registers, unused) = (vec![0; count], 128 - leaf.bits());
    for ((word, shift), scalar) in places(leaf).zip(scalars) {
        let bits = if extends_sign {
            ((scalar.bits << unused) as i128 >> unused) as u128
        } else {
            scalar.bits
        };
        for part in 0..leaf.bits().div_ceil(32) as usize {
            registers[word + part] |= ((bits >> (32 * part)) as u32) << shift;
        }
    }
    registers
}

/// How one function receives its arguments.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub function: &'a Function,
    pub convention: Convention,
    /// For each of a pixel shader's first 16 inputs, whether it has VGPRs.
    pub allotted: u16,
    /// LLVM reserves v0 and v1 in a pixel shader that uses no barycentrics.
    pub has_dummy: bool,
}

impl<'a> Layout<'a> {
    /// The likeliest first. Metadata cannot tell a reserved pair from a first input that is dead.
    pub(super) fn candidates(
        function: &'a Function,
        convention: Convention,
        abi: &Abi,
    ) -> Vec<Self> {
        let plain = Self { function, convention, allotted: u16::MAX, has_dummy: false };
        if convention != Convention::Pixel {
            return vec![plain];
        }
        let inputs =
            function.parameters.iter().zip(function.used_values()).filter(|it| !it.0.has("inreg"));
        let inputs = inputs
            .flat_map(|(parameter, is_used)| vec![is_used; parameter.value_type.leaves().len()]);
        let used = inputs
            .take(16)
            .enumerate()
            .fold(0, |mask, (bit, is_used)| mask | u16::from(is_used) << bit);
        let initial = function
            .attributes
            .get("InitialPSInputAddr")
            .and_then(|it| it.parse().ok())
            .unwrap_or(0);
        let allotted = abi.pixel_inputs.map_or(used | initial, |it| it.address);
        let [own, dummy] = [
            Self { allotted, ..plain },
            Self { allotted: allotted & !1, has_dummy: true, ..plain },
        ];
        match allotted & 0x7e == 0 || allotted & 0x80e == 0x800 {
            false => vec![own],
            true if (used | initial) & 1 != 0 => vec![own, dummy],
            true => vec![dummy, own],
        }
    }

    /// The SGPRs and the launch. `values` has each argument's scalars in each lane.
    pub(super) fn place(
        self,
        abi: &Abi,
        case: &Case,
        values: &[Vec<Datum>],
        lanes: usize,
    ) -> (DataMap, Launch) {
        if self.convention == Convention::Kernel {
            let (group_size, args) =
                ([case.coverage.count_ones(), 1, 1], self.kernel_arguments(abi, case, values));
            return (
                DataMap::new(),
                Launch::Dispatch(Dispatch {
                    groups: [1; 3],
                    group_size,
                    args,
                    ..Dispatch::default()
                }),
            );
        }
        let (mut sgprs, mut vgprs) = (DataMap::new(), DataMap::new());
        let mut sgpr = match self.convention {
            Convention::GraphicsFunction => 4,
            _ => u32::from(abi.first_user_sgpr),
        };
        let (mut vgpr, mut input) = (2 * u32::from(self.has_dummy), 0);
        for ((parameter, argument), value) in
            self.function.parameters.iter().zip(&case.arguments).zip(values)
        {
            let mut first = 0;
            for (leaf, _) in parameter.value_type.leaves() {
                let count = words(leaf);
                let in_lane = |lane: &Datum| {
                    in_registers(leaf, count, &lane[first..], parameter.has("signext"))
                };
                let holders = if parameter.has("inreg") { 1 } else { lanes };
                let rows = Vec::from_iter(value.iter().take(holders).map(in_lane));
                first += leaf.count();
                if parameter.has("inreg") {
                    sgprs.insert(
                        sgpr,
                        named(argument, count).unwrap_or(Data::Words(rows[0].clone())),
                    );
                    sgpr += count as u32;
                    continue;
                }
                if input >= 16 || self.allotted >> input & 1 != 0 {
                    let column =
                        |word: usize| Data::Words(rows.iter().map(|row| row[word]).collect());
                    vgprs.extend((vgpr..).zip((0..count).map(column)));
                    vgpr += count as u32;
                }
                input += 1;
            }
        }
        if self.convention == Convention::Function {
            vgprs.insert(31, Data::Ramp { step: 1, count: lanes as u32 });
        }
        let attributes = case.attributes.clone();
        (
            sgprs,
            Launch::Wave(Wave { exec: Some(case.coverage), vgprs, attributes, ..Wave::default() }),
        )
    }

    /// One for each argument if the metadata lists them, and otherwise the whole segment.
    fn kernel_arguments(self, abi: &Abi, case: &Case, values: &[Vec<Datum>]) -> Vec<Data> {
        let declared = abi.kernel.as_ref().and_then(|kernel| kernel.arguments.as_ref());
        let (mut segment, mut separate) = (Vec::new(), Vec::new());
        for ((parameter, argument), value) in
            self.function.parameters.iter().zip(&case.arguments).zip(values)
        {
            let (value_type, mut first) = (&parameter.value_type, 0);
            let mut bytes = vec![0; value_type.size() as usize];
            for (leaf, offset) in value_type.leaves() {
                let packed = leaf.to_words(&value[0][first..][..leaf.count()]);
                let packed = packed.iter().flat_map(|word| (word.bits as u32).to_le_bytes());
                bytes[offset as usize..]
                    .iter_mut()
                    .zip(packed)
                    .for_each(|(byte, value)| *byte = value);
                first += leaf.count();
            }
            segment.resize(segment.len().next_multiple_of(value_type.alignment() as usize), 0);
            segment.extend(&bytes);
            separate
                .push(named(argument, bytes.len() / 4).unwrap_or(Data::Words(words_of(&bytes))));
        }
        match declared {
            Some(all) => {
                separate.truncate(
                    all.iter().filter(|it| !matches!(it.kind, ArgumentKind::Hidden(_))).count(),
                );
                separate
            }
            None => Vec::from_iter((!segment.is_empty()).then(|| Data::Words(words_of(&segment)))),
        }
    }
}

/// A resource by its name, which a reader can follow, if it takes this many words.
fn named(argument: &Argument, words: usize) -> Option<Data> {
    match (argument, words) {
        (Argument::Handle(data @ Data::Descriptor(_), 0), 4 | 8)
        | (Argument::Handle(data @ Data::Address(_), 0), 2) => Some(data.clone()),
        _ => None,
    }
}
