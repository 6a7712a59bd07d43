//! Colour targets and their blending.

use quadwave_device::{Format, Surface, Tiling};
use quadwave_pipeline::{
    Blend, BlendEquation, BlendFactor, BlendOp, COLOR_TARGETS, ColorTarget, Resolve, SurfaceView,
};

use super::pixel::export_format;
use crate::cause::{Cause, unsupported};
use crate::gpu::Gpu;
use crate::packet::bits;
use crate::registers::file::RegisterFile;
use crate::registers::layout::Field;
use crate::registers::output::{
    CB_BLEND0_CONTROL as BLEND, CB_COLOR0_ATTRIB2 as ATTRIB2, CB_COLOR0_ATTRIB3 as ATTRIB3,
    CB_COLOR0_INFO as INFO, CB_COLOR0_VIEW as VIEW, *,
};
use crate::registers::pixel::SPI_SHADER_COL_FORMAT;

/// The component that each channel stores, by the number of channels and then by COMP_SWAP.
/// Red is 0 and alpha 3.
const COMPONENTS: [[[u8; 4]; 4]; 4] = [
    [[0, 0, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]],
    [[0, 1, 0, 0], [0, 3, 0, 0], [1, 0, 0, 0], [3, 0, 0, 0]],
    [[0, 1, 2, 0], [0, 1, 3, 0], [2, 1, 0, 0], [3, 1, 0, 0]],
    [[0, 1, 2, 3], [2, 1, 0, 3], [3, 2, 1, 0], [3, 0, 1, 2]],
];

/// In the order of their codes from gfx11.
#[rustfmt::skip]
const BLEND_FACTORS: [BlendFactor; 19] = {
    use BlendFactor::*;
    [Zero, One, SrcColor, OneMinusSrcColor, SrcAlpha, OneMinusSrcAlpha, DstAlpha, OneMinusDstAlpha,
     DstColor, OneMinusDstColor, SrcAlphaSaturate, ConstantColor, OneMinusConstantColor,
     Src1Color, OneMinusSrc1Color, Src1Alpha, OneMinusSrc1Alpha, ConstantAlpha,
     OneMinusConstantAlpha]
};

/// The targets that the draw writes.
pub(super) fn color_targets(
    gpu: Gpu,
    registers: &RegisterFile,
) -> Result<[Option<ColorTarget>; COLOR_TARGETS], Cause> {
    let mut targets = [None; COLOR_TARGETS];
    match registers.get(CB_COLOR_CONTROL::MODE) {
        0 => return Ok(targets),
        1 => {}
        _ => {
            let feature = "a pass that decompresses a surface";
            return Err(registers.refusal(CB_COLOR_CONTROL::MODE, feature));
        }
    }
    let mask = |field, number: u32| bits(registers.get(field), 4 * number + 3, 4 * number) as u8;
    // Exports are numbered without gaps: each feeds the next target that CB_SHADER_MASK names.
    let fed = (0..COLOR_TARGETS as u32).filter(|&number| mask(CB_SHADER_MASK, number) != 0);
    for (export, number) in (0..).zip(fed) {
        let write_mask = mask(CB_TARGET_MASK, number) & mask(CB_SHADER_MASK, number);
        let number = number as usize;
        if write_mask != 0
            && registers.is_set(INFO::FORMAT.at(number))
            && export_format(registers, SPI_SHADER_COL_FORMAT, export.into())?.is_some()
        {
            registers.audit_element(COLOR_TARGET, number)?;
            targets[number] = Some(Target { gpu, registers, number }.decode(export, write_mask)?);
        }
    }
    Ok(targets)
}

/// The surfaces of a resolve pass, if the draw is one. Only gfx10.3 has them.
pub(super) fn resolve(gpu: Gpu, registers: &RegisterFile) -> Result<Option<Resolve>, Cause> {
    const CB_RESOLVE: u32 = 3;

    if !gpu.encoding.has_resolve_pass || registers.get(CB_COLOR_CONTROL::MODE) != CB_RESOLVE {
        return Ok(None);
    }
    let view = |number| {
        registers.audit_element(COLOR_TARGET, number)?;
        let target = Target { gpu, registers, number };
        target.view(target.format()?)
    };
    let swap = registers.get(INFO::COMP_SWAP);
    registers.require(INFO::COMP_SWAP.at(1), swap, "a resolve that reorders channels")?;
    Ok(Some(Resolve { source: view(0)?, destination: view(1)? }))
}

/// The registers of one colour target.
struct Target<'a> {
    gpu: Gpu,
    registers: &'a RegisterFile,
    number: usize,
}

