//! DWARF's line tables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gimli::{AttributeValue, Dwarf, EndianSlice, LittleEndian, Unit};

use crate::source_map::LineRow;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// The rows of every unit. `section` gives a section's relocated bytes, by its name.
pub(crate) fn line_rows(section: impl Fn(&str) -> Vec<u8>) -> gimli::Result<Vec<LineRow>> {
    let sections = gimli::DwarfSections::load(|id| Ok::<_, gimli::Error>(section(id.name())))?;
    let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
    let (mut units, mut rows) = (dwarf.units(), Vec::new());
    while let Some(header) = units.next()? {
        add_unit(&dwarf, &dwarf.unit(header)?, &mut rows)?;
    }
    // One function's end may be the next one's start, which must win.
    rows.sort_by_key(|row| (row.0, row.1.is_some()));
    Ok(rows)
}

fn add_unit<'a>(
    dwarf: &Dwarf<Reader<'a>>,
    unit: &Unit<Reader<'a>>,
    rows: &mut Vec<LineRow>,
) -> gimli::Result<()> {
    let Some(program) = unit.line_program.clone() else { return Ok(()) };
    let text = |bytes: Reader| PathBuf::from(&*String::from_utf8_lossy(bytes.slice()));
    let path = |value: AttributeValue<Reader<'a>>| dwarf.attr_string(unit, value).map(text);
    let header = program.header();
    // Files count from 0 in DWARF 5, and from 1 before.
    let files = (0..=header.file_names().len() as u64).map(|index| {
        let file = header.file(index)?;
        let mut whole = unit.comp_dir.map(text).unwrap_or_default();
        if let Some(directory) = file.directory(header).filter(|_| file.directory_index() != 0) {
            whole.push(path(directory).ok()?);
        }
        Some(Arc::<Path>::from(whole.join(path(file.path_name()).ok()?)))
    });
    let files = Vec::from_iter(files);
    let mut table = program.rows();
    while let Some((_, row)) = table.next_row()? {
        let Ok(offset) = u32::try_from(row.address()) else { continue };
        let file = files.get(row.file_index() as usize).cloned().flatten();
        let line = row.line().map_or(0, |line| line.get() as u32);
        rows.push((offset, file.filter(|_| !row.end_sequence()).map(|file| (file, line))));
    }
    Ok(())
}
