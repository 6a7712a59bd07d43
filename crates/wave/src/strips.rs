//! The strips that the lanes of a legacy geometry shader announce with the message MSG_GS.

use crate::mask::LaneMask;

/// The most vertices that one lane may emit to a stream (VGT_GS_MAX_VERT_OUT).
pub(crate) const MAX_EMITTED: u16 = 1024;

/// For each stream of each lane, how many vertices it had emitted at the end of each strip. The
/// last strip is still open.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strips(Vec<[Vec<u16>; 4]>);

impl Strips {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds a vertex to each lane's open strip. Returns false if a lane has emitted too many.
    pub(crate) fn emit(&mut self, lanes: LaneMask, stream: usize) -> bool {
        self.0.resize_with(64, Default::default);
        lanes.lanes().all(|lane| {
            let ends = &mut self.0[lane][stream];
            let end = ends.pop().unwrap_or(0) + 1;
            ends.push(end);
            end <= MAX_EMITTED
        })
    }

    /// Closes each lane's open strip, unless it is empty.
    pub(crate) fn cut(&mut self, lanes: LaneMask, stream: usize) {
        self.0.resize_with(64, Default::default);
        for lane in lanes.lanes() {
            let ends = &mut self.0[lane][stream];
            if let Some(&end) = ends.last().filter(|&&end| !ends.ends_with(&[end, end])) {
                ends.push(end);
            }
        }
    }

    pub(crate) fn ends(&self, lane: usize, stream: usize) -> &[u16] {
        self.0.get(lane).map_or(&[], |streams| &streams[stream])
    }
}
