//! No two source files of a crate depend on each other, directly or through others.
//!
//! A file depends on the file that defines each item that it names. A `pub use` only passes an item
//! on, and unit tests do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

use crate::workspace::packages;

/// The segments of a path such as `crate::a::B`.
type Segments = Vec<String>;

/// The names in one source file.
#[derive(Default)]
struct SourceFile {
    path: PathBuf,
    /// What each `use` brings in, by the name that it gives.
    imports: BTreeMap<String, Segments>,
    /// The modules of `use ...::*`.
    globs: Vec<Segments>,
    defined: BTreeSet<String>,
    /// Each path in the code, and in private imports.
    named: BTreeSet<Segments>,
}

impl SourceFile {
    fn add_import(&mut self, tree: &UseTree, mut path: Segments, is_private: bool) {
        let (item, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_import(&step.tree, path, is_private);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|item| self.add_import(item, path.clone(), is_private));
            }
            UseTree::Glob(_) => {
                self.named.extend(is_private.then(|| [&path[..], &["*".into()]].concat()));
                return self.globs.push(path);
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        path.extend((item != "self").then(|| item.to_string()));
        self.named.extend(is_private.then(|| path.clone()));
        self.imports.insert(name.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Mod(module) if is_test(&module.attrs) => return,
            Item::Use(import) => {
                let is_private = matches!(import.vis, Visibility::Inherited);
                return self.add_import(&import.tree, Vec::new(), is_private);
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.named.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// `pub(super)` names a module without using it.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

fn is_test(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.into_iter().any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

/// The files of a crate, by module path.
#[derive(Default)]
struct Crate(BTreeMap<Segments, SourceFile>);

impl Crate {
    fn read(root: &Path) -> Self {
        let mut files = Self::default();
        files.add(Vec::new(), root, root.parent().unwrap());
        files
    }

    /// `folder` holds the files of the module's children.
    fn add(&mut self, module: Segments, path: &Path, folder: &Path) {
        let syntax = syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap();
        for item in &syntax.items {
            if let Item::Mod(child) = item
                && child.content.is_none()
                && !is_test(&child.attrs)
            {
                let (name, folder) =
                    (child.ident.to_string(), folder.join(child.ident.to_string()));
                let files = [folder.with_extension("rs"), folder.join("mod.rs")];
                let file = files.iter().find(|file| file.exists()).expect("a module has a file");
                self.add([&module[..], &[name]].concat(), file, &folder);
            }
        }
        let mut file = SourceFile { path: path.into(), ..SourceFile::default() };
        file.visit_file(&syntax);
        self.0.insert(module, file);
    }

    /// Follows a path from a module. Returns the module that it names, with `false`, or the module
    /// that defines its item, with `true`. None for a path into another crate.
    fn resolve(&self, from: &[String], path: &[String], depth: u32) -> Option<(Segments, bool)> {
        let mut module = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let (file, child) = (&self.0[&module], [&module[..], &path[index..=index]].concat());
            let is_last = index + 1 == path.len();
            // A module and an item may share a name. Only a module can have more of the path after it.
            let import = file.imports.get(segment).filter(|import| import.len() > 1 && depth < 16);
            match segment.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => drop(module.pop()),
                _ if self.0.contains_key(&child) && !(is_last && import.is_some()) => {
                    module = child
                }
                _ if file.defined.contains(segment) => return Some((module, true)),
                _ if let Some(import) = import => match self.resolve(&module, import, depth + 1)? {
                    (found, false) => module = found,
                    item => return Some(item),
                },
                _ => {
                    // A glob's own path may be looked up in the globs too, so the depth is limited.
                    let globs = file.globs.iter().filter(|_| depth < 3);
                    let mut globbed =
                        globs.filter_map(|glob| Some(self.resolve(&module, glob, depth + 1)?.0));
                    let owner = globbed.find(|owner| self.0[owner].defined.contains(segment));
                    // What is left after a module's name is an item that a macro defines there.
                    return owner
                        .or((index > 0).then(|| module.clone()))
                        .map(|owner| (owner, true));
                }
            }
        }
        Some((module, false))
    }

    /// For each set of files that depend on each other, the dependencies within it.
    fn circles(&self) -> Vec<Vec<String>> {
        let mut graph = DiGraphMap::<&Path, &Segments>::new();
        for (module, file) in &self.0 {
            for path in &file.named {
                if let Some((owner, true)) = self.resolve(module, path, 0) {
                    graph.add_edge(&file.path, &self.0[&owner].path, path);
                }
            }
        }
        let circles = tarjan_scc(&graph).into_iter().filter(|files| files.len() > 1);
        let describe = |files: Vec<&Path>| {
            let is_within = |from, to| from != to && files.contains(&from) && files.contains(&to);
            let edges = graph.all_edges().filter(|&(from, to, _)| is_within(from, to));
            edges
                .map(|(from, _, path)| format!("{} uses {}", from.display(), path.join("::")))
                .collect()
        };
        circles.map(describe).collect()
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let targets = packages().into_iter().flat_map(|package| package.targets);
    let roots =
        targets.filter(|target| target.kind.iter().any(|kind| kind == "lib" || kind == "bin"));
    let circles = Vec::from_iter(roots.flat_map(|root| Crate::read(&root.src_path).circles()));
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_through_re_exports_and_parents() {
    let circles_with = |child: &str| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("b")).unwrap();
        let files = [
            ("lib.rs", "mod a; mod b; pub use a::A; pub use b::*;"),
            ("a.rs", "use crate::B; pub struct A(B);"),
            ("b/mod.rs", "mod child; pub struct B(child::C);"),
            ("b/child.rs", child),
        ];
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Vec::from_iter(Crate::read(&folder.path().join("lib.rs")).circles().iter().map(Vec::len))
    };
    assert_eq!(
        circles_with("pub(super) struct C; #[cfg(test)] mod tests { use crate::A; }"),
        [0; 0]
    );
    assert_eq!(circles_with("use super::B; pub struct C(Box<B>);"), [2]);
    assert_eq!(circles_with("pub struct C(Box<crate::A>);"), [3]);
}
