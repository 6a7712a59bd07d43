//! What the stages before the rasteriser count, for queries and for later draws.

use std::ops::AddAssign;

use quadwave_wave::GDS_WORDS;

/// What draws add to the counters of the geometry engine and of GDS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GeometryTotals {
    /// Indices read, except those that restart a strip.
    pub input_vertices: u64,
    /// Primitives or patches assembled. A quad or a polygon is one.
    pub input_primitives: u64,
    /// Runs of the vertex shader.
    pub vertex_invocations: u64,
    /// Patches that ran through the hull shader.
    pub patches: u64,
    /// Runs of the tessellation evaluation shader.
    pub domain_invocations: u64,
    /// Runs of the geometry shader.
    pub geometry_invocations: u64,
    /// Primitives that the geometry shader output.
    pub geometry_primitives: u64,
    /// Primitives that reached the clipper.
    pub clipper_invocations: u64,
    /// NGG groups, each of which takes an ordered ID.
    pub ngg_groups: u64,
    /// The primitives of each stream of legacy transform feedback.
    pub streams: [StreamTotals; 4],
    /// How far each buffer's offset moved: VGT_STRMOUT_BUFFER_OFFSET on the legacy stages, and
    /// GDS_STRMOUT_DWORDS_WRITTEN with NGG. It wraps.
    pub streamout_advance: [u32; 4],
    /// What was added to each word of GDS. It wraps.
    pub gds: [u32; GDS_WORDS],
}

/// The primitives of one stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamTotals {
    /// All of them.
    pub generated: u64,
    /// Those for which every buffer had room.
    pub written: u64,
}

impl AddAssign for GeometryTotals {
    fn add_assign(&mut self, other: Self) {
        self.input_vertices += other.input_vertices;
        self.input_primitives += other.input_primitives;
        self.vertex_invocations += other.vertex_invocations;
        self.patches += other.patches;
        self.domain_invocations += other.domain_invocations;
        self.geometry_invocations += other.geometry_invocations;
        self.geometry_primitives += other.geometry_primitives;
        self.clipper_invocations += other.clipper_invocations;
        self.ngg_groups += other.ngg_groups;
        for (stream, more) in self.streams.iter_mut().zip(other.streams) {
            stream.generated += more.generated;
            stream.written += more.written;
        }
        let words = self.streamout_advance.iter_mut().chain(&mut self.gds);
        for (word, more) in words.zip(other.streamout_advance.into_iter().chain(other.gds)) {
            *word = word.wrapping_add(more);
        }
    }
}
