//! Which waves a launch has, and where its pixel waves lie. The page makes its overlays of this.

use quadwave_pipeline::{Quad, Selection, Stage, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_trace::Code;
use quadwave_wave::{Effects, ExecContext, LaneMask, Located, Observer, Program, Stop, Wave};

use super::costs::Costs;
use super::packing::pack;
use crate::execution::JobOutput;
use crate::trace::StageWaves;
use crate::workload::Workload;

/// The most quads that are kept. A draw with more has no overlays.
const MOST_QUADS: usize = 1 << 23;

#[derive(Default)]
pub(super) struct Survey {
    pub waves: u64,
    /// In the order of their first waves.
    pub stages: Vec<StageWaves>,
    /// The instructions that all waves ran, even if the launch stopped.
    pub instructions: u64,
    /// The most waves in one workgroup.
    pub group_size: u64,
    /// The least and greatest column and row that a quad has.
    pub bounds: Option<[u32; 4]>,
    /// The number, quad count and cycles of each pixel wave.
    pixel_waves: Vec<[u32; 3]>,
    /// Their quads, in turn.
    quads: Vec<SurveyedQuad>,
    /// The draw is past [`MOST_QUADS`].
    is_cut: bool,
}

struct SurveyedQuad {
    x: u16,
    y: u16,
    covered: u8,
    /// The covered lanes that the shader did not discard.
    kept: u8,
    primitive: u32,
}

/// What one wave did.
struct SurveyedWave {
    number: u64,
    stage: Stage,
    quads: Vec<Quad>,
    kept: u64,
    cycles: f64,
    instructions: u64,
}

/// Sums the costs along a pixel wave's path, and lets other waves run at full speed.
struct Surveyor<'a> {
    code: &'a Code,
    costs: &'a Costs,
    /// A wave that is known to use up its budget. Its group is not run again.
    endless: Option<u64>,
    /// If not, the pipeline takes no notice of the valid mask.
    can_kill: bool,
    waves: Vec<SurveyedWave>,
    /// The index in `code` at which the running program begins.
    first_index: usize,
}

impl Observer for Surveyor<'_> {
    fn enter_program(&mut self, program: &Program) -> bool {
        self.code.first_index(program).map(|first| self.first_index = first).is_some()
    }

    fn after(&mut self, at: &Located, _wave: &Wave, _effects: &Effects) {
        self.waves[0].cycles += self.costs.of(self.first_index + at.index, 1);
    }

    fn skip_block(&mut self, at: &Located, _wave: &Wave) -> usize {
        self.costs.straight[self.first_index + at.index] as usize
    }

    fn after_block(&mut self, from: &Located, _exec: LaneMask, _wave: &Wave) {
        let first = self.first_index + from.index;
        self.waves[0].cycles += self.costs.of(first, self.costs.straight[first] as usize);
    }
}

impl Watcher for Surveyor<'_> {
    type Report = Vec<SurveyedWave>;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        let (number, stage, quads) = (start.number, start.stage, start.quads.to_vec());
        let (kept, cycles, instructions) = (start.coverage, 0.0, 0);
        self.waves.push(SurveyedWave { number, stage, quads, kept, cycles, instructions });
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        if self.waves.iter().any(|own| Some(own.number) == self.endless) {
            self.waves.iter_mut().for_each(|own| own.instructions = wave.fuel());
            return Stop::OutOfFuel;
        }
        match self.waves[0].quads.is_empty() {
            true => wave.run(program, context),
            false => wave.run_observed(program, context, self),
        }
    }

    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop) {
        let own = &mut self.waves[member];
        own.instructions = own.instructions.max(wave.executed());
        match stop {
            Stop::Ended if self.can_kill => own.kept &= wave.exports().valid().bits(),
            // The absent epilog would export under the EXEC that it is handed.
            Stop::Returned => own.kept &= wave.exec().bits(),
            _ => {}
        }
    }

    fn report(&mut self) -> Option<Self::Report> {
        Some(std::mem::take(&mut self.waves))
    }
}

impl Survey {
    pub(super) fn take(
        workload: &Workload,
        code: &Code,
        costs: &Costs,
        endless: Option<u64>,
    ) -> Result<(Self, JobOutput), Error> {
        let mut survey = Self::default();
        let pixel = workload.draw().and_then(|draw| draw.pixel.as_ref());
        let can_kill = pixel.is_some_and(|pixel| pixel.can_kill);
        let make =
            || Surveyor { code, costs, endless, can_kill, waves: Vec::new(), first_index: 0 };
        let collect = |group: Vec<SurveyedWave>| {
            survey.group_size = survey.group_size.max(group.len() as u64);
            group.into_iter().for_each(|wave| survey.add(&wave));
        };
        let output = workload.execute(Some(Watch::new(Selection::All, make, collect)))?.output;
        Ok((survey, output))
    }

    fn add(&mut self, wave: &SurveyedWave) {
        let &SurveyedWave { number, stage, ref quads, kept, cycles, instructions } = wave;
        self.waves = number + 1;
        self.instructions = self.instructions.saturating_add(instructions);
        StageWaves::count(&mut self.stages, number, stage);
        for quad in quads {
            let (x, y) = quad.pixel(0);
            let [left, top, right, bottom] = self.bounds.unwrap_or([x, y, x, y]);
            self.bounds = Some([left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]);
        }
        self.is_cut |= self.quads.len() + quads.len() > MOST_QUADS;
        if !self.is_cut && !quads.is_empty() {
            self.pixel_waves.push([number as u32, quads.len() as u32, cycles.round() as u32]);
            self.quads.extend(quads.iter().enumerate().map(|(index, quad)| {
                let &Quad { x, y, coverage: covered, primitive, .. } = quad;
                SurveyedQuad { x, y, covered, kept: (kept >> (4 * index)) as u8 & 0xf, primitive }
            }));
        }
    }

    /// The number of waves, then each column of the waves and of the quads in turn. Columns that
    /// rise hold differences, which compress well.
    pub(super) fn to_packed(&self) -> Option<String> {
        fn differences(column: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
            column.scan(0, |last, word| Some(word.wrapping_sub(std::mem::replace(last, word))))
        }
        if self.is_cut {
            return None;
        }
        let (waves, quads) = (self.pixel_waves.iter(), self.quads.iter());
        let mut words = vec![waves.len() as u32];
        words.extend(differences(waves.clone().map(|wave| wave[0])));
        words.extend([1, 2].into_iter().flat_map(|word| waves.clone().map(move |wave| wave[word])));
        words.extend(differences(
            quads.clone().map(|own| u32::from(own.x) | u32::from(own.y) << 16),
        ));
        words.extend(quads.clone().map(|own| u32::from(own.covered | own.kept << 4)));
        words.extend(differences(quads.map(|own| own.primitive)));
        Some(pack(&words))
    }
}
