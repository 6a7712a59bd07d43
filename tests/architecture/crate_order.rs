//! Each crate depends only on those above it in the architecture page's table, and not on those
//! that its row rules out.

use std::collections::{BTreeMap, BTreeSet};

use crate::workspace::packages;

/// For each crate, the crates that it uses directly.
type Dependencies<'a> = BTreeMap<&'a str, Vec<&'a str>>;

struct Row<'a> {
    name: &'a str,
    /// The words in backticks in the column "Knows nothing of".
    ruled_out: Vec<&'a str>,
}

fn rows(page: &str) -> Vec<Row<'_>> {
    let table = page.lines().skip_while(|line| !line.starts_with("| Crate |")).skip(2);
    let lines = table.take_while(|line| line.starts_with('|'));
    let cells = lines.map(|line| Vec::from_iter(line.trim_matches('|').split('|')));
    cells
        .map(|cells| Row {
            name: cells[0].trim().trim_matches('`'),
            ruled_out: cells[2].split('`').skip(1).step_by(2).collect(),
        })
        .collect()
}

fn breaches(rows: &[Row], dependencies: &Dependencies) -> Vec<String> {
    let mut breaches = Vec::new();
    // For each row so far, the crates that it uses directly or through others.
    let mut reached = BTreeMap::<&str, BTreeSet<&str>>::new();
    for Row { name, ruled_out } in rows {
        let mut all = BTreeSet::new();
        for &used in &dependencies[name] {
            match reached.get(used) {
                Some(indirect) => all.extend(indirect.iter().copied().chain([used])),
                None => breaches.push(format!("{name} uses {used}, which is not above it")),
            }
        }
        let known = ruled_out.iter().filter(|other| all.contains(*other));
        breaches.extend(known.map(|other| format!("{name} must know nothing of {other}")));
        reached.insert(name, all);
    }
    breaches
}

#[test]
fn the_crates_keep_to_the_architecture_page() {
    let (page, packages) = (std::fs::read_to_string("docs/architecture.md").unwrap(), packages());
    let dependencies = Dependencies::from_iter(
        packages
            .iter()
            .map(|package| (package.short_name(), package.inner_dependencies().collect())),
    );
    let rows = rows(&page);
    let listed = BTreeSet::from_iter(rows.iter().map(|row| row.name));
    assert_eq!(listed, dependencies.keys().copied().collect(), "the table must list each crate");
    assert_eq!(breaches(&rows, &dependencies), [""; 0]);
}

#[test]
fn upward_and_indirect_dependencies_are_caught() {
    let page = "| Crate | Job | Knows nothing of |\n|---|---|---|\n\
                | `low` | | |\n| `middle` | | |\n| `high` | | Files, `low` |\n";
    let dependencies = [("low", vec!["high"]), ("middle", vec!["low"]), ("high", vec!["middle"])];
    assert_eq!(
        breaches(&rows(page), &dependencies.into()),
        ["low uses high, which is not above it", "high must know nothing of low"]
    );
}
