//! The whole register table.

use super::layout::Row;
use super::{compute, geometry, legacy, output, pixel, raster, streamout, tessellation};

pub(super) const SECTIONS: &[&[Row]] = &[
    compute::DISPATCH,
    geometry::GEOMETRY,
    geometry::UNUSED_BY_DRAWS,
    tessellation::TESSELLATION,
    legacy::LEGACY,
    streamout::STREAMOUT,
    streamout::OPAQUE_DRAW,
    raster::RASTER,
    pixel::PIXEL_SHADER,
    pixel::PIXEL_INPUT,
    output::OUTPUT,
    output::DEPTH_SURFACE,
    output::COLOR_TARGET,
];

#[cfg(test)]
mod tests {
    use super::SECTIONS;
    use crate::registers::file::RegisterFile;
    use crate::registers::layout::{RegisterMap, Treatment};

    #[test]
    fn each_refused_field_is_refused_by_its_name() {
        let mut checked = 0;
        for map in RegisterMap::ALL {
            for row in SECTIONS.iter().copied().flatten() {
                for &(field, treatment) in row.fields {
                    let Treatment::Refused(feature) = treatment else { continue };
                    let last = field.at(row.register.count as usize - 1);
                    let mut registers = RegisterFile::new(map);
                    registers.write_register_of(last, field.mask.get(map).unwrap_or(0));
                    if registers.try_get(last).is_some() {
                        let message =
                            registers.audit(std::slice::from_ref(row)).unwrap_err().message;
                        assert!(message.contains(&format!("{feature} ({last} = ")), "{message}");
                        checked += 1;
                    }
                }
            }
        }
        assert!(checked > 200, "{checked}");
    }

    #[test]
    fn the_state_after_clear_state_passes_every_audit() {
        for map in [RegisterMap::Gfx103, RegisterMap::Gfx11] {
            let mut registers = RegisterFile::new(map);
            registers.clear_context();
            SECTIONS.iter().for_each(|section| registers.audit(section).unwrap());
        }
    }

    #[test]
    fn the_manual_gives_every_reason_for_ignoring_a_field() {
        let manual = include_str!("../../../../docs/packets.md");
        for (field, treatment) in SECTIONS.iter().copied().flatten().flat_map(|row| row.fields) {
            if let Treatment::Ignored(reason) = treatment {
                assert!(manual.contains(&reason[1..]), "docs/packets.md lacks {field}: {reason}");
            }
        }
    }
}
