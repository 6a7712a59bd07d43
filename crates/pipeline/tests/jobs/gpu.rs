//! A small stand-in for a driver: memory, a general vertex and pixel shader, and pictures as text.
//!
//! The executor completes each load at once, so these shaders leave out their waits.

use quadwave_device::{BufferDescriptor, Format, Surface};
use quadwave_isa::{Chip, GFX1030, GFX1100, GFX1200, Target, WaveSize, assemble};
use quadwave_memory::{Access, AddressSpace};
use quadwave_pipeline::*;
use quadwave_wave::{CodeAddress, ProgramCache};

/// The chips that have NGG.
pub(crate) const CHIPS: [&Chip; 3] = [&GFX1030, &GFX1100, &GFX1200];

/// The width and height of the usual target.
pub(crate) const SIZE: u32 = 8;

/// Everything that the vertex shader exports for one vertex, as it lies in memory.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub position: [f32; 4],
    pub point_size: f32,
    pub unused: u32,
    pub layer: u16,
    pub viewport: u16,
    /// The culling shader drops a primitive if this is 1 at all its vertices.
    pub is_outside: u32,
    pub distances: [f32; 4],
    /// Parameter 0. Parameter 1 is the vertex ID, the instance ID and the lane's primitive ID.
    pub color: [f32; 4],
}

/// A vertex at a pixel position of the usual target, with depth 0.5 and a red of 1.
pub(crate) fn at(x: f32, y: f32) -> Record {
    let [x, y] = [x, y].map(|pixels| 2.0 * pixels / SIZE as f32 - 1.0);
    Record { position: [x, y, 0.5, 1.0], color: [1.0, 0.0, 0.0, 1.0], ..Record::default() }
}

impl Record {
    pub(crate) fn red(mut self, red: f32) -> Self {
        self.color[0] = red;
        self
    }

    pub(crate) fn z(mut self, z: f32) -> Self {
        self.position[2] = z;
        self
    }

    /// The same point on the screen, with another w.
    pub(crate) fn w(self, w: f32) -> Self {
        Self { position: self.position.map(|coordinate| coordinate * w), ..self }
    }
}

/// A counter-clockwise triangle that covers the usual target.
pub(crate) fn everywhere() -> [Record; 3] {
    [at(0.0, 0.0), at(0.0, 16.0), at(16.0, 0.0)]
}

/// Loads each vertex's record.
const PROLOGUE: &str = "
    v_cvt_f32_u32 v42, PRIMITIVE
    v_cmpx_gt_u32 s22, v20
    v_mad_u32_u24 v22, INSTANCE, s10, VERTEX
    v_lshlrev_b32 v22, 6, v22
    global_load_dwordx4 v[24:27], v22, s[8:9]
    global_load_dwordx4 v[28:31], v22, s[8:9] offset:16
    global_load_dwordx4 v[32:35], v22, s[8:9] offset:32
    global_load_dwordx4 v[36:39], v22, s[8:9] offset:48
    v_cvt_f32_u32 v40, VERTEX
    v_cvt_f32_u32 v41, INSTANCE";

const EXPORTS: &str = "
    ALL_LANES
    v_cmpx_gt_u32 s23, v20
    exp prim v0, off, off, off done
    ALL_LANES
    v_cmpx_gt_u32 s22, v20
    exp pos0 v24, v25, v26, v27
    exp pos1 v28, v29, v30, off
    exp pos2 v32, v33, v34, v35 done
    ALL_LANES";

const PARAMETER_EXPORTS: &str = "
    exp param0 v36, v37, v38, v39
    exp param1 v40, v41, v42, v42";

const PARAMETER_STORES: &str = "
    s_lshl_b32 s5, s5, 9
    v_mov_b32 v43, v42
    buffer_store_dwordx4 v[36:39], v21, s[12:15], s5 idxen
    buffer_store_dwordx4 v[40:43], v21, s[12:15], s5 idxen offset:16";

