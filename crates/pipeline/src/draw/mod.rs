//! Drawing triangles: each band of the picture is rasterised, shaded and blended by one thread.

mod front_face;
mod inputs;
mod state;

use std::sync::Mutex;

use quadwave_device::Memory;
use quadwave_wave::Wave;

use self::inputs::{InputLayout, primitive_mask};
pub use self::state::{
    COLOR_TARGETS, ColorTarget, DepthTest, Draw, ExportFormat, MAX_SIZE, Packing, Vertex,
};
use crate::group::Group;
use crate::launch::require;
use crate::output::{Canvas, Merger, Pictures};
use crate::raster::{Packer, Scene};
use crate::schedule::{self, NO_PANIC, Part, Plan};
use crate::{Error, Fragment, Launch, Picture, Totals, Watch};

/// The result of a draw.
pub struct Frame {
    /// By target number.
    pub colors: [Option<Picture>; COLOR_TARGETS],
    /// In the red channel, if the draw has a depth test.
    pub depth: Option<Picture>,
    /// Sums over its waves.
    pub totals: Totals,
    /// The first wave that returned to an epilog. Its registers are the shader's result.
    pub returned: Option<Box<Wave>>,
}

impl Draw {
    /// Clears the targets and draws.
    pub fn run(
        &self,
        launch: &Launch,
        memory: &Memory,
        watch: Option<Watch>,
    ) -> Result<Frame, Error> {
        Ok(self.render(None, launch, memory, watch)?.0)
    }

    /// Draws, and also returns every lane that shaded `pixel`, in the order that they were blended.
    pub fn explain(
        &self,
        pixel: (u32, u32),
        launch: &Launch,
        memory: &Memory,
        watch: Option<Watch>,
    ) -> Result<(Frame, Vec<Fragment>), Error> {
        let ((x, y), (width, height)) = (pixel, self.size);
        require!(x < width && y < height, "pixel {x},{y} is outside the {width}x{height} picture");
        self.render(Some(pixel), launch, memory, watch)
    }

    fn render(
        &self,
        explained: Option<(u32, u32)>,
        launch: &Launch,
        memory: &Memory,
        watch: Option<Watch>,
    ) -> Result<(Frame, Vec<Fragment>), Error> {
        launch.validate()?;
        self.validate()?;
        let target = launch.program.target();
        let scene = Scene::new(self, target.wave_size.lanes());
        let shared = Shared {
            draw: self,
            launch,
            scene: &scene,
            inputs: InputLayout::new(self.inputs, launch.program),
            merger: Merger::new(self, &scene, target.generation),
            explained,
            history: Mutex::default(),
            returned: Mutex::default(),
        };
        let mut pictures = Pictures::new(self)?;
        let parts = (0..scene.bands()).zip(pictures.canvases()).map(|(index, canvas)| Band {
            shared: &shared,
            index,
            packer: Packer::new(&scene, index),
            canvas,
            cleared: false,
        });
        let plan = Plan { parts, part_count: scene.bands(), waves_per_group: 1 };
        let totals = schedule::run(plan, launch, memory, watch)?;
        let returned = shared.returned.into_inner().expect(NO_PANIC).map(|(_, wave)| wave);
        let frame = Frame { colors: pictures.colors, depth: pictures.depth, totals, returned };
        Ok((frame, shared.history.into_inner().expect(NO_PANIC)))
    }

    /// The three vertices' values of each attribute. A flat attribute has the first's alone.
    fn parameters(&self, primitive: u32) -> impl Iterator<Item = [[f32; 4]; 3]> {
        let corners = &self.vertices[3 * primitive as usize..][..3];
        (0..corners[0].attributes.len()).map(move |attribute| {
            let values = [0, 1, 2].map(|corner| corners[corner].attributes[attribute]);
            if self.flat.contains(&(attribute as u32)) {
                [values[0], [0.0; 4], [0.0; 4]]
            } else {
                differences(values)
            }
        })
    }
}

/// P0, P10 and P20 of an attribute, from its value at each vertex.
pub(crate) fn differences([p0, p1, p2]: [[f32; 4]; 3]) -> [[f32; 4]; 3] {
    let from_p0 = |p: [f32; 4]| std::array::from_fn(|channel| p[channel] - p0[channel]);
    [p0, from_p0(p1), from_p0(p2)]
}

/// What the bands of a draw have in common.
struct Shared<'a> {
    draw: &'a Draw,
    launch: &'a Launch<'a>,
    scene: &'a Scene,
    inputs: InputLayout,
    merger: Merger<'a>,
    explained: Option<(u32, u32)>,
    history: Mutex<Vec<Fragment>>,
    /// With the index of its band.
    returned: Mutex<Option<(usize, Box<Wave>)>>,
}

struct Band<'a> {
    shared: &'a Shared<'a>,
    index: usize,
    packer: Packer<'a>,
    canvas: Canvas<'a>,
    cleared: bool,
}

impl Part for Band<'_> {
    fn first_wave(&self) -> u64 {
        self.shared.scene.first_wave(self.index)
    }

    fn start(&mut self, group: &mut Group) -> bool {
        let Shared { draw, launch, scene, inputs, merger, .. } = self.shared;
        if !std::mem::replace(&mut self.cleared, true) {
            merger.clear(&mut self.canvas);
        }
        let Some(quads) = self.packer.next_wave() else { return false };
        group.begin(None, quads);
        let member = &mut group.members[0];
        let coverage =
            quads.iter().rev().fold(0, |mask, quad| mask << 4 | u64::from(quad.coverage));
        member.launch_pixels(coverage);
        member.preset_user_sgprs(launch, primitive_mask(quads));
        inputs.fill(member, scene, quads, launch.program.settings().simd);
        let primitives = quads.chunk_by(|a, b| a.primitive == b.primitive);
        member.set_parameters(primitives.map(|run| draw.parameters(run[0].primitive)));
        true
    }

    fn retire(&mut self, group: &Group) {
        let Shared { merger, explained, history, returned, .. } = self.shared;
        let (member, quads) = (&group.members[0], &group.quads[..]);
        if member.returned() {
            let mut first = returned.lock().expect(NO_PANIC);
            if first.as_ref().is_none_or(|(band, _)| *band > self.index) {
                *first = Some((self.index, Box::new(member.wave.clone())));
            }
        }
        match explained.filter(|&pixel| quads.iter().any(|quad| quad.lane_at(pixel).is_some())) {
            None => merger.merge(&mut self.canvas, &member.wave, quads, u64::MAX),
            Some(pixel) => {
                let wave = (self.first_wave() + group.place, &member.wave);
                let history = &mut history.lock().expect(NO_PANIC);
                merger.merge_and_record(&mut self.canvas, wave, quads, pixel, history);
            }
        }
    }
}
