//! Puts the markup, the style, the scripts and the data in one file.

use std::collections::BTreeMap;

use serde_json::Value;

use super::packing::{Interner, to_json};
use super::part::Part;

/// Each script comes after those that it imports.
const SCRIPTS: [&str; 17] = [
    include_str!("web/dom.js"),
    include_str!("web/parts.js"),
    include_str!("web/address.js"),
    include_str!("web/wave.js"),
    include_str!("web/formats.js"),
    include_str!("web/launch.js"),
    include_str!("web/scroller.js"),
    include_str!("web/frame.js"),
    include_str!("web/overlays.js"),
    include_str!("web/picture.js"),
    include_str!("web/fragments.js"),
    include_str!("web/problems.js"),
    include_str!("web/grid.js"),
    include_str!("web/registers.js"),
    include_str!("web/detail.js"),
    include_str!("web/keys.js"),
    include_str!("web/main.js"),
];

/// The parts that a page holds. Equal ones, such as the code of many draws, are stored once.
pub(super) struct HeldParts {
    texts: Interner<String>,
    /// By each part's name, an index into `texts`.
    index: BTreeMap<String, u32>,
    pub bytes: usize,
}

impl HeldParts {
    pub(super) fn new() -> Self {
        Self { texts: Interner::new(), index: BTreeMap::new(), bytes: 0 }
    }

    pub(super) fn add(&mut self, part: Part, json: String) {
        let (size, known) = (json.len(), self.texts.values.len());
        self.index.insert(part.to_string(), self.texts.number(json));
        self.bytes += size * (self.texts.values.len() - known);
    }
}

/// With no parts, the page asks the server that it came from for them.
pub(super) fn page(mut start: Value, held: Option<HeldParts>) -> String {
    // A browser cannot import from a file, so the modules become one script with one scope.
    let lines = SCRIPTS.iter().flat_map(|script| script.lines());
    let lines = lines.filter(|line| !line.starts_with("import "));
    let script = Vec::from_iter(lines.map(|line| line.trim_start_matches("export "))).join("\n");
    let markup = include_str!("web/page.html")
        .replace("/*connect*/", if held.is_some() { "'none'" } else { "'self'" })
        .replace("/*style*/", include_str!("web/style.css"))
        .replace("/*script*/", &script);
    let (before, after) = markup.split_once("<!--data-->").expect("the markup has the comment");

    start["parts"] = serde_json::json!(held.as_ref().map(|held| &held.index));
    let texts = held.map(|held| held.texts.values).unwrap_or_default();
    let parts = texts.into_iter().enumerate().map(|(index, text)| (format!("part-{index}"), text));
    let mut page = before.to_owned();
    for (id, json) in [("start".to_owned(), to_json(&start))].into_iter().chain(parts) {
        // Inside a script element, only `<` can begin markup.
        let json = json.replace('<', "\\u003c");
        page += &format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n");
    }
    page + after
}
