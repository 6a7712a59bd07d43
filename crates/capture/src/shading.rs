//! Finds out whether a draw shades a pixel.

use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_tools::Workload;
use quadwave_wave::{ExecContext, Observer, Program, Stop, Wave};

/// Whether a wave of the draw has a covered lane for the pixel. A helper lane does not count.
pub(crate) fn shades(workload: &Workload, pixel: (u32, u32)) -> Result<bool, Error> {
    let mut is_shaded = false;
    let make = || CoveredLane { pixel, is_found: false };
    workload.execute(Some(Watch::new(Selection::Pixel(pixel.0, pixel.1), make, |()| {
        is_shaded = true
    })))?;
    Ok(is_shaded)
}

struct CoveredLane {
    pixel: (u32, u32),
    is_found: bool,
}

impl Observer for CoveredLane {}

impl Watcher for CoveredLane {
    type Report = ();

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        self.is_found |= wave.coverage().lanes().any(|lane| start.pixel(lane) == Some(self.pixel));
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        wave.run(program, context)
    }

    fn report(&mut self) -> Option<()> {
        std::mem::take(&mut self.is_found).then_some(())
    }
}
