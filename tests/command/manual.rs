//! The manual's links, and the commands that it shows but does not run. The conformance suite
//! `manual` runs the rest, which are in `console` blocks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Folder;

struct Page {
    path: PathBuf,
    /// The text outside fenced blocks.
    prose: String,
    blocks: Vec<Block>,
}

struct Block {
    line_before: String,
    language: String,
    lines: Vec<String>,
}

impl Page {
    fn all() -> Vec<Self> {
        let files = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
        let pages = files.filter(|path| path.extension().is_some_and(|own| own == "md"));
        pages.chain(["README.md".into()]).map(|path| Self::read(&path)).collect()
    }

    fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let (mut lines, mut prose, mut blocks) = (text.lines(), Vec::<&str>::new(), Vec::new());
        while let Some(line) = lines.next() {
            let Some(language) = line.trim().strip_prefix("```") else {
                prose.push(line);
                continue;
            };
            let body = lines.by_ref().take_while(|line| line.trim() != "```");
            blocks.push(Block {
                line_before: prose.last().copied().unwrap_or_default().into(),
                language: language.into(),
                lines: body.map(str::to_owned).collect(),
            });
        }
        Self { path: path.into(), prose: prose.join("\n"), blocks }
    }

    /// Whether a heading has this anchor, as GitHub makes them.
    fn has_anchor(&self, anchor: &str) -> bool {
        self.prose.lines().filter(|line| line.starts_with('#')).any(|heading| {
            let words = heading.split("](").next().unwrap().trim_start_matches('#').trim();
            let letters = words.to_lowercase().replace(' ', "-");
            letters.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "") == anchor
        })
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        let starts = ["](", "src=\""].into_iter().flat_map(|mark| self.prose.split(mark).skip(1));
        starts.filter_map(|rest| rest.split([')', '"']).next()).filter(|link| !link.contains("://"))
    }
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !path.exists() || !anchor.is_empty() && !Page::read(&path).has_anchor(anchor) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = Page::read("README.md".as_ref());
    let is_linked = |page: &Path| readme.links().any(|link| Path::new(link) == page);
    let pages = Page::all().into_iter().map(|page| page.path);
    let lost = Vec::from_iter(pages.filter(|page| *page != readme.path && !is_linked(page)));
    assert!(lost.is_empty(), "{lost:?}");
}

#[test]
fn a_block_of_commands_is_run_or_says_why_not() {
    let mut unexplained = Vec::new();
    for page in Page::all() {
        for Block { line_before, language, lines } in &page.blocks {
            let is_command =
                |line: &String| line.starts_with("$ ") || line.starts_with("quadwave ");
            let has_commands = ["", "sh", "bash", "shell"].contains(&&language[..])
                || language != "console" && language != "toml" && lines.iter().any(is_command);
            if has_commands && !line_before.starts_with("<!-- Not run: ") {
                unexplained.push(format!("{}: {}", page.path.display(), lines[0]));
            }
        }
    }
    assert!(
        unexplained.is_empty(),
        "use a `console` block, or put `<!-- Not run: REASON -->` before:\n{unexplained:#?}"
    );
}

#[test]
fn every_option_that_a_command_is_shown_with_exists() {
    let folder = Folder::with::<&str>(&[]);
    let overview = folder.run("--help", 0).stdout;
    let rows = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next());
    let help = BTreeMap::from_iter(names.filter(|name| *name != "help").map(|name| {
        (name, folder.run(&format!("{name} --help"), 0).stdout.replace([',', '\n'], " "))
    }));
    let (mut known, mut unknown) = (0, Vec::new());
    for page in Page::all() {
        let listed = page.blocks.iter().filter(|block| block.language == "sh");
        let listed = listed.flat_map(|block| &block.lines).map(String::as_str);
        for command in page.prose.split('`').skip(1).step_by(2).chain(listed) {
            let mut words = command.split_whitespace().skip_while(|word| *word == "quadwave");
            let Some(help) = words.next().and_then(|name| help.get(name)) else { continue };
            let own = words.take_while(|word| !["--", "|"].contains(word));
            for option in own.filter(|word| word.starts_with('-') && *word != "-") {
                match help.contains(&format!(" {option} ")) {
                    true => known += 1,
                    false => unknown.push(format!("{}: {command}", page.path.display())),
                }
            }
        }
    }
    assert_eq!(unknown, [""; 0]);
    assert!(known > 0);
}
