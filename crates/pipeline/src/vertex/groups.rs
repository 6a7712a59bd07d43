//! Dealing primitives, and the vertices that they use, out to groups of waves.

use rustc_hash::FxHashMap;

use super::input::{InputPrimitive, InputVertex, PrimitiveSource, PrimitiveTraits};
use crate::error::Error;
use crate::geometry_totals::GeometryTotals;
use crate::job::geometry::{GeometryShader, VertexShader};

/// The most lanes in a group.
pub(super) const MAX_GROUP_LANES: u32 = 256;

/// A primitive within its group.
#[derive(Clone, Copy)]
pub(super) struct GroupPrimitive {
    pub traits: PrimitiveTraits,
    /// The lane of each vertex, counted through the group's waves. Those that it lacks are zero.
    pub lanes: [u8; 6],
    /// Which instance of the geometry shader runs for it.
    pub invocation: u32,
}

/// The inputs of one group. Lane n has the nth vertex and the nth primitive, if they exist.
#[derive(Clone, Default)]
pub(super) struct InputGroup {
    pub vertices: Vec<InputVertex>,
    pub primitives: Vec<GroupPrimitive>,
}

/// How much a group may take. It always takes one primitive.
#[derive(Clone, Copy)]
pub(super) struct GroupLimits {
    pub vertices: u32,
    pub primitives: u32,
    /// A vertex that recurs gets one lane.
    pub reuses_vertices: bool,
}

impl GroupLimits {
    /// The limits of a group on the GS stage.
    pub(super) fn of(shader: &VertexShader) -> Self {
        Self {
            vertices: shader.group_vertices,
            primitives: shader.group_primitives,
            reuses_vertices: shader.reuse_vertices,
        }
    }

    /// Fills up to `count` groups from the primitives that are ready.
    pub(super) fn take(
        self,
        source: &mut dyn PrimitiveSource,
        count: usize,
    ) -> Result<Vec<InputGroup>, Error> {
        std::iter::from_fn(|| self.take_one(source).transpose()).take(count).collect()
    }

    fn take_one(self, source: &mut dyn PrimitiveSource) -> Result<Option<InputGroup>, Error> {
        let (mut group, mut lane_of) = (InputGroup::default(), FxHashMap::default());
        while let Some(input) = source.ready()?.pop_front_if(|input| self.admit(&group, input)) {
            let mut lanes = [0; 6];
            for (corner, &vertex) in input.vertices.iter().enumerate() {
                let mut add = || {
                    group.vertices.push(vertex);
                    (group.vertices.len() - 1) as u8
                };
                let lane = match self.reuses_vertices {
                    true => *lane_of.entry(vertex).or_insert_with(add),
                    false => add(),
                };
                // A patch may have more vertices, which lie in consecutive lanes.
                if let Some(slot) = lanes.get_mut(corner) {
                    *slot = lane;
                }
            }
            group.primitives.push(GroupPrimitive { traits: input.traits, lanes, invocation: 0 });
        }
        Ok(Some(group).filter(|group| !group.primitives.is_empty()))
    }

    /// A wave has one offset into the off-chip ring, so a group's patches share a hull group.
    fn admit(self, group: &InputGroup, input: &InputPrimitive) -> bool {
        group.primitives.is_empty()
            || group.primitives.len() < self.primitives as usize
                && group.vertices.len() + input.vertices.len() <= self.vertices as usize
                && group.offchip() == input.traits.offchip
    }
}

impl InputGroup {
    pub(super) fn offchip(&self) -> u32 {
        self.primitives.first().map_or(0, |primitive| primitive.traits.offchip)
    }

    /// How many lanes have an input.
    pub(super) fn input_lanes(&self) -> usize {
        self.vertices.len().max(self.primitives.len())
    }

    /// Repeats each primitive for each instance of a geometry shader: in this group, or in a group
    /// for each instance.
    pub(super) fn instanced(self, shader: GeometryShader) -> impl Iterator<Item = Self> {
        let per_group = if shader.group_per_instance { 1 } else { shader.instances };
        (0..shader.instances).step_by(per_group as usize).map(move |first| {
            let repeat = |&primitive: &GroupPrimitive| {
                (first..first + per_group)
                    .map(move |invocation| GroupPrimitive { invocation, ..primitive })
            };
            let primitives = self.primitives.iter().flat_map(repeat).collect();
            Self { vertices: self.vertices.clone(), primitives }
        })
    }

    /// Counts the invocations of the shaders that `shader.shader` merges.
    pub(super) fn count_invocations(&self, shader: &VertexShader, totals: &mut GeometryTotals) {
        match shader.tessellation {
            Some(_) => totals.domain_invocations += self.vertices.len() as u64,
            None => totals.vertex_invocations += self.vertices.len() as u64,
        }
        if shader.geometry_shader.is_some() {
            totals.geometry_invocations += self.primitives.len() as u64;
        }
    }
}
