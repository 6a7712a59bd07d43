//! LLVM's calling conventions, and the initial state that a function's attributes imply.

use std::ops::RangeInclusive;

use quadwave_ir::{Function, Type};
use quadwave_isa::{Chip, WaveSize};
use quadwave_loader::Stage;

/// The most scalars in one parameter or result.
const MOST_ELEMENTS: usize = 256;

/// The stack pointer's alignment in bytes. No stack argument may need more.
pub(crate) const STACK_ALIGNMENT: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Convention {
    Pixel,
    /// Any other shader, whose lanes are all live.
    Compute,
    Kernel,
    /// The C convention, `fastcc` and `coldcc`.
    Function,
    /// `amdgpu_gfx` and `amdgpu_gfx_whole_wave`.
    GraphicsFunction,
}

impl Convention {
    /// The function's convention, or why the function is unsupported.
    pub(crate) fn of(function: &Function) -> Result<Self, String> {
        let convention = match &function.convention[..] {
            "amdgpu_ps" => Self::Pixel,
            "amdgpu_cs" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => Self::Compute,
            _ if is_geometry(function) => Self::Compute,
            "amdgpu_kernel" | "spir_kernel" => Self::Kernel,
            "" => Self::Function,
            "amdgpu_gfx" | "amdgpu_gfx_whole_wave" => Self::GraphicsFunction,
            other => return Err(format!("the calling convention `{other}` is not supported")),
        };
        let types = function.parameters.iter().map(|parameter| parameter.passed_type());
        if types.chain([&function.result]).any(|value_type| value_type.count() > MOST_ELEMENTS) {
            return Err(format!(
                "a parameter or result of more than {MOST_ELEMENTS} elements is not supported"
            ));
        }
        // LLVM 22 gives such an element several registers, but passes only its low word.
        let is_uneven = |leaf: &Type| {
            matches!(leaf, Type::Vector(..)) && leaf.bits() > 32 && !leaf.bits().is_multiple_of(32)
        };
        let types = function
            .parameters
            .iter()
            .map(|parameter| &parameter.value_type)
            .chain([&function.result]);
        if convention != Self::Kernel
            && types.flat_map(Type::leaves).any(|(leaf, _)| is_uneven(leaf))
        {
            return Err(
                "a vector whose elements end inside a second register has no known layout".into()
            );
        }
        let has_parameter = |name| function.parameters.iter().any(|parameter| parameter.has(name));
        let high_bits = function.attributes.get("amdgpu-32bit-address-high-bits");
        let is_overaligned = |parameter: &quadwave_ir::Parameter| {
            parameter.has("byval") && parameter.attributes.alignment > Some(STACK_ALIGNMENT.into())
        };
        let unsupported = [
            ("align", function.parameters.iter().any(is_overaligned)),
            ("byval", has_parameter("byval") && !convention.is_called()),
            ("amdgpu-hidden-argument", has_parameter("amdgpu-hidden-argument")),
            ("naked", function.attributes.contains_key("naked")),
            ("amdgpu-32bit-address-high-bits", high_bits.is_some_and(|bits| bits != "0")),
        ];
        match unsupported.iter().find(|(_, is_present)| *is_present) {
            Some((name, _)) => Err(format!("the attribute `{name}` is not supported here")),
            None => Ok(convention),
        }
    }

    /// Whether this is a non-entry function, which has a caller and that caller's stack.
    pub(crate) fn is_called(self) -> bool {
        matches!(self, Self::Function | Self::GraphicsFunction)
    }

    pub(crate) fn stage(self) -> Stage {
        match self {
            Self::Pixel => Stage::Pixel,
            Self::Compute => Stage::Compute,
            Self::Kernel => Stage::Kernel,
            Self::Function | Self::GraphicsFunction => Stage::Function,
        }
    }

    /// The MODE register that the function's code assumes (LLVM's `SIModeRegisterDefaults`).
    pub(crate) fn mode(self, function: &Function, chip: &Chip) -> u32 {
        let attribute = |name| function.attributes.get(name).map(String::as_str);
        // The attribute's value is `output,input`: the treatment of denormal results, then of
        // denormal operands.
        let denormals = |mode: Option<&str>| {
            let mode = mode.unwrap_or("ieee");
            let (output, input) = mode.split_once(',').unwrap_or((mode, mode));
            u32::from(input != "preserve-sign") | u32::from(output != "preserve-sign") << 1
        };
        let general = attribute("denormal-fp-math");
        let flag = |name, default| attribute(name).map_or(default, |value| value == "true");
        let is_shader = matches!(self, Self::Pixel | Self::Compute);
        let flags = u32::from(flag("amdgpu-dx10-clamp", true))
            | u32::from(flag("amdgpu-ieee", !is_shader)) << 1;
        denormals(attribute("denormal-fp-math-f32").or(general)) << 4
            | denormals(general) << 6
            | if chip.has_ieee_mode { flags << 8 } else { 0 }
    }
}

/// Whether the function is a shader of a stage before the rasteriser.
pub(crate) fn is_geometry(function: &Function) -> bool {
    matches!(
        &function.convention[..],
        "amdgpu_vs" | "amdgpu_gs" | "amdgpu_es" | "amdgpu_hs" | "amdgpu_ls"
    )
}

/// Whether `target-features` enables `name`, if it mentions it. The last mention wins.
pub(crate) fn feature(function: &Function, name: &str) -> Option<bool> {
    let features = function.attributes.get("target-features")?.split(',');
    features
        .rev()
        .find(|feature| feature.get(1..) == Some(name))
        .map(|feature| feature.starts_with('+'))
}

/// The wave size that the function's features ask for.
pub(crate) fn wave_size(function: &Function) -> Option<WaveSize> {
    let sizes = [("wavefrontsize32", WaveSize::W32), ("wavefrontsize64", WaveSize::W64)];
    sizes.into_iter().find(|(name, _)| feature(function, name) == Some(true)).map(|(_, size)| size)
}

/// The numbers of work-items that the function allows in a workgroup.
pub(crate) fn flat_group_sizes(function: &Function) -> RangeInclusive<usize> {
    let stated = function.attributes.get("amdgpu-flat-work-group-size").and_then(|sizes| {
        let (least, most) = sizes.split_once(',')?;
        Some(least.trim().parse().ok()?..=most.trim().parse().ok()?)
    });
    stated.filter(|sizes| !sizes.is_empty() && *sizes.start() > 0).unwrap_or(1..=1024)
}

/// Whether a callee must preserve this VGPR in the lanes that called it.
pub(crate) fn saves_vgpr(vgpr: u8) -> bool {
    vgpr >= 40 && vgpr / 8 % 2 == 1
}

/// Whether a callee must preserve this SGPR. The return address is left out, since the return
/// itself tests it.
pub(crate) fn saves_sgpr(convention: Convention, sgpr: u8) -> bool {
    match convention {
        Convention::GraphicsFunction => matches!(sgpr, 4..30 | 32 | 33 | 64..106),
        _ => matches!(sgpr, 32..40 | 48..56 | 64..72 | 80..88 | 96..106),
    }
}