pub(crate) struct Gpu {
    pub memory: AddressSpace,
    pub target: Target,
    pub programs: ProgramCache,
}

impl Gpu {
    pub(crate) fn new() -> Self {
        Self::of(&GFX1100, WaveSize::W64)
    }

    pub(crate) fn of(chip: &'static Chip, wave_size: WaveSize) -> Self {
        let (memory, programs) = (AddressSpace::new(0), ProgramCache::default());
        Self { memory, target: Target::new(chip, wave_size), programs }
    }

    /// Every chip with NGG, in both wave sizes.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let sizes = |chip| [WaveSize::W32, WaveSize::W64].map(|size| Self::of(chip, size));
        CHIPS.into_iter().flat_map(sizes)
    }

    pub(crate) fn map<T: bytemuck::Pod>(&mut self, items: &[T]) -> u64 {
        self.memory.map("data", bytemuck::cast_slice(items), Access::ReadWrite).unwrap()
    }

    /// Assembles a shader, whose user SGPRs are `words` from `first_sgpr`.
    pub(crate) fn shader(&mut self, text: &str, first_sgpr: u8, words: &[u32]) -> Shader {
        let (chip, lanes) = (self.target.chip(), self.target.wave_size.lanes());
        let [primitive, vertex, instance] =
            if chip.ngg_always_packs_primitive { ["v1", "v3", "v4"] } else { ["v2", "v5", "v8"] };
        let all_lanes = if lanes == 32 { "s_mov_b32 exec_lo, -1" } else { "s_mov_b64 exec, -1" };
        let barrier =
            if chip == &GFX1200 { "s_barrier_signal -1\ns_barrier_wait -1" } else { "s_barrier" };
        let names = [
            ("ALL_LANES", all_lanes),
            ("LANES", &lanes.to_string()),
            ("PRIMITIVE", primitive),
            ("VERTEX", vertex),
            ("INSTANCE", instance),
            ("BARRIER", barrier),
        ];
        let text = names.iter().fold(text.to_owned(), |text, (name, new)| text.replace(name, new));
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let encode = |line: &str| match assemble(line, self.target, &|_| None) {
            Ok(assembled) => assembled.bytes,
            Err(error) => panic!("{line}: {error:?}"),
        };
        let bytes: Vec<u8> = lines.flat_map(encode).collect();
        let mut shader = Shader::new(CodeAddress::new(self.map(&bytes)), self.target);
        shader.sgprs = (first_sgpr..).zip(words.iter().copied().map(Sgpr::Word)).collect();
        shader
    }

    /// A vertex shader that loads its outputs from `records`. `middle` runs before its exports.
    /// s10 is the number of records from one instance to the next.
    pub(crate) fn vertex_shader(&mut self, records: &[Record], middle: &str) -> VertexShader {
        let chip = self.target.chip();
        let mut words = vec![self.map(records) as u32, 0, 0, 0];
        let attribute_ring = (!chip.has_param_exports).then(|| {
            let (size, address) = (1 << 15, self.map(&[0u8; 1 << 15]));
            let mut ring = BufferDescriptor::structured(chip, address, 32, 1 << 15);
            (ring.swizzle, ring.index_stride) = (Some(16), 32);
            words.extend(ring.encode().unwrap());
            AttributeRing { address, size, parameters: 2 }
        });
        let parameters = if chip.has_param_exports { PARAMETER_EXPORTS } else { PARAMETER_STORES };
        let text =
            [NUMBER_LANES, ALLOCATE, PROLOGUE, middle, EXPORTS, parameters, "s_endpgm"].join("\n");
        VertexShader {
            outputs: PositionOutputs {
                misc_vector: true,
                distance_vectors: [true, false],
                ..PositionOutputs::default()
            },
            attribute_ring,
            ..VertexShader::new(self.shader(&text, 8, &words))
        }
    }

    /// A pixel shader that interpolates attr0 into v10 to v13, and then runs `end`.
    pub(crate) fn pixel_shader(&mut self, end: &str) -> PixelShader {
        let chip = self.target.chip();
        let load = if chip == &GFX1200 { "ds_param_load" } else { "lds_param_load" };
        let interpolate = |(vgpr, channel): (u32, char)| match chip == &GFX1030 {
            true => format!(
                "v_interp_p1_f32 v{vgpr}, v0, attr0.{channel}
                 v_interp_p2_f32 v{vgpr}, v1, attr0.{channel}\n"
            ),
            false => format!(
                "{load} v9, attr0.{channel}
                 v_interp_p10_f32 v{vgpr}, v9, v0, v9
                 v_interp_p2_f32 v{vgpr}, v9, v1, v{vgpr}\n"
            ),
        };
        let channels: String = (10..).zip("xyzw".chars()).map(interpolate).collect();
        let mut shader =
            self.shader(&format!("s_mov_b32 m0, s0\n{channels}{end}\ns_endpgm"), 0, &[]);
        shader.sgprs.push((0, Sgpr::PrimMask));
        let attributes = vec![AttributeSource::Interpolated(0).into()];
        PixelShader { attributes, can_kill: false, ..PixelShader::new(shader) }
    }

    /// A zeroed surface of the usual size.
    pub(crate) fn surface(&mut self, format: Format, layers: u32) -> SurfaceView {
        let address = self.map(&vec![0u8; (SIZE * SIZE * layers) as usize * format.size()]);
        let surface =
            Surface { size: [SIZE, SIZE, layers], ..Surface::packed(address, format, SIZE, SIZE) };
        SurfaceView { last_layer: layers - 1, ..surface.into() }
    }

    /// A draw of every record, which writes their interpolated colours to a new float target.
    pub(crate) fn draw(&mut self, topology: Topology, records: &[Record]) -> Draw {
        let count = records.len() as u32;
        let input = VertexInput { topology, count, instances: 1, indices: None, index_offset: 0 };
        let geometry = Geometry::Shaded(input.into(), self.vertex_shader(records, "").into());
        let pixel = self.pixel_shader("exp mrt0 v10, v11, v12, v13 done");
        let mut draw = Draw::new((SIZE, SIZE), geometry, pixel);
        draw.targets.colors[0] = Some(ColorTarget::new(self.surface(Format::RGBA32_FLOAT, 1), 0));
        draw
    }

    pub(crate) fn try_run(&self, job: Job) -> Result<Outcome, Error> {
        Runner { budget: 10_000, ..Runner::new(&self.programs) }.run(&[job], &self.memory, None)
    }

    pub(crate) fn run(&self, draw: &Draw) -> Totals {
        self.try_run(Job::Draw(draw.clone().into()))
            .unwrap_or_else(|error| panic!("{error}"))
            .totals
    }

    pub(crate) fn clear(&self, view: SurfaceView, color: [f32; 4]) {
        self.try_run(Job::Clear(Clear { view, color })).unwrap();
    }

    /// The stored bits of a pixel in a view's first layer.
    pub(crate) fn texel(&self, view: SurfaceView, x: u32, y: u32) -> u128 {
        let plane = view.surface.plane(&self.memory, view.level, view.first_layer).unwrap();
        plane.load(plane.locate(x, y))
    }

    pub(crate) fn color(&self, view: SurfaceView, x: u32, y: u32) -> [f32; 4] {
        view.surface.format.decode_color(self.texel(view, x, y))
    }

    /// Each pixel's rounded red as a digit, or a dot for zero.
    pub(crate) fn picture(&self, view: SurfaceView) -> [String; SIZE as usize] {
        let digit = |x, y| match self.color(view, x, y)[0].round() as u32 {
            0 => '.',
            red => char::from_digit(red, 36).unwrap_or('#'),
        };
        std::array::from_fn(|y| (0..SIZE).map(|x| digit(x, y as u32)).collect())
    }

    /// Clears target 0, draws, and returns its picture.
    pub(crate) fn render(&self, draw: &Draw) -> [String; SIZE as usize] {
        self.clear(target(draw), [0.0; 4]);
        self.run(draw);
        self.picture(target(draw))
    }

    /// Clears target 0, draws, and returns the top row of its picture.
    pub(crate) fn top_row(&self, draw: &Draw) -> String {
        let [top, ..] = self.render(draw);
        top
    }
}

