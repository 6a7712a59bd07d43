//! Settles how large a launch is.

use std::path::Path;

use ::spirv::{BuiltIn, Dim};
use quadwave_report::{Error, words};
use quadwave_tools::picture::limits::check_picture_size;

use super::given::Inputs;
use super::images;
use crate::spirv::interface::Interface;

/// RADV's limits.
const MOST_GROUP_INVOCATIONS: u64 = 1024;
const MOST_GROUPS_A_SIDE: u32 = 65_535;

/// The side of the image that a compute shader covers, if it is given none.
const IMAGE_SIDE: u32 = 64;

pub(super) struct Extent {
    /// The picture, or the first two sides of a dispatch in invocations.
    pub size: (u32, u32),
    pub groups: [u32; 3],
    /// `None` for a draw.
    pub invocations: Option<u64>,
    /// What was assumed, if the user stated no extent.
    pub assumption: Option<String>,
}

impl Extent {
    pub(super) fn of_draw(inputs: &Inputs, default: (u32, u32)) -> Result<Self, String> {
        if inputs.groups.is_some() {
            return Err("a fragment shader has a size, and no workgroups".into());
        }
        let size @ (width, height) = inputs.size.unwrap_or(default);
        check_picture_size(width, height)?;
        let assumption = inputs.size.is_none().then(|| format!("the picture is {width}x{height}"));
        Ok(Self { size, groups: [1; 3], invocations: None, assumption })
    }

    /// `group` is the size of a workgroup.
    pub(super) fn of_dispatch(
        file: &Path,
        interface: &Interface,
        inputs: &Inputs,
        group: [u32; 3],
    ) -> Result<Self, Error> {
        let product =
            |sides: [u32; 3]| sides.map(u64::from).into_iter().fold(1, u64::saturating_mul);
        if !(1..=MOST_GROUP_INVOCATIONS).contains(&product(group)) {
            let cause = format!(
                "a workgroup has from 1 to {MOST_GROUP_INVOCATIONS} invocations, not {}",
                product(group)
            );
            return Err(Error::in_file(file, cause));
        }
        let is_stated = inputs.size.is_some() || inputs.groups.is_some();
        let covered = if is_stated { inputs.size } else { image_to_cover(interface, inputs)? };
        let covering =
            covered.map(|(width, height)| [width.div_ceil(group[0]), height.div_ceil(group[1]), 1]);
        let groups @ [x, y, z] = inputs.groups.or(covering).unwrap_or([1; 3]);
        if groups.iter().any(|side| !(1..=MOST_GROUPS_A_SIDE).contains(side)) {
            let cause = format!(
                "a dispatch has from 1 to {MOST_GROUPS_A_SIDE} workgroups a side, not {x},{y},{z}"
            );
            return Err(Error::in_file(file, cause));
        }
        let size = covered.unwrap_or((x * group[0], y * group[1]));
        let count = words::count(product(groups), "workgroup");
        Ok(Self {
            size,
            groups,
            invocations: Some(product([size.0, size.1, z * group[2]])),
            assumption: (!is_stated).then(|| format!("the dispatch is {x},{y},{z}: {count}")),
        })
    }
}

/// The size of the image that a compute shader works on, if it looks to work on one. Otherwise one
/// workgroup is run, since a shader that was written for one would race with a second.
fn image_to_cover(interface: &Interface, inputs: &Inputs) -> Result<Option<(u32, u32)>, Error> {
    let used = interface.variables.iter().filter(|variable| variable.is_used);
    let has_image = (used.filter_map(|variable| variable.kind.image()))
        .any(|image| image.is_storage && !matches!(image.dim, Dim::DimBuffer | Dim::Dim1D));
    let knows_place =
        interface.uses(BuiltIn::GlobalInvocationId) || interface.uses(BuiltIn::WorkgroupId);
    if !(has_image && knows_place) {
        return Ok(None);
    }
    let picture = inputs.textures.first().map(images::read).transpose()?;
    Ok(Some(picture.map_or((IMAGE_SIDE, IMAGE_SIDE), |picture| picture.size)))
}
