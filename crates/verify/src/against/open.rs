//! Opens two listings, with a target and a wave size for each.

use std::path::Path;

use quadwave_isa::{DataType, Location, Registers, slot};
use quadwave_loader::Origin;
use quadwave_report::Error;
use quadwave_scenario::{Options, Scenario};
use quadwave_wave::Located;

/// Opens both files as bare shaders. Each keeps the target and wave size that it shows, and
/// otherwise takes the other's.
pub(super) fn open_both(files: [&Path; 2], options: &Options) -> Result<[Scenario; 2], Error> {
    let open = |file: &Path, options: &Options| match Scenario::open(file, options)? {
        listing if listing.is_bare() => Ok(listing),
        _ => Err(Error::in_file(file, "this is a scenario, and two shaders are needed")),
    };
    let like = |file: &Path, own: Result<Scenario, Error>, other: &Scenario| {
        let origins = own.as_ref().map_or([Origin::Default; 2], |own| {
            [own.shader.chip_origin, own.shader.wave_size_origin]
        });
        let takes_target = origins[0] == Origin::Default;
        let is_relative = takes_target
            || own.as_ref().is_ok_and(|own| own.shader.target.chip() == other.shader.target.chip());
        let mut options = options.clone();
        options.chip = options.chip.or(takes_target.then(|| other.shader.target.chip()));
        let takes_wave_size = origins[1] == Origin::Default
            && is_relative
            && !own.as_ref().is_ok_and(has_narrow_masks);
        options.wave_size = options.wave_size.or(takes_wave_size.then(|| other.wave_size()));
        match own {
            Ok(own)
                if own.shader.target.chip() == other.shader.target.chip()
                    && own.wave_size() == other.wave_size() =>
            {
                Ok(own)
            }
            Ok(own) if !takes_target && !takes_wave_size => Ok(own),
            own => open(file, &options).or(own),
        }
    };
    match files.map(|file| open(file, options)) {
        [Err(error), Err(_)] => Err(error),
        [first @ Err(_), Ok(second)] => Ok([like(files[0], first, &second)?, second]),
        [Ok(first), second] => {
            let second = like(files[1], second, &first)?;
            Ok([like(files[0], Ok(first), &second)?, second])
        }
    }
}

/// Whether the listing writes EXEC with a 32-bit operation, which implies wave32.
fn has_narrow_masks(listing: &Scenario) -> bool {
    let (exec, target) =
        (Location::Scalar(Registers { first: slot::EXEC, count: 1 }), listing.shader.target);
    let is_narrow = |at: &Located| {
        at.instruction.info().source_type() == Some(DataType::B32)
            && at.instruction.writes(target).contains(&exec)
    };
    listing.workload().is_ok_and(|workload| workload.program.instructions().iter().any(is_narrow))
}