/// Where colour target 0 is.
pub(crate) fn target(draw: &Draw) -> SurfaceView {
    draw.targets.colors[0].unwrap().view
}

pub(crate) fn color_state(draw: &mut Draw) -> &mut ColorTarget {
    draw.targets.colors[0].as_mut().unwrap()
}

pub(crate) fn pixel_state(draw: &mut Draw) -> &mut PixelShader {
    draw.pixel.as_mut().unwrap()
}

pub(crate) fn input_state(draw: &mut Draw) -> &mut VertexInput {
    let Geometry::Shaded(input, _) = &mut draw.geometry else { panic!("no vertex shader") };
    input
}

pub(crate) fn vertex_state(draw: &mut Draw) -> &mut VertexShader {
    let Geometry::Shaded(_, shader) = &mut draw.geometry else { panic!("no vertex shader") };
    shader
}

/// Makes attr0 read `source`.
pub(crate) fn read(draw: &mut Draw, source: AttributeSource) {
    pixel_state(draw).attributes[0] = source.into();
}

/// Makes target 0 add up its fragments, so that a pixel drawn twice shows.
pub(crate) fn accumulate(draw: &mut Draw) {
    let add = BlendEquation { src: BlendFactor::One, dst: BlendFactor::One, op: BlendOp::Add };
    color_state(draw).blend = Some(Blend { color: add, alpha: add });
}

