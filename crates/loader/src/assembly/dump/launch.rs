//! Works out how a shader is launched from the sections around its listing in a dump of Mesa's.

use quadwave_isa::Chip;

use super::arguments::{Argument, Arguments};
use super::nir::{Nir, words};
use super::shader::Dump;
use crate::abi::{Abi, ComputeRegisters, PixelInputs, Stage, UserData};
use crate::assembly::line::Line;
use crate::metadata::registers::driver_mode;
use crate::shader::Driver;

/// How many VGPRs each bit of SPI_PS_INPUT_ADDR takes.
const INPUT_VGPRS: [u8; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];
const PERSP_CENTER: u16 = 1 << 1;
const ANCILLARY: u16 = 1 << 13;

pub(super) fn fill(abi: &mut Abi, dump: &Dump, chip: &'static Chip) {
    let (context, nir) = (&dump.context, Nir::new(dump.context.nir));
    let statistic =
        |names: [&str; 2]| names.iter().find_map(|name| number(context.statistics, name));
    // Mesa counts scratch per wave. If the wave size is unknown, the smaller gives a safe bound.
    let lanes = dump.wave_size.unwrap_or(chip.default_wave_size()).lanes() as u32;
    abi.scratch_size = statistic(["Scratch size", "Scratch"]).map(|bytes| bytes.div_ceil(lanes));
    let mut arguments = Arguments::of(context.ir);
    if dump.driver == Driver::Radv {
        abi.first_user_sgpr = 2;
        // With the mesa3d triple, LLVM puts the ring table's address before the listed arguments.
        for arguments in arguments.iter_mut().filter(|arguments| !arguments.is_from_aco) {
            arguments.sgprs.insert(0, Argument { registers: 2, is_used: true });
        }
    }
    if arguments.as_ref().is_some_and(|arguments| arguments.is_from_aco) {
        abi.mode = requested_mode(&nir, chip);
    }
    match (&abi.stage, dump.driver, arguments) {
        (Some(Stage::Compute), _, arguments) => {
            abi.group_size = nir.field("workgroup_size").and_then(extent);
            let shared_size = nir.field("shared_size").and_then(|size| size.parse().ok());
            abi.lds_size = statistic(["LDS size", "LDS"]).max(shared_size);
            if let Some(arguments) = arguments.filter(|_| !nir.is_absent()) {
                compute(abi, &nir, &arguments, dump.driver, chip);
            }
        }
        (Some(Stage::Pixel), Driver::Radeonsi, _) => {
            let register = |name| number(context.config, name).map(|value| value as u16);
            let inputs = register("SPI_PS_INPUT_ADDR").zip(register("SPI_PS_INPUT_ENA"));
            abi.pixel_inputs = inputs.map(|(address, enabled)| PixelInputs { address, enabled });
            abi.color_formats = number(context.key, "spi_shader_col_format");
        }
        (Some(Stage::Pixel), _, Some(arguments)) => {
            let after_mask = usize::from(has_scratch_offset(&arguments, chip));
            // The provoking vertex or the collision wave's ID may follow the primitive mask too.
            let latest = user_sgprs(&arguments, 1 + after_mask);
            let is_one_earlier = |sgpr: &u8| Some(sgpr + 1) == latest;
            abi.user_sgprs = arguments.last_copied_to_m0.filter(is_one_earlier).or(latest);
            let inputs = match arguments.is_from_aco {
                true => inputs_of_aco(&nir, &arguments),
                false => inputs_of_llvm(&arguments),
            };
            abi.pixel_inputs = inputs.map(|address| PixelInputs { address, enabled: address });
        }
        _ => {}
    }
}

/// The number in a line such as `LDS: 512 bytes` or `epilog.spi_shader_col_format = 0x9`.
fn number(lines: &[Line], name: &str) -> Option<u32> {
    lines.iter().find_map(|line| {
        let (key, value) = line.code.split_once([':', '='])?;
        (key.trim_end().rsplit('.').next() == Some(name)).then_some(())?;
        // Old releases count LDS in blocks whose size they do not print.
        let value = value.split_whitespace().next().filter(|_| !value.ends_with("blocks"))?;
        value
            .strip_prefix("0x")
            .map_or(value.parse(), |digits| u32::from_str_radix(digits, 16))
            .ok()
    })
}

