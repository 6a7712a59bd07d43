//! PAL's metadata: numbered registers up to version 2, and named fields from version 3.

use quadwave_isa::{Chip, WaveSize};

use super::raw::StatedAbi;
use super::registers::{bits, compute_abi, known_bits, mode_of, wave_size};
use super::tree::Tree;
use crate::abi::{Abi, ComputeRegisters, PixelInputs, Stage, UserData};

#[rustfmt::skip]
const INPUTS: [&str; 16] = [
    "persp_sample", "persp_center", "persp_centroid", "persp_pull_model", "linear_sample",
    "linear_center", "linear_centroid", "line_stipple_tex", "pos_x_float", "pos_y_float",
    "pos_z_float", "pos_w_float", "front_face", "ancillary", "sample_coverage", "pos_fixed_pt",
];

#[rustfmt::skip]
const OTHER_STAGES: [(&str, &str); 5] =
    [(".vs", "vertex"), (".gs", "geometry"), (".es", "export"), (".hs", "hull"), (".ls", "local")];

pub(super) fn read(document: &Tree, function: &str, chip: &'static Chip) -> Option<StatedAbi> {
    let pipeline = document.get("amdpal.pipelines").items().first()?;
    let names = |stage: &Tree| {
        let symbol = stage.get(".entry_point_symbol").text().or(stage.get(".entry_point").text());
        symbol == Some(function)
    };
    let (key, stage) = pipeline.get(".hardware_stages").entries().find(|entry| names(entry.1))?;
    let pal = Pal { pipeline, stage, chip };
    let (mut stated, first_user_data) = match key.text()? {
        ".ps" => (pal.pixel(), 0x2c0c),
        ".cs" => (pal.compute(), 0x2e40),
        other => {
            let name =
                OTHER_STAGES.iter().find(|stage| stage.0 == other).map_or(other, |stage| stage.1);
            let abi = Abi { stage: Some(Stage::Unsupported(name.to_owned())), ..Abi::default() };
            return Some(StatedAbi { abi, wave_size: None });
        }
    };
    let (abi, field) = (&mut stated.abi, |name| stage.get(name).number());
    let listed = stage.get(".user_data_reg_map").items();
    for sgpr in 0..32 {
        let code = pal.register(first_user_data + u32::from(sgpr));
        let code = listed.get(usize::from(sgpr)).and_then(Tree::number).or(code);
        abi.user_data.extend(code.and_then(user_data).map(|source| (sgpr, source)));
    }
    // Without PAL's front end, `llc` leaves the count at zero whatever the arguments are.
    abi.user_sgprs =
        field(".user_sgprs").map(|count| count as u8).or(abi.user_sgprs).filter(|&count| count > 0);
    abi.user_sgprs = abi.user_sgprs.filter(|_| !abi.user_data.is_empty());
    abi.compute = abi.compute.filter(|_| abi.user_sgprs.is_some());
    let flags = 1 << 8 | field(".ieee_mode").unwrap_or(0) << 9;
    abi.mode = field(".float_mode").map(|mode| known_bits(mode | flags, chip)).or(abi.mode);
    abi.lds_size = field(".lds_size").or(abi.lds_size);
    (abi.scratch_size, abi.dynamic_stack) = (field(".scratch_memory_size"), true);
    abi.group_size = stage.get(".threadgroup_dimensions").extent().or(abi.group_size);
    stated.wave_size = field(".wavefront_size").and_then(WaveSize::from_lanes).or(stated.wave_size);
    Some(stated)
}

fn user_data(code: u32) -> Option<UserData> {
    Some(match code {
        u32::MAX => return None,
        0..0x1000_0000 => UserData::Entry(code),
        0x1000_0000 => UserData::GlobalTable,
        0x1000_0002 => UserData::SpillTable,
        0x1000_0006 => UserData::WorkgroupCounts,
        _ => UserData::Other(code),
    })
}

struct Pal<'a> {
    pipeline: &'a Tree,
    stage: &'a Tree,
    chip: &'static Chip,
}

impl Pal<'_> {
    fn register(&self, number: u32) -> Option<u32> {
        self.pipeline
            .get(".registers")
            .entries()
            .find(|entry| entry.0.number() == Some(number))?
            .1
            .number()
    }

    fn pixel(&self) -> StatedAbi {
        let named = self.pipeline.get(".graphics_registers");
        let packed = |group: &str, width: usize, names: Vec<String>| {
            let fields = Some(named.get(group)).filter(|fields| **fields != Tree::Absent)?;
            let field = |(at, name): (usize, &String)| {
                fields.get(name).number().unwrap_or(0) << (width * at)
            };
            Some(names.iter().enumerate().map(field).fold(0, |all, field| all | field))
        };
        let inputs = |group, registers: [u32; 2]| {
            let numbered = registers.into_iter().find_map(|number| self.register(number));
            packed(group, 1, INPUTS.map(|input| format!(".{input}_ena")).into())
                .or(numbered)
                .map(|mask| mask as u16)
        };
        let colors = (0..8).map(|target| format!(".col_{target}_export_format")).collect();
        let abi = Abi {
            stage: Some(Stage::Pixel),
            pixel_inputs: inputs(".spi_ps_input_addr", [0xa1b4, 0xa198])
                .zip(inputs(".spi_ps_input_ena", [0xa1b3, 0xa197]))
                .map(|(address, enabled)| PixelInputs { address, enabled }),
            color_formats: packed(".spi_shader_col_format", 4, colors).or(self.register(0xa1c5)),
            depth_format: named.get(".spi_shader_z_format").number().or(self.register(0xa1c4)),
            mode: self.register(0x2c0a).map(|rsrc1| mode_of(rsrc1, self.chip)),
            user_sgprs: self
                .register(0x2c0b)
                .map(|rsrc2| (bits(rsrc2, 1, 5) | bits(rsrc2, 27, 1) << 5) as u8),
            ..Abi::default()
        };
        // LLVM lists SPI_PS_IN_CONTROL among the numbered registers only to ask for wave32.
        let control = self.register(0xa1b6).or(self.register(0x2c0a).map(|_| 0));
        StatedAbi { abi, wave_size: control.map(|control| wave_size(bits(control, 15, 1) != 0)) }
    }

    fn compute(&self) -> StatedAbi {
        let named = self.pipeline.get(".compute_registers");
        let flag = |name| named.get(name).number() == Some(1);
        let mut abi = match self.register(0x2e12).zip(self.register(0x2e13)) {
            Some((rsrc1, rsrc2)) => compute_abi(rsrc1, rsrc2, self.chip),
            None => Abi { stage: Some(Stage::Compute), ..Abi::default() },
        };
        if *named != Tree::Absent {
            abi.compute = Some(ComputeRegisters {
                group_id: [".tgid_x_en", ".tgid_y_en", ".tgid_z_en"].map(flag),
                group_info: flag(".tg_size_en"),
                scratch: self.stage.get(".scratch_en").number() == Some(1),
                item_id_dimensions: 1 + named.get(".tidig_comp_cnt").number().unwrap_or(0).min(2)
                    as u8,
            });
        }
        let threads = [0x2e07, 0x2e08, 0x2e09].map(|number| self.register(number));
        abi.group_size = threads.into_iter().flatten().collect::<Vec<_>>().try_into().ok();
        StatedAbi {
            abi,
            wave_size: self
                .register(0x2e00)
                .map(|initiator| wave_size(bits(initiator, 15, 1) != 0)),
        }
    }
}
