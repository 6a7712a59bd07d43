//! The second pass: lays out the sections, and fills in the fields that depend on symbols.

use std::cell::Cell;
use std::collections::BTreeMap;

use quadwave_isa::{EvalError, Expr, Symbol};

use super::assembler::{Assembler, Fixup, SectionOffset};
use crate::error::{Cause, LoadResult};
use crate::link;
use crate::link::{OffsetTable, SectionContents};
use crate::metadata::descriptor::Descriptor;
use crate::object::{ChosenChip, Object};
use crate::shader::SourceLine;

/// Every fixup is evaluated with the image at zero and at this base. A value that differs between
/// the two is an absolute address, and needs relocating.
const TRIAL_BASE: i64 = 1 << 40;

/// The most rounds of substitution among the symbols of `.set`.
const ROUNDS: usize = 64;

/// The symbols' values for one address of the image.
struct Symbols<'a> {
    base: i64,
    values: BTreeMap<&'a str, i64>,
}

impl<'a> Assembler<'a> {
    pub(super) fn finish(mut self, chosen: ChosenChip) -> LoadResult<Object> {
        let missing_data = self.fix_pc_relative_offsets()?;
        let mut object = Object::new(chosen);
        object.working_wave_size = self.target.wave_size;
        object.assumptions =
            self.assumptions.drain(..).chain(self.mismatches.assumptions()).collect();
        let starts = link::lay_out(&self.sections, &mut object)?;
        let offset = |(section, within): SectionOffset| starts[section] + within as u32;
        object.metadata = std::mem::take(&mut self.metadata);
        object.labels =
            self.labels.iter().map(|(&name, &place)| (name.into(), offset(place))).collect();
        object.unresolved =
            self.unresolved.iter().map(|&(place, name)| (offset(place), name.into())).collect();
        object.missing_data = missing_data.into_iter().map(offset).collect();
        let has_source_lines = self.instructions.iter().any(|placed| placed.source.is_some());
        for placed in &mut self.instructions {
            let text = placed.text.take().unwrap_or_else(|| placed.line.code.into());
            let line = Some(placed.line.number);
            object.listing.insert(offset(placed.place), SourceLine { line, text });
            if has_source_lines {
                object.line_rows.push((offset(placed.place), placed.source.take()));
            }
        }
        let defined = self
            .functions
            .iter()
            .filter_map(|&name| Some((*object.labels.get(name)?, name.into())));
        object.functions = defined.collect();
        // A shader that returns its inputs has no instructions, and shares its offset with the next
        // function. It stays in the list, which metadata is matched with by position.
        let is_empty = |(entry, name): &(u32, String)| {
            self.ends.get(&name[..]).is_some_and(|&end| offset(end) == *entry)
        };
        object
            .functions
            .sort_by_cached_key(|function| (function.0, !is_empty(function), function.1.clone()));
        object.functions.dedup_by(|later, earlier| {
            *later == *earlier || later.0 == earlier.0 && !is_empty(earlier)
        });
        self.mark_code(&starts, &mut object);

        let symbols = [0, TRIAL_BASE].map(|base| self.symbols(base, &starts));
        let mut table = OffsetTable::default();
        for fixup in &self.fixups {
            self.apply(fixup, &starts, &symbols, &mut object, &mut table)?;
        }
        let value = |expr: &Expr| {
            expr.evaluate(&|symbol| symbols[0].values.get(&symbol.name[..]).copied())
                .ok()
                .map(|value| value as u32)
        };
        for (index, expr) in &self.late_config {
            object
                .metadata
                .config
                .get_mut(*index)
                .into_iter()
                .for_each(|word| *word = value(expr).unwrap_or(0));
        }
        for (&name, fields) in &self.kernels {
            let unknown = Cell::new(None);
            let required = |field: &str| {
                let (expr, line) = fields.get(field)?;
                value(expr).or_else(|| {
                    unknown.set(Some(line));
                    None
                })
            };
            let descriptor =
                Descriptor::from_fields(&required, &|field| value(&fields.get(field)?.0));
            if let Some(line) = unknown.get() {
                let cause = "a field whose value the file does not give".to_owned();
                return Err(line.problem(line.code, Cause::Unsupported(cause)));
            }
            object.metadata.descriptors.insert(name.into(), descriptor);
            if let Some(&entry) = object.labels.get(name)
                && !self.functions.contains(&name)
            {
                object.functions.push((entry, name.into()));
            }
        }
        Ok(object)
    }