/// Reads `16, 16, 1`. A size that the launch chooses is printed as zeros.
fn extent(text: &str) -> Option<[u32; 3]> {
    let sizes = text.split(',').map(|number| number.trim().parse().ok().filter(|&size| size > 0));
    sizes.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The MODE that ACO's `setup_fp_mode` derives from the float controls in NIR's header. Mesa
/// releases that print fewer than eight digits number the bits differently, and give `None`.
fn requested_mode(nir: &Nir, chip: &'static Chip) -> Option<u32> {
    let digits = nir.field("float_controls_execution_mode")?.strip_prefix("0x")?;
    let controls = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 8)?;
    let when = |wanted: u32, bits: u32| if controls & wanted != 0 { bits } else { 0 };
    let (keep_f32, flush_f16_f64) = (when(0x400, 0x30), when(0x5000, 0xc0));
    let round_to_zero = when(0x8_0000, 0x3) | when(0x14_0000, 0xc);
    Some(driver_mode(chip) & !flush_f16_f64 | keep_f32 | round_to_zero)
}

/// ACO lists the wave's offset into scratch as the last SGPR. LLVM adds it unlisted.
fn has_scratch_offset(arguments: &Arguments, chip: &'static Chip) -> bool {
    arguments.is_from_aco && !chip.has_architected_flat_scratch
}

fn user_sgprs(arguments: &Arguments, system_sgprs: usize) -> Option<u8> {
    arguments
        .sgpr_count()
        .checked_sub(system_sgprs)
        .filter(|&count| count <= 32)
        .map(|count| count as u8)
}

/// Works out a compute shader's system SGPRs. The arguments end with the workgroup IDs that the
/// shader reads, the TG_SIZE word and the scratch offset. The dump does not name them, so they are
/// counted from the end.
fn compute(abi: &mut Abi, nir: &Nir, arguments: &Arguments, driver: Driver, chip: &'static Chip) {
    let [x, y, z, _] = nir.components_read("load_workgroup_id");
    let ids = [x, y, z].iter().filter(|&&is_read| is_read && !chip.has_architected_sgprs).count();
    let has_offset = has_scratch_offset(arguments, chip);
    let has_counts = nir.has("load_num_workgroups");
    let Some(last) = arguments.sgprs.len().checked_sub(1 + usize::from(has_offset)) else { return };
    // An unused last argument cannot be a workgroup ID, so it is TG_SIZE. The three workgroup
    // counts may be listed separately and yet be one argument in NIR.
    let group_info = ids > 0 && !arguments.sgprs[last].is_used
        || reads_group_info(nir, last.saturating_sub(if has_counts { 2 } else { 0 }));
    abi.user_sgprs = user_sgprs(arguments, ids + usize::from(group_info) + usize::from(has_offset));
    let Some(users) = abi.user_sgprs else { return };
    let scratch = has_offset || abi.scratch_size != Some(0);
    abi.compute =
        Some(ComputeRegisters { group_id: [x, y, z], group_info, scratch, item_id_dimensions: 3 });
    if has_counts && driver == Driver::Radv && users >= 4 {
        match chip.loads_grid_size_from_memory {
            true => abi.user_data.extend([(users - 2, UserData::WorkgroupCounts)]),
            false => abi.user_data.extend((users - 3..).zip((0..3).map(UserData::WorkgroupCount))),
        }
    }
}