/// Splits a picture that is written with spaces between its rows. Missing rows are empty.
pub(crate) fn rows(picture: &str) -> [&str; SIZE as usize] {
    let mut rows = picture.split_whitespace();
    std::array::from_fn(|_| rows.next().unwrap_or("........"))
}

/// Switches on every lane. Leaves the lane's number within its wave in v20 and within its group in
/// v21, the wave's number in s20, and the wave's vertex and primitive counts in s22 and s23.
pub(crate) const NUMBER_LANES: &str = "
    ALL_LANES
    s_bfe_u32 s20, s3, 0x40018
    v_mbcnt_lo_u32_b32 v20, -1, 0
    v_mbcnt_hi_u32_b32 v20, -1, v20
    v_mad_u32_u24 v21, s20, LANES, v20
    s_bfe_u32 s22, s3, 0x80000
    s_bfe_u32 s23, s3, 0x80008";

/// The first wave allocates as many vertices and primitives as s2 allows.
pub(crate) const ALLOCATE: &str = "
    s_bfe_u32 s24, s2, 0x9000c
    s_bfe_u32 s25, s2, 0x90016
    s_lshl_b32 s25, s25, 12
    s_or_b32 m0, s24, s25
    s_cmp_eq_u32 s20, 0
    s_cbranch_scc0 1
    s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)";

impl Gpu {
    /// A draw of `count` vertices that rasterises nothing.
    pub(crate) fn discarded(
        &mut self,
        topology: Topology,
        count: u32,
        shader: VertexShader,
    ) -> Draw {
        let mut draw = self.draw(topology, &[Record::default()]);
        (input_state(&mut draw).count, draw.raster.discard, draw.pixel) = (count, true, None);
        *vertex_state(&mut draw) = shader;
        draw
    }

    pub(crate) fn words(&self, address: u64, count: usize) -> Vec<u32> {
        let mut words = vec![0; count];
        self.memory.read_words(address, &mut words).unwrap();
        words
    }

    pub(crate) fn run_on(&self, threads: usize, draw: &Draw) -> Totals {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| self.run(draw))
    }
}
