//! Lists a crate's public API as statements that a user's code may rely on.
//!
//! A change is compatible if every statement of the old list is in the new one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

use crate::outside::{output_of, project};

pub(crate) type Api = BTreeSet<String>;

/// Stable code cannot name these auto traits.
const UNSTABLE_TRAITS: [&str; 2] = ["core::marker::Freeze", "core::marker::UnsafeUnpin"];

/// A `rustdoc` that writes JSON.
fn rustdoc() -> PathBuf {
    project().join("crates/xtask/material/rustdoc-json")
}

/// The API of the package `quadwave` in a checkout.
pub(crate) fn of_tree(tree: &Path, target_dir: &Path) -> Result<Api> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["rustdoc", "--locked", "--package", "quadwave", "--lib", "--target-dir"]);
    cargo.arg(target_dir).env("RUSTDOC", rustdoc()).current_dir(tree);
    // A file from an earlier run must not stand in for this one's.
    let json = target_dir.join("doc/quadwave.json");
    if json.exists() {
        std::fs::remove_file(&json)?;
    }
    output_of(&mut cargo)?;
    of_json(&json)
}

/// The API of a crate of one file.
pub(crate) fn of_source(source: &str) -> Result<Api> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("sample.rs"), source)?;
    let arguments = ["sample.rs", "--edition=2024", "--crate-type=lib", "-o", "."];
    output_of(Command::new(rustdoc()).args(arguments).current_dir(&folder))?;
    of_json(&folder.path().join("sample.json"))
}

fn of_json(json: &Path) -> Result<Api> {
    let advice = format!(
        "rustdoc must write format {} of its JSON, as that of Rust {} does",
        rustdoc_types::FORMAT_VERSION,
        env!("CARGO_PKG_RUST_VERSION")
    );
    let text = std::fs::read(json).with_context(|| json.display().to_string())?;
    let krate: Crate = serde_json::from_slice(&text).context(advice.clone())?;
    ensure!(krate.format_version == rustdoc_types::FORMAT_VERSION, advice);
    let listing = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let mut api = Api::new();
    for entry in listing.items() {
        let line = entry.to_string();
        // Gaining an auto trait is compatible.
        if line.starts_with("impl") && line.contains(" !")
            || UNSTABLE_TRAITS.iter().any(|name| line.contains(name))
        {
            continue;
        }
        if let Some(item) = krate.index.get(&entry.id()) {
            api.extend(
                closed_sets(&krate, item)
                    .into_iter()
                    .map(|statement| format!("{line}: {statement}")),
            );
        }
        // Becoming `const` or gaining a guaranteed layout is compatible too.
        api.insert(line.replacen("#[repr(transparent)] ", "", 1));
        api.insert(line.replacen("pub const fn ", "pub fn ", 1));
        api.insert(line);
    }
    Ok(api)
}

/// The statements about an item that an addition to it would make false.
fn closed_sets(krate: &Crate, item: &Item) -> Vec<String> {
    let name = |id: &Id| krate.index[id].name.clone().unwrap_or_default();
    let sorted = |ids: &[Id]| Vec::from_iter(BTreeSet::from_iter(ids.iter().map(name))).join(", ");
    let is_exhaustive = !item.attrs.contains(&Attribute::NonExhaustive);
    let all_fields = |fields: &[Id], has_private: bool| {
        let statement = format!("has only the fields {{{}}}", sorted(fields));
        Vec::from_iter((is_exhaustive && !has_private).then_some(statement))
    };
    match &item.inner {
        ItemEnum::Struct(structure) => match &structure.kind {
            StructKind::Plain { fields, has_stripped_fields } => {
                all_fields(fields, *has_stripped_fields)
            }
            StructKind::Unit => all_fields(&[], false),
            // The item's own line shows a tuple's fields.
            StructKind::Tuple(_) => Vec::new(),
        },
        ItemEnum::Variant(variant) => match &variant.kind {
            VariantKind::Struct { fields, has_stripped_fields } => {
                all_fields(fields, *has_stripped_fields)
            }
            VariantKind::Plain | VariantKind::Tuple(_) => Vec::new(),
        },
        ItemEnum::Enum(enumeration) => {
            // A variant's position shows through `as` and a derived `Ord`.
            let positions = enumeration.variants.iter().enumerate();
            let positions = positions.map(|(at, id)| format!("has {} at position {at}", name(id)));
            let all = format!("has only the variants {{{}}}", sorted(&enumeration.variants));
            positions
                .chain((is_exhaustive && !enumeration.has_stripped_variants).then_some(all))
                .collect()
        }
        ItemEnum::Trait(definition) => {
            let required =
                definition.items.iter().copied().filter(|id| match &krate.index[id].inner {
                    ItemEnum::Function(function) => !function.has_body,
                    ItemEnum::AssocConst { value, .. } => value.is_none(),
                    _ => true,
                });
            let required = format!("requires only {{{}}}", sorted(&Vec::from_iter(required)));
            let is_dyn = definition.is_dyn_compatible.then(|| "is dyn compatible".to_owned());
            [required].into_iter().chain(is_dyn).collect()
        }
        _ => Vec::new(),
    }
}
