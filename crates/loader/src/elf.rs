//! Relocatable objects and code objects.

use std::ops::Range;

use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{
    Endianness, Object as _, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable,
    Relocation, RelocationFlags, RelocationTarget, SectionKind, SymbolKind,
};

use crate::error::{Cause, LoadResult, Problem};
use crate::limits::{MAX_BYTES, too_large};
use crate::link::{OffsetTable, Section, SectionContents};
use crate::metadata::descriptor::{Descriptor, LEGACY_HEADER_SIZE};
use crate::object::Object;
use crate::options::Options;
use crate::{dwarf, link};

type Elf<'a> = ElfFile64<'a, Endianness>;

const MACHINE: u16 = 224;
const MESA_ABI: u8 = 66;
const LEGACY_KERNEL_SYMBOL: u8 = 10;
const LEGACY_ISA_NOTE: u32 = 3;
const METADATA_NOTE: u32 = 32;

#[rustfmt::skip]
const CHIPS: &[(u8, &str)] = &[
    (0x2c, "gfx900"), (0x2d, "gfx902"), (0x31, "gfx909"), (0x32, "gfx90c"), (0x36, "gfx1030"),
    (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"), (0x3e, "gfx1034"), (0x3d, "gfx1035"),
    (0x45, "gfx1036"), (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"),
    (0x48, "gfx1200"), (0x4e, "gfx1201"), (0x51, "gfx9-generic"), (0x53, "gfx10-3-generic"),
    (0x54, "gfx11-generic"), (0x59, "gfx12-generic"),
    // The rest are refused by name.
    (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"), (0x22, "gfx700"), (0x23, "gfx701"),
    (0x24, "gfx702"), (0x25, "gfx703"), (0x26, "gfx704"), (0x3b, "gfx705"), (0x28, "gfx801"),
    (0x29, "gfx802"), (0x2a, "gfx803"), (0x3c, "gfx805"), (0x2b, "gfx810"), (0x2e, "gfx904"),
    (0x2f, "gfx906"), (0x30, "gfx908"), (0x3f, "gfx90a"), (0x4c, "gfx942"), (0x4f, "gfx950"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"), (0x43, "gfx1150"),
    (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"), (0x49, "gfx1250"), (0x5a, "gfx1251"),
    (0x52, "gfx10-1-generic"), (0x5f, "gfx9-4-generic"),
];

impl From<object::Error> for Problem {
    fn from(error: object::Error) -> Self {
        Self::invalid(format!("the ELF file is damaged: {error}"))
    }
}

pub(crate) fn is_for_gpu(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF") && bytes.get(18..20) == Some(&MACHINE.to_le_bytes())
}

/// Whether the file's header names a machine other than an AMD GPU.
pub(crate) fn is_for_host(bytes: &[u8]) -> bool {
    bytes.get(18..20).is_some_and(|machine| machine != MACHINE.to_le_bytes())
}

/// The section in which a HIP program keeps its GPU code.
pub(crate) fn hip_fatbin(bytes: &[u8]) -> Option<&[u8]> {
    Elf::parse(bytes).ok()?.section_by_name(".hip_fatbin")?.data().ok()
}

/// Loads and links an ELF file for an AMD GPU.
pub(crate) fn object(bytes: &[u8], options: &Options) -> LoadResult<Object> {
    let elf = Elf::parse(bytes)?;
    let (os_abi, machine) = (bytes[7], bytes[48]);
    let chip = CHIPS.iter().find(|chip| chip.0 == machine).map(|chip| chip.1.to_owned());
    let chip = chip
        .or(legacy_chip(&elf, bytes)?)
        .unwrap_or_else(|| format!("EF_AMDGPU_MACH {machine:#x}"));
    let mut object = Object::new(crate::object::choose_chip(Some(&chip), options)?);
    object.metadata.is_mesa = os_abi == MESA_ABI;
    let starts = place_sections(&elf, &mut object)?;
    let linker = Linker { elf: &elf, starts };
    linker.read_symbols(&mut object)?;
    linker.relocate(&mut object)?;
    read_metadata(&elf, bytes, &mut object)?;
    // Debug information changes no result, so damage to it only loses the source lines.
    let debug_section = |name: &str| linker.debug_section(name).unwrap_or_default();
    object.line_rows = dwarf::line_rows(debug_section).unwrap_or_default();
    Ok(object)
}

/// Copies the sections into the image. Returns each one's offset there, by ELF section index.
fn place_sections(elf: &Elf, object: &mut Object) -> LoadResult<Vec<Option<u32>>> {
    let (mut sections, mut indices, mut total) = (Vec::new(), Vec::new(), 0u64);
    let is_linked = elf.kind() != ObjectKind::Relocatable;
    let first_code = elf
        .sections()
        .find(|section| section.kind() == SectionKind::Text)
        .map(|section| section.address());
    for section in elf.sections() {
        let contents = match section.kind() {
            SectionKind::Text => SectionContents::Code,
            SectionKind::ReadOnlyData | SectionKind::ReadOnlyString => SectionContents::Constants,
            SectionKind::Data | SectionKind::UninitializedData => SectionContents::Variables,
            _ => continue,
        };
        total = total.saturating_add(section.size());
        if total.saturating_add(section.address()) > MAX_BYTES as u64 {
            return Err(too_large());
        }
        let mut bytes = section.data()?.to_vec();
        bytes.resize(section.size() as usize, 0);
        sections.push(Section { contents, bytes, alignment: section.align() });
        indices.push((section.index().0, section.address() as usize));
    }
    first_code.ok_or_else(|| Problem::invalid("the ELF file has no code"))?;
    let placed = match is_linked {
        true => keep_addresses(&sections, &indices, object),
        false => link::lay_out(&sections, object)?,
    };
    let mut starts = vec![None; elf.sections().count() + 1];
    indices.iter().zip(placed).for_each(|(index, start)| starts[index.0] = Some(start));
    Ok(starts)
}

/// Places the sections of a linked file at their own addresses, since its code has the distances
/// between them built in.
fn keep_addresses(
    sections: &[Section],
    places: &[(usize, usize)],
    object: &mut Object,
) -> Vec<u32> {
    let image = &mut object.image;
    for (section, &(_, start)) in sections.iter().zip(places) {
        let end = start + section.bytes.len();
        image.bytes.resize(image.bytes.len().max(end.next_multiple_of(4)), 0);
        image.bytes[start..end].copy_from_slice(&section.bytes);
        match section.contents {
            SectionContents::Code => object.code_size = object.code_size.max(end),
            SectionContents::Variables if image.writable.is_empty() => {
                image.writable = start as u32..end as u32
            }
            SectionContents::Variables => {
                let Range { start: first, end: last } = image.writable;
                image.writable = first.min(start as u32)..last.max(end as u32);
            }
            SectionContents::Constants => {}
        }
    }
    places.iter().map(|place| place.1 as u32).collect()
}

struct Linker<'a> {
    elf: &'a Elf<'a>,
    starts: Vec<Option<u32>>,
}

impl<'a> Linker<'a> {
    fn offset_of(&self, symbol: &impl ObjectSymbol<'a>) -> Option<u32> {
        let section = self.elf.section_by_index(symbol.section_index()?).ok()?;
        let within = symbol.address().checked_sub(section.address())?;
        Some(
            self.starts[section.index().0]?
                + Some(within).filter(|&within| within <= section.size())? as u32,
        )
    }

    /// A section of DWARF, in which the addresses of code are offsets into the image.
    fn debug_section(&self, name: &str) -> Option<Vec<u8>> {
        const R_AMDGPU_ABS64: u32 = 3;
        let section = self.elf.section_by_name(name)?;
        let mut bytes = section.data().ok()?.to_vec();
        for (place, relocation) in section.relocations() {
            let (RelocationTarget::Symbol(index), RelocationFlags::Elf { r_type }) =
                (relocation.target(), relocation.flags())
            else {
                continue;
            };
            let symbol = self.elf.symbol_by_index(index).ok()?;
            let size = if r_type.0 == R_AMDGPU_ABS64 { 8 } else { 4 };
            let field = bytes.get_mut(place as usize..)?.get_mut(..size)?;
            let addend = match relocation.has_implicit_addend() {
                true => field.iter().rev().fold(0, |high, &byte| high << 8 | i64::from(byte)),
                false => relocation.addend(),
            };
            let target = self.offset_of(&symbol).map_or(symbol.address(), u64::from);
            field.copy_from_slice(&target.wrapping_add_signed(addend).to_le_bytes()[..size]);
        }
        Some(bytes)
    }

    fn read_symbols(&self, object: &mut Object) -> LoadResult<()> {
        let mut symbols: Vec<_> = self.elf.symbols().collect();
        if symbols.is_empty() {
            symbols.extend(self.elf.dynamic_symbols());
        }
        let size = object.image.bytes.len() as u64;
        for symbol in symbols {
            let (name, Some(offset)) = (symbol.name()?, self.offset_of(&symbol)) else { continue };
            let bytes = &object.image.bytes[offset as usize..];
            let end = u64::from(offset).saturating_add(symbol.size()).min(size) as u32;
            let mut entry = offset;
            let is_legacy = symbol.elf_symbol().st_info.0 & 15 == LEGACY_KERNEL_SYMBOL;
            if let Some(kernel) = name.strip_suffix(".kd") {
                object
                    .metadata
                    .descriptors
                    .extend(Descriptor::read(bytes).map(|descriptor| (kernel.into(), descriptor)));
            } else if is_legacy && let Some(descriptor) = Descriptor::read_legacy(bytes) {
                object.metadata.descriptors.insert(name.into(), descriptor);
                entry += LEGACY_HEADER_SIZE as u32;
            }
            let is_new = object.functions.iter().all(|function| function.0 != entry);
            if (is_legacy || symbol.kind() == SymbolKind::Text) && is_new {
                object.functions.push((entry, name.into()));
                object.image.code.push(entry..end);
            }
            object.labels.extend((!name.is_empty()).then(|| (name.into(), entry)));
        }
        object.functions.sort();
        object.image.code.sort_by_key(|range| range.start);
        if object.image.code.is_empty() {
            let text = self.elf.sections().filter(|section| section.kind() == SectionKind::Text);
            let range = |start: u32, size: u64| start..start + size as u32;
            object.image.code.extend(text.filter_map(|section| {
                Some(range(self.starts[section.index().0]?, section.size()))
            }));
        }
        // A function with no size runs up to the next.
        let mut next = object.code_size as u32;
        for range in object.image.code.iter_mut().rev() {
            range.end = if Range::is_empty(range) { next } else { range.end.min(next) };
            next = range.start;
        }
        Ok(())
    }

    fn relocate(&self, object: &mut Object) -> LoadResult<()> {
        let mut table = OffsetTable::default();
        if self.elf.kind() != ObjectKind::Relocatable {
            for (place, relocation) in self.elf.dynamic_relocations().into_iter().flatten() {
                self.apply(place, &relocation, object, &mut table)?;
            }
            return Ok(());
        }
        for section in self.elf.sections() {
            let Some(start) = self.starts[section.index().0] else { continue };
            for (offset, relocation) in section.relocations() {
                self.apply(offset.saturating_add(start.into()), &relocation, object, &mut table)?;
            }
        }
        Ok(())
    }

    fn apply(
        &self,
        place: u64,
        relocation: &Relocation,
        object: &mut Object,
        table: &mut OffsetTable,
    ) -> LoadResult<()> {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return Ok(()) };
        let number = r_type.0;
        let part = match number {
            1 | 4 | 6..=8 | 10 => 0..4,
            2 | 9 | 11 => 4..8,
            3 | 5 | 13 => 0..8,
            14 => 0..2,
            _ => return Err(Cause::Unsupported(format!("relocation type {number}")).into()),
        };
        let field =
            object.image.bytes.get(place as usize..).and_then(|rest| rest.get(..part.len()));
        let field =
            field.ok_or_else(|| Problem::invalid("a relocation lies outside the sections"))?;
        let mut addend = relocation.addend();
        if relocation.has_implicit_addend() {
            let unused = 64 - 8 * field.len();
            addend = field.iter().rev().fold(0, |high, &byte| high << 8 | i64::from(byte))
                << unused
                >> unused;
        }
        let mut target = 0;
        if let RelocationTarget::Symbol(index) = relocation.target() {
            let symbol = match self.elf.dynamic_symbol_table() {
                Some(symbols) => symbols.symbol_by_index(index)?,
                None => self.elf.symbol_by_index(index)?,
            };
            let Some(offset) = self.offset_of(&symbol) else {
                match link::driver_symbol(symbol.name()?) {
                    Some(value) => object.image.put(place as usize, part, value, false),
                    None => object.unresolved.push((place as u32, symbol.name()?.into())),
                }
                return Ok(());
            };
            target = offset.into();
        }
        if matches!(number, 7..=9) {
            target = table.entry(&mut object.image, target);
        }
        let is_address = matches!(number, 1..=3 | 6 | 13);
        let value = (target as i64).wrapping_add(addend).wrapping_sub(if is_address {
            0
        } else {
            place as i64
        });
        let value = if number == 14 { value / 4 - 1 } else { value };
        object.image.put(place as usize, part, value, is_address);
        Ok(())
    }
}

fn read_metadata(elf: &Elf, bytes: &[u8], object: &mut Object) -> LoadResult<()> {
    if let Some(config) = elf.section_by_name(".AMDGPU.config") {
        let words = config.data()?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        object.metadata.config = words.collect();
    }
    if let Some(document) = note(elf, bytes, b"AMDGPU", METADATA_NOTE)? {
        object.metadata.document = rmp_serde::from_slice(document)
            .map_err(|error| Problem::invalid(format!("the metadata is damaged: {error}")))?;
    }
    Ok(())
}

/// The chip in a code object v2 ISA note, which holds two string sizes and then the version.
fn legacy_chip(elf: &Elf, bytes: &[u8]) -> LoadResult<Option<String>> {
    let words = note(elf, bytes, b"AMD", LEGACY_ISA_NOTE)?.unwrap_or_default().as_chunks().0;
    let version = words.get(1..).and_then(<[_]>::first_chunk);
    Ok(version.map(|words| crate::object::chip_of_version(words.map(u32::from_le_bytes))))
}

/// The contents of the last note with this name and type.
fn note<'a>(elf: &Elf, bytes: &'a [u8], name: &[u8], kind: u32) -> LoadResult<Option<&'a [u8]>> {
    let (endian, mut found) = (elf.elf_header().endian()?, None);
    for section in elf.elf_section_table().iter() {
        let Some(mut notes) = section.notes(endian, bytes)? else { continue };
        while let Some(note) = notes.next()? {
            if note.name() == name && note.n_type(endian).0 == kind {
                found = Some(note.desc());
            }
        }
    }
    Ok(found)
}
