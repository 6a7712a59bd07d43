//! How a draw is run must not change its picture.

use std::path::Path;

use proptest::prelude::*;
use quadwave_device::Memory;
use quadwave_isa::WaveSize;
use quadwave_loader::{Options, PixelInputs, load_text};
use quadwave_pipeline::{Draw, Launch, Packing, Vertex};
use quadwave_wave::{Code, Program, Settings, SimdLevel};

use crate::program::program;

pub(crate) fn decoded(code: &str, wave_size: WaveSize, settings: Settings) -> Program {
    let options = Options { wave_size: Some(wave_size), ..Options::default() };
    let shader = load_text(code, Path::new("generated"), 1, &options).unwrap();
    let code =
        Code { bytes: shader.image.bytes(), ranges: shader.image.code(), entry: 0, address: 0 };
    Program::new(code, shader.target, settings).unwrap()
}

/// The x, y and w of each corner.
pub(crate) fn triangles() -> impl Strategy<Value = Vec<(f32, f32, f32)>> {
    prop::collection::vec((-1.2..1.2f32, -1.2..1.2f32, 0.5..2.0f32), 12)
}

/// A draw that gives its shader barycentrics.
pub(crate) fn draw(size: (u32, u32), corners: &[(f32, f32, f32)]) -> Draw {
    let vertex = |&(x, y, w): &(f32, f32, f32)| Vertex {
        position: [x * w, y * w, 0.5 * w, w],
        attributes: Vec::new(),
    };
    let mut draw = Draw::new(size, corners.iter().map(vertex).collect());
    draw.inputs = PixelInputs { address: 2, enabled: 2 };
    draw
}

fn picture(
    code: &str,
    draw: &Draw,
    wave_size: WaveSize,
    settings: Settings,
    threads: usize,
) -> Vec<u8> {
    let program = decoded(code, wave_size, settings);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let frame = pool.install(|| draw.run(&Launch::new(&program), &Memory::new(0), None)).unwrap();
    frame.colors[0].as_ref().unwrap().bytes().to_vec()
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn wave_size_packing_threads_and_simd_change_nothing(
        program in program(),
        corners in triangles(),
        seed: u64,
    ) {
        let mut draw = draw((24, 20), &corners);
        let code = |lanes| Vec::from_iter(program.code(lanes).into_iter().filter(|line| !line.contains("store"))).join("\n");
        let plain = picture(&code(32), &draw, WaveSize::W32, Settings { fast_paths: false, ..Settings::default() }, 1);
        prop_assert_eq!(&picture(&code(64), &draw, WaveSize::W64, Settings::default(), 2), &plain);
        for (simd, packing) in SimdLevel::available().into_iter().zip([Packing::Ragged(seed), Packing::ByPrimitive].into_iter().cycle()) {
            draw.packing = packing;
            prop_assert_eq!(&picture(&code(32), &draw, WaveSize::W32, Settings { simd, ..Settings::default() }, 2), &plain);
        }
    }
}