/// Whether the shader reads TG_SIZE. Mesa 22's NIR still has the intrinsics that use it. Later
/// releases extract its bit fields from a scalar argument numbered `least_argument` or higher.
fn reads_group_info(nir: &Nir, least_argument: usize) -> bool {
    let is_late = |base: &str| base.parse().is_ok_and(|argument: usize| argument >= least_argument);
    let loads = nir.definitions().filter(|load| load.operation == "load_scalar_arg_amd");
    let values: Vec<_> = loads
        .filter(|load| load.index("base").is_some_and(is_late))
        .take(8)
        .map(|load| load.value)
        .collect();
    let picks_field = nir.definitions().any(|definition| {
        let has = |constant| definition.operands.contains(constant);
        let is_field = match definition.operation {
            "iand" => has("(0xfc0)") || has("(0x3f)"),
            "ubfe" => {
                has("(0x14)") && has("(0x5)") || definition.operands.matches("(0x6)").count() == 2
            }
            _ => false,
        };
        is_field && words(definition.operands).any(|word| values.contains(&word))
    });
    let intrinsics = ["load_local_invocation_index", "load_subgroup_id", "load_num_subgroups"];
    picks_field || intrinsics.iter().any(|name| nir.has(name))
}

/// SPI_PS_INPUT_ADDR for LLVM, which gives VGPRs only to the inputs that are used, but always to at
/// least one pair of barycentrics.
fn inputs_of_llvm(arguments: &Arguments) -> Option<u16> {
    let bits = (0..).zip(arguments.vgprs.get(..16)?);
    let used = bits.fold(0, |mask, (bit, input)| mask | u16::from(input.is_used) << bit);
    let lacks_weights = used & 0x7f == 0 || used & 0xf == 0 && used & 1 << 11 != 0;
    Some(used | u16::from(lacks_weights))
}

/// SPI_PS_INPUT_ADDR for ACO. NIR names the inputs that are read, and RADV enables a few more, so
/// this searches for a superset whose sizes match ACO's argument list.
fn inputs_of_aco(nir: &Nir, arguments: &Arguments) -> Option<u16> {
    let read = inputs_read(nir, arguments.sgprs.len());
    let fits = |mask: &u16| {
        let bits = (0..16).filter(|bit: &usize| mask >> bit & 1 != 0);
        // ACO splits every vector argument, so one counts as used even if nothing reads it.
        let matches = |(bit, input): (usize, &Argument)| {
            INPUT_VGPRS[bit] == input.registers
                && (read >> bit & 1 != 0 || !input.is_used || input.registers > 1)
        };
        mask.count_ones() as usize == arguments.vgprs.len()
            && bits.zip(&arguments.vgprs).all(matches)
    };
    let likely = [0, PERSP_CENTER, ANCILLARY, PERSP_CENTER | ANCILLARY];
    likely.into_iter().chain(0..=u16::MAX).map(|more| read | more).find(fits)
}

/// The bits of SPI_PS_INPUT_ADDR that NIR reads.
fn inputs_read(nir: &Nir, sgpr_arguments: usize) -> u16 {
    let mut mask = 0;
    for definition in nir.definitions() {
        let is_linear = matches!(definition.index("interp_mode"), Some("3" | "noperspective"));
        let linear = if is_linear { 4 } else { 0 };
        let bit = match definition.operation.strip_prefix("load_") {
            Some("vector_arg_amd") => {
                let base = definition.index("base").and_then(|digits| digits.parse::<usize>().ok());
                base.and_then(|base| base.checked_sub(sgpr_arguments))
            }
            Some("barycentric_sample") => Some(linear),
            Some("barycentric_pixel" | "barycentric_at_offset" | "barycentric_at_sample") => {
                Some(linear + 1)
            }
            Some("barycentric_centroid") => Some(linear + 2),
            Some("barycentric_model") => Some(3),
            Some("front_face") => Some(12),
            Some("sample_id" | "frag_shading_rate") => Some(13),
            Some("sample_mask_in") => Some(14),
            _ => None,
        };
        mask |= bit.filter(|&bit| bit < 16).map_or(0, |bit| 1 << bit);
    }
    let [x, y, ..] = nir.components_read("load_sample_pos");
    let position = (8..).zip(nir.components_read("load_frag_coord")).chain([(8, x), (9, y)]);
    position.fold(mask, |mask, (bit, is_read)| mask | u16::from(is_read) << bit)
}
