//! Legacy transform feedback. The hardware only counts: it tells each wave of the VS stage how many
//! of its vertices to store, and where.

use crate::geometry_totals::GeometryTotals;
use crate::job::legacy::{Streamout, StreamoutBuffer};

/// The vertices that one wave stores. They are in its first lanes.
#[derive(Clone, Copy, Default)]
pub(super) struct Reservation {
    /// How many vertices the stream has stored before them, in this draw.
    pub first: u32,
    pub count: u32,
}

/// How far each stream has got in one draw.
pub(super) struct StreamoutCounter<'a> {
    state: &'a Streamout,
    stored_vertices: [u32; 4],
}

impl<'a> StreamoutCounter<'a> {
    pub(super) fn new(state: &'a Streamout) -> Self {
        Self { state, stored_vertices: [0; 4] }
    }

    /// The numbers of a stream's buffers.
    pub(super) fn buffers(&self, stream: usize) -> impl Iterator<Item = usize> + use<> {
        let enabled = self.state.streams[stream].unwrap_or(0);
        (0..4).filter(move |buffer| enabled >> buffer & 1 != 0)
    }

    /// Reserves room for as many whole primitives, of `corners` vertices each, as every buffer of
    /// the stream can hold.
    pub(super) fn reserve(
        &mut self,
        stream: usize,
        primitives: u32,
        corners: u32,
        totals: &mut GeometryTotals,
    ) -> Reservation {
        if self.state.streams[stream].is_none() {
            return Reservation::default();
        }
        let first = self.stored_vertices[stream];
        let capacity = |buffer: usize| {
            let StreamoutBuffer { offset, size, stride } = self.state.buffers[buffer];
            size.saturating_sub(offset).checked_div(stride)
        };
        let capacity = self.buffers(stream).filter_map(capacity).min().unwrap_or(0);
        let written = primitives.min((capacity - first) / corners);
        let count = written * corners;
        self.stored_vertices[stream] += count;
        totals.streams[stream].generated += u64::from(primitives);
        totals.streams[stream].written += u64::from(written);
        for buffer in self.buffers(stream) {
            let advance = &mut totals.streamout_advance[buffer];
            *advance = advance.wrapping_add(count * self.state.buffers[buffer].stride);
        }
        Reservation { first, count }
    }
}