impl Target<'_> {
    fn get(&self, field: Field) -> u32 {
        self.registers.get(field.at(self.number))
    }

    fn is_set(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    fn either(&self, first: Field, second: Field) -> u32 {
        self.registers.either(first.at(self.number), second.at(self.number))
    }

    fn decode(&self, export: u8, write_mask: u8) -> Result<ColorTarget, Cause> {
        let format = self.format()?;
        let blends =
            self.is_set(BLEND::ENABLE) && !self.is_set(INFO::BLEND_BYPASS) && !format.is_integer();
        Ok(ColorTarget {
            view: self.view(format)?,
            export,
            components: COMPONENTS[format.channels() - 1][self.get(INFO::COMP_SWAP) as usize],
            write_mask: Some(write_mask),
            blend: if blends { Some(self.blend()?) } else { None },
            logic_op: self.logic_op()?,
            opaque_destination: self.is_set(CB_COLOR0_ATTRIB::FORCE_DST_ALPHA_1),
            truncates: self.is_set(INFO::ROUND_MODE),
        })
    }

    fn format(&self) -> Result<Format, Cause> {
        const UNORM: u32 = 0;
        const SNORM: u32 = 1;
        const SRGB: u32 = 6;

        let (code, number_type) = (self.get(INFO::FORMAT), self.get(INFO::NUMBER_TYPE));
        let format = Format::from_color_buffer(code, number_type).ok_or_else(|| {
            let field = INFO::FORMAT.at(self.number);
            unsupported!("a colour format ({field} = {code}, with NUMBER_TYPE {number_type})")
        })?;
        // The pipeline clamps and rounds normalised values, as the APIs ask.
        if matches!(number_type, UNORM | SNORM | SRGB) && !self.is_set(INFO::BLEND_BYPASS) {
            let [clamp, rounding] =
                [INFO::BLEND_CLAMP, INFO::ROUND_MODE].map(|f| f.at(self.number));
            self.registers.require(clamp, 1, "blending normalised values without a clamp")?;
            self.registers.require(rounding, 0, "truncating normalised values")?;
        }
        Ok(format)
    }

    fn view(&self, format: Format) -> Result<SurfaceView, Cause> {
        const RESOURCE_3D: u32 = 2;

        let log_samples = self.get(CB_COLOR0_ATTRIB::NUM_FRAGMENTS);
        let (covered, feature) =
            (CB_COLOR0_ATTRIB::NUM_SAMPLES, "storing fewer colours than samples");
        self.registers.require(covered.at(self.number), log_samples, feature)?;
        let (low, high) = (CB_COLOR0_BASE, CB_COLOR0_BASE_EXT::BASE_256B);
        let last = [ATTRIB2::MIP0_WIDTH, ATTRIB2::MIP0_HEIGHT, ATTRIB3::MIP0_DEPTH];
        Ok(SurfaceView {
            surface: Surface {
                address: self.registers.address(low.at(self.number), high.at(self.number)),
                format,
                size: last.map(|field| self.get(field) + 1),
                is_3d: self.get(ATTRIB3::RESOURCE_TYPE) == RESOURCE_3D,
                levels: self.either(ATTRIB2::MAX_MIP, ATTRIB3::MAX_MIP) + 1,
                samples: 1 << log_samples,
                pitch: None,
                tiling: Tiling::Hardware {
                    config: self.gpu.addr_config,
                    swizzle_mode: self.get(ATTRIB3::COLOR_SW_MODE) as u8,
                },
            },
            level: self.either(VIEW::MIP_LEVEL, CB_COLOR0_VIEW2::MIP_LEVEL),
            first_layer: self.get(VIEW::SLICE_START),
            last_layer: self.get(VIEW::SLICE_MAX),
        })
    }

    fn logic_op(&self) -> Result<Option<u8>, Cause> {
        const COPY: u8 = 0xcc;

        match self.registers.get(CB_COLOR_CONTROL::ROP3) as u8 {
            _ if self.is_set(BLEND::DISABLE_ROP3) => Ok(None),
            COPY => Ok(None),
            // Equal halves mean that the third operand, a pattern, has no say.
            table if table >> 4 == table & 15 => Ok(Some(table & 15)),
            _ => Err(self
                .registers
                .refusal(CB_COLOR_CONTROL::ROP3, "a logic operation on a pattern")),
        }
    }

    fn blend(&self) -> Result<Blend, Cause> {
        let color =
            self.equation(BLEND::COLOR_SRCBLEND, BLEND::COLOR_DESTBLEND, BLEND::COLOR_COMB_FCN)?;
        let alpha = match self.is_set(BLEND::SEPARATE_ALPHA_BLEND) {
            true => {
                self.equation(BLEND::ALPHA_SRCBLEND, BLEND::ALPHA_DESTBLEND, BLEND::ALPHA_COMB_FCN)?
            }
            false => color,
        };
        Ok(Blend { color, alpha })
    }

    fn equation(&self, src: Field, dst: Field, op: Field) -> Result<BlendEquation, Cause> {
        use BlendOp::{Add, Max, Min, ReverseSubtract, Subtract};
        let operations = [Add, Subtract, Min, Max, ReverseSubtract];
        Ok(BlendEquation {
            src: self.factor(src)?,
            dst: self.factor(dst)?,
            op: self.registers.choose(op.at(self.number), &operations)?,
        })
    }

    fn factor(&self, field: Field) -> Result<BlendFactor, Cause> {
        let index = match (self.get(field) as usize, self.gpu.encoding.has_both_alpha_factors) {
            (11 | 12, true) => None,
            (code @ 13.., true) => Some(code - 2),
            (code, _) => Some(code),
        };
        let factor = index.and_then(|index| BLEND_FACTORS.get(index).copied());
        factor.ok_or_else(|| self.registers.refusal(field.at(self.number), "this blend factor"))
    }
}
