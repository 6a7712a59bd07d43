//! Clang's offload bundles, which hold a code object for each chip.

use quadwave_isa::Chip;

use crate::error::{LoadResult, Problem};
use crate::object::Object;
use crate::options::Options;
use crate::{elf, object};

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC) && bytes.contains(&0)
}

/// The code object for the chosen chip, or else for the default chip or the first supported one.
pub(crate) fn object(bytes: &[u8], options: &Options) -> LoadResult<Object> {
    if bytes.starts_with(COMPRESSED_MAGIC) {
        return Err(Problem::invalid(
            "this offload bundle is compressed; compile with --no-offload-compress, or take the \
             code object out with `clang-offload-bundler --unbundle`",
        ));
    }
    let (entries, end) =
        entries(bytes).ok_or_else(|| Problem::invalid("the offload bundle is damaged"))?;
    if bytes[end..].windows(MAGIC.len()).any(|window| window == MAGIC) {
        return Err(Problem::invalid(
            "there is an offload bundle for each of several source files; compile one of them \
             with --cuda-device-only",
        ));
    }
    let chip_of = |entry: &Entry| object::chip_named(entry.chip).ok();
    let wanted = options.chip.unwrap_or(Chip::DEFAULT);
    let fallback = || entries.iter().find(|entry| chip_of(entry).is_some());
    let chosen = entries.iter().find(|entry| chip_of(entry) == Some(wanted));
    let Some(chosen) = chosen.or_else(|| fallback().filter(|_| options.chip.is_none())) else {
        let chips: Vec<_> = entries.iter().take(12).map(|entry| entry.chip).collect();
        let chips = if chips.is_empty() { "no AMD GPU".to_owned() } else { chips.join(", ") };
        let wanted = options.chip.map_or("a supported chip".to_owned(), |chip| chip.to_string());
        return Err(Problem::invalid(format!("the bundle has code for {chips}, not for {wanted}")));
    };
    if !elf::is_for_gpu(chosen.bytes) {
        return Err(Problem::invalid(
            "the bundle holds no machine code; compile without -fgpu-rdc or -emit-llvm",
        ));
    }
    let mut object = elf::object(chosen.bytes, options)?;
    if entries.len() > 1 && options.chip.is_none() {
        let (chip, count) = (chosen.chip, entries.len());
        object
            .assumptions
            .push(format!("{chip}, of the bundle's {count} chips; --target changes it"));
    }
    Ok(object)
}

struct Entry<'a> {
    chip: &'a str,
    bytes: &'a [u8],
}

/// The entries for AMD's GPUs, and the offset at which the bundle ends.
fn entries(bundle: &[u8]) -> Option<(Vec<Entry<'_>>, usize)> {
    fn number(rest: &mut &[u8]) -> Option<usize> {
        u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?).try_into().ok()
    }
    let (mut rest, mut entries, mut end) = (&bundle[MAGIC.len()..], Vec::new(), MAGIC.len());
    for _ in 0..number(&mut rest)? {
        let (offset, size, length) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
        // Such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
        let name = str::from_utf8(rest.split_off(..length)?).ok()?;
        let bytes = bundle.get(offset..)?.get(..size)?;
        end = end.max(offset + size);
        let chip = name.find("gfx").and_then(|at| name[at..].split(':').next());
        entries.extend(chip.map(|chip| Entry { chip, bytes }));
    }
    Some((entries, end))
}
