//! Refusing state of the stages before the rasteriser that no GPU could run.

use super::assembly::MAX_PATCH_POINTS;
use super::groups::MAX_GROUP_LANES;
use crate::error::{Error, require};
use crate::job::geometry::{GeometryShader, Topology, VertexInput, VertexShader};
use crate::job::legacy::Legacy;
use crate::job::tessellation::{Domain, Tessellation, TessellatorOutput};

/// The most parameters that a vertex shader can output.
const MAX_PARAMETERS: usize = 32;

/// The most instances of a geometry shader. Its lanes get their number in five bits.
const MAX_INSTANCES: u32 = 32;

pub(super) fn validate(
    input: &VertexInput,
    shader: &VertexShader,
    parameters: usize,
) -> Result<(), Error> {
    let chip = shader.shader.target.chip();
    if !chip.has_ngg {
        return Err(Error::Unsupported(format!("vertex shaders need NGG, which {chip} lacks")));
    }
    if shader.legacy.is_none() || shader.geometry_shader.is_some() {
        let (vertices, primitives) = (shader.group_vertices, shader.group_primitives);
        let least = match shader.geometry_shader {
            Some(_) => 1,
            None => shader.output_type(input.topology).vertex_count() as u32,
        };
        require!(
            (least..=MAX_GROUP_LANES).contains(&vertices)
                && (1..=MAX_GROUP_LANES).contains(&primitives),
            "an NGG group cannot have {vertices} vertices and {primitives} primitives"
        );
    }
    require!(
        parameters <= MAX_PARAMETERS,
        "an attribute reads parameter {}, but there are only {MAX_PARAMETERS}",
        parameters - 1
    );
    let index_size = input.indices.map_or(4, |buffer| buffer.index_size);
    require!(matches!(index_size, 1 | 2 | 4), "an index cannot have {index_size} bytes");
    require!(
        (input.topology == Topology::PatchList) == shader.tessellation.is_some(),
        "tessellation needs patches, and patches need tessellation"
    );
    shader.tessellation.as_ref().map_or(Ok(()), validate_tessellation)?;
    shader.geometry_shader.map_or(Ok(()), |gs| validate_geometry_shader(gs, shader))?;
    shader.legacy.as_ref().map_or(Ok(()), |legacy| validate_legacy(legacy, shader))
}

fn validate_tessellation(state: &Tessellation) -> Result<(), Error> {
    let Tessellation { input_points, output_points, group_patches, tessellator, .. } = *state;
    let fits = |points: u32| {
        (1..=MAX_PATCH_POINTS).contains(&points)
            && (1..=MAX_GROUP_LANES / points).contains(&group_patches)
    };
    require!(
        fits(input_points) && fits(output_points),
        "a hull group cannot have {group_patches} patches of {input_points} input and \
         {output_points} output points"
    );
    let (domain, output) = (tessellator.domain, tessellator.output);
    require!(
        output == TessellatorOutput::Points
            || (output == TessellatorOutput::Lines) == (domain == Domain::Isolines),
        "the tessellator cannot give the output {output:?} in the domain {domain:?}"
    );
    Ok(())
}

fn validate_geometry_shader(gs: GeometryShader, shader: &VertexShader) -> Result<(), Error> {
    let GeometryShader { max_vertices, instances, group_per_instance, .. } = gs;
    require!(
        (1..=MAX_INSTANCES).contains(&instances),
        "a geometry shader has from 1 to {MAX_INSTANCES} instances, not {instances}"
    );
    let lanes = shader.group_primitives * if group_per_instance { 1 } else { instances };
    let fits = match shader.legacy {
        Some(_) => lanes <= MAX_GROUP_LANES && max_vertices <= 1024 && !group_per_instance,
        None => lanes.saturating_mul(max_vertices.max(1)) <= MAX_GROUP_LANES,
    };
    require!(fits, "a geometry group cannot have {lanes} lanes of {max_vertices} vertices each");
    Ok(())
}

fn validate_legacy(legacy: &Legacy, shader: &VertexShader) -> Result<(), Error> {
    let chip = shader.shader.target.chip();
    require!(chip.has_legacy_geometry, "{chip} has no VS stage");
    require!(legacy.sgprs.user_sgprs <= 32, "the VS stage has at most 32 user SGPRs");
    require!(
        legacy.copy.is_some() == shader.geometry_shader.is_some(),
        "without NGG, a geometry shader needs a copy shader, and a copy shader a geometry shader"
    );
    let ends = legacy.copy.as_ref().map_or([0; 4], |copy| copy.stream_ends);
    require!(
        ends.is_sorted() && ends[3] < 1 << 15,
        "the streams of the GSVS ring cannot end at the words {ends:?}"
    );
    Ok(())
}