    /// Records each function as one code range. With no `.size`, it ends with its last instruction.
    fn mark_code(&self, starts: &[u32], object: &mut Object) {
        let offset = |(section, within): SectionOffset| starts[section] + within as u32;
        let ends: BTreeMap<_, _> = self
            .instructions
            .iter()
            .map(|placed| (offset(placed.place), offset(placed.place) + placed.size as u32))
            .collect();
        for (section, &start) in self
            .sections
            .iter()
            .zip(starts)
            .filter(|placed| placed.0.contents == SectionContents::Code)
        {
            let end = start + section.bytes.len() as u32;
            let functions =
                object.functions.iter().filter(|function| (start..end).contains(&function.0));
            let mut cuts = vec![(start, None)];
            cuts.extend(
                functions.map(|(entry, name)| {
                    (*entry, self.ends.get(&name[..]).map(|&end| offset(end)))
                }),
            );
            cuts.push((end, None));
            for pair in cuts.windows(2) {
                let (first, next) = (pair[0].0, pair[1].0);
                let last = ends.range(first..next).next_back().map(|span| *span.1);
                // Code may also be written as `.long`.
                let is_only_piece = cuts.len() == 2 && self.constant_data.is_empty();
                let stop = pair[0]
                    .1
                    .filter(|end| (first..=next).contains(end))
                    .or(is_only_piece.then_some(next))
                    .or(last);
                object
                    .image
                    .code
                    .extend(stop.map(|stop| first..stop).filter(|range| !range.is_empty()));
            }
        }
    }

    fn symbols(&self, base: i64, starts: &[u32]) -> Symbols<'a> {
        let address =
            |(section, within): SectionOffset| base + i64::from(starts[section]) + within as i64;
        let mut values: BTreeMap<_, _> =
            self.labels.iter().map(|(&name, &place)| (name, address(place))).collect();
        values.extend(&self.constants);
        for _ in 0..ROUNDS {
            let known = values.len();
            for (name, formula) in &self.formulas {
                let value = formula.evaluate(&|symbol| values.get(&symbol.name[..]).copied());
                values.extend(value.ok().map(|value| (*name, value)));
            }
            if values.len() == known {
                break;
            }
        }
        Symbols { base, values }
    }

    /// The label that a name such as `.`, `1b` or `BB2` means at a fixup.
    fn nearby(&self, name: &str, fixup: &Fixup) -> Option<SectionOffset> {
        let line = fixup.line.number;
        let numbered = match name.split_at_checked(name.len().saturating_sub(1)) {
            _ if name == "." => return Some(fixup.place),
            Some((digits, "b")) => {
                self.numbered_labels.range((digits, 0)..=(digits, line)).next_back()
            }
            Some((digits, "f")) => {
                let later = self.numbered_labels.range((digits, line)..=(digits, u32::MAX));
                later.take(2).find(|label| label.0.1 > line)
            }
            _ => None,
        };
        let in_part = |name| self.part_labels.get(&(fixup.part, name));
        // LLVM prints a driver's labels without `.L`, and its branches with it.
        let block = || in_part(name.strip_prefix(".L").filter(|bare| bare.starts_with("BB"))?);
        // In a file of one part, the global table is used instead, because there the label of a
        // legacy kernel has been moved past its header.
        let own = || in_part(name).filter(|_| self.part > 0).or_else(block);
        numbered.map(|label| label.1).or_else(own).copied()
    }

    fn apply(
        &self,
        fixup: &Fixup,
        starts: &[u32],
        symbols: &[Symbols; 2],
        object: &mut Object,
        table: &mut OffsetTable,
    ) -> LoadResult<()> {
        let offset = |(section, within): SectionOffset| i64::from(starts[section]) + within as i64;
        let place = offset(fixup.place);
        let used = fixup.expr.symbols();
        let is = |symbol: &Symbol, kind: &str| {
            symbol.relocation.as_ref().is_some_and(|relocation| relocation.contains(kind))
        };
        let entry = used
            .iter()
            .find(|symbol| is(symbol, "gotpcrel"))
            .and_then(|symbol| symbols[0].values.get(&symbol.name[..]));
        let entry = entry.map(|&target| table.entry(&mut object.image, target as u64) as i64);
        let evaluate = |Symbols { base, values }: &Symbols| {
            fixup.expr.evaluate(&|symbol| {
                let nearby = self.nearby(&symbol.name, fixup).map(|label| base + offset(label));
                let value = nearby.or_else(|| values.get(&symbol.name[..]).copied())?;
                match () {
                    () if is(symbol, "gotpcrel") => Some(entry? - place),
                    () if is(symbol, "rel") => Some(value.wrapping_sub(base + place)),
                    () => Some(value),
                }
            })
        };
        let (value, moved) = match (evaluate(&symbols[0]), evaluate(&symbols[1])) {
            (Ok(value), Ok(moved)) => (value, moved),
            // Compilers refer to outside symbols through relocations and tables of addresses.
            (Err(EvalError::Undefined(name)), _)
                if fixup.size == Some(8)
                    || used.iter().any(|symbol| symbol.relocation.is_some()) =>
            {
                object.unresolved.push((place as u32, name));
                return Ok(());
            }
            (Err(error), _) | (_, Err(error)) => return Err(fixup.line.invalid(fixup.text, error)),
        };
        match fixup.size {
            Some(4) if used.iter().any(|symbol| is(symbol, "@hi")) => {
                object.image.put(place as usize, 4..8, value, moved != value)
            }
            Some(size) => object.image.put(place as usize, 0..size, value, moved != value),
            None => {
                let distance = value.wrapping_sub(place + 4);
                let words = i16::try_from(distance / 4).ok().filter(|_| distance % 4 == 0);
                let words = words
                    .ok_or_else(|| fixup.line.invalid(fixup.text, "a branch cannot reach this"))?;
                object.image.put(place as usize, 0..2, words.into(), false);
            }
        }
        Ok(())
    }
}
