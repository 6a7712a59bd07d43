//! How a draw is run must not change its picture.

use std::path::Path;

use proptest::prelude::*;
use quadwave_device::{Format, Surface};
use quadwave_isa::WaveSize;
use quadwave_loader::{Options, load_text};
use quadwave_memory::{Access, Snapshot, SnapshotRegion};
use quadwave_pipeline::{
    ColorTarget, Draw, Geometry, Job, Packing, Picture, PixelShader, Runner, Shader, Vertex, Watch,
};
use quadwave_tools::LoadedProgram;
use quadwave_wave::{Settings, SimdLevel};

use crate::program::program;

const CODE: u64 = 1 << 20;
const TARGET: u64 = 1 << 30;

/// A pixel shader that gets barycentrics, some triangles, and a zeroed target.
pub(crate) struct Scene {
    pub loaded: LoadedProgram,
    pub draw: Draw,
    memory: Snapshot,
    surface: Surface,
}

impl Scene {
    pub(crate) fn new(
        code: &str,
        wave_size: WaveSize,
        settings: Settings,
        (width, height): (u32, u32),
        corners: &[(f32, f32, f32)],
    ) -> Self {
        let options = Options { wave_size: Some(wave_size), ..Options::default() };
        let file = load_text(code, Path::new("generated"), 1, &options).unwrap();
        let loaded = LoadedProgram::new(&file, CODE, settings).unwrap();
        let mut memory = Snapshot::default();
        memory.add(LoadedProgram::region(&file, CODE)).unwrap();
        let (size, access) = (u64::from(16 * width * height), Access::ReadWrite);
        let target = SnapshotRegion {
            name: "target".into(),
            address: TARGET,
            size,
            access,
            pieces: Vec::new(),
        };
        memory.add(target).unwrap();

        let vertex = |&(x, y, w): &(f32, f32, f32)| Vertex {
            position: [x * w, y * w, 0.5 * w, w],
            attributes: Vec::new(),
        };
        let geometry = Geometry::Triangles(corners.iter().map(vertex).collect());
        let pixel = PixelShader::new(Shader::new(loaded.code.clone(), file.target));
        let mut draw = Draw::new((width, height), geometry, pixel);
        let surface = Surface::packed(TARGET, Format::RGBA32_FLOAT, width, height);
        draw.targets.colors[0] = Some(ColorTarget::new(surface, 0));
        Self { loaded, draw, memory, surface }
    }

    /// The bytes of the picture.
    pub(crate) fn run(&self, watch: Option<Watch>) -> Vec<u8> {
        let runner =
            Runner { settings: self.loaded.program.settings(), ..Runner::new(&self.loaded.cache) };
        let mut memory = self.memory.instantiate();
        runner.run(&[Job::Draw(self.draw.clone().into())], &memory, watch).unwrap();
        Picture::take(&mut memory, &self.surface, Default::default()).unwrap().bytes().to_vec()
    }
}

/// The x, y and w of each corner.
pub(crate) fn triangles() -> impl Strategy<Value = Vec<(f32, f32, f32)>> {
    prop::collection::vec((-1.2..1.2f32, -1.2..1.2f32, 0.5..2.0f32), 12)
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn wave_size_packing_threads_and_simd_change_nothing(
        program in program(),
        corners in triangles(),
        seed: u64,
    ) {
        let picture = |wave_size: WaveSize, settings, packing, threads| {
            let mut code = program.code(wave_size.lanes() as u32);
            code.retain(|line| !line.contains("store"));
            let mut scene = Scene::new(&code.join("\n"), wave_size, settings, (24, 20), &corners);
            scene.draw.packing = packing;
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| scene.run(None))
        };
        let slow = Settings { fast_paths: false, ..Settings::default() };
        let plain = picture(WaveSize::W32, slow, Packing::Dense, 1);
        prop_assert_eq!(&picture(WaveSize::W64, Settings::default(), Packing::Dense, 2), &plain);
        let packings = [Packing::Ragged(seed), Packing::ByPrimitive].into_iter().cycle();
        for (simd, packing) in SimdLevel::available().into_iter().zip(packings) {
            let settings = Settings { simd, ..Settings::default() };
            prop_assert_eq!(&picture(WaveSize::W32, settings, packing, 2), &plain);
        }
    }
}
