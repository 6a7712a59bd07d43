//! A launch in a few words, by which a user can pick it from a list.

use quadwave_pipeline::{Draw, Job};
use quadwave_report::{Error, words};

use crate::format::{Ending, Request};
use crate::prepare::job;
use crate::reader::Capture;

/// Such as `36 vertices to 500x500, colour and depth, pixel shader at 0x1000`.
pub fn describe(capture: &Capture, number: u64) -> Result<String, Error> {
    let launch = capture.launch(number)?;
    let job = match job(capture, &launch) {
        Ok(job) => job,
        Err(cause) => return Ok(cause.message),
    };
    let axes = |[x, y, z]: [u32; 3]| format!("{x}x{y}x{z}");
    let work = match (&job, launch.request) {
        (Job::Draw(draw), Request::Draw { vertices, instances, .. }) => {
            describe_draw(draw, vertices, instances)
        }
        (Job::Dispatch(grid), _) => {
            format!("{} groups of {}", axes(grid.groups), axes(grid.group_size))
        }
        _ => String::new(),
    };
    let shader = job
        .shaders()
        .pop()
        .map(|(stage, shader)| format!(", {stage} shader at {:#x}", shader.code.entry));
    let ending = match launch.ending {
        Ending::Finished(_) => "",
        Ending::Faulted => "; faulted",
        Ending::Unfinished => "; did not finish",
    };
    Ok(format!("{work}{}{ending}", shader.unwrap_or_default()))
}

fn describe_draw(draw: &Draw, vertices: u32, instances: u32) -> String {
    let targets = &draw.targets;
    let colors = targets.colors.iter().flatten().count();
    let (width, height) = (targets.colors.iter().flatten().map(|color| color.view))
        .chain(targets.depth.map(|depth| depth.view))
        .map(|view| view.surface.level_size(view.level))
        .fold(draw.size, |(width, height), [x, y, _]| (width.min(x), height.min(y)));
    let parts = [
        Some(format!("{vertices} {}", if vertices == 1 { "vertex" } else { "vertices" })),
        (instances > 1).then(|| words::count(instances, "instance")),
        (colors > 0 || targets.depth.is_some()).then(|| format!("{width}x{height}")),
        (colors > 0).then(|| words::count(colors, "colour target")),
        targets.depth.map(|_| "depth".into()),
        targets.stencil.map(|_| "stencil".into()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
