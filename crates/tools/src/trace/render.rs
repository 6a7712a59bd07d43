//! A trace as text. Colour only repeats what the letters say.

use anstyle::{AnsiColor, Style};
use quadwave_loader::SourcePosition;
use quadwave_report::words;
use quadwave_trace::{Mode, Role};

use super::layout::{Fold, Line};
use super::page::Trace;
use super::places::{place, printable};
use super::registers::RegisterValue;
use super::rows::TraceRow;

const COLUMNS: usize = 120;
/// The width of the column of source lines.
const SOURCE_WIDTH: usize = 5;
/// A wider strip than this many lanes leaves too little room for the instruction beside it.
const NARROW_STRIP: usize = 32;
/// The most characters of a source line that are shown.
const SOURCE_TEXT: usize = 160;

const LEGEND: &str = "\n\
L live, H helper, D demoted, K killed; lower case is off in EXEC. An empty lane is + when on and . when off.\n\
Lanes and mode are as the instruction left them. * marks a change of the mode or of the live mask.\n";

/// The lines that end a text with tables.
pub(super) fn legend<'a>(traces: impl Iterator<Item = &'a Trace> + Clone) -> String {
    let mut legend = LEGEND.to_owned();
    if traces.clone().any(|trace| trace.samples.is_some()) {
        legend +=
            "A sample is x if it is covered, - if not, and blank if another lane shades it.\n";
    }
    if traces.clone().any(|trace| trace.is_folded) {
        legend += "... stands for instructions that are shown above; --unfold prints every trip.\n";
    }
    legend
}

struct TableWriter<'a> {
    trace: &'a Trace,
    color: bool,
    /// The widths of the cycle column and of the line column.
    cycles: usize,
    places: usize,
    /// The strip of the last row, unless a fold has come since.
    last_strip: String,
    text: String,
}

/// `lines` are those of the trace's page, or some of them.
pub(super) fn table(trace: &Trace, lines: &[Line], color: bool) -> String {
    let page = &trace.page;
    // The pages of a long trace must line up without seeing each other, so they use wide columns.
    let least = if page.is_first && page.is_last { [5, 4] } else { [10, 7] };
    let is_row = |line: &Line| if let Line::Row(index) = line { Some(*index) } else { None };
    let rows = || lines.iter().filter_map(is_row).map(|index| &page.rows[index]);
    let cycles = rows().next_back().map_or(0, |row| row.cycle.to_string().len()).max(least[0]);
    let places = rows().map(|row| place(&row.location).len()).fold(least[1], usize::max);
    let (last_strip, text) = Default::default();
    let mut table = TableWriter { trace, color, cycles, places, last_strip, text };
    if page.is_first {
        table.heading();
        trace.registers.iter().for_each(|contents| table.contents(contents));
    }
    for line in lines {
        match line {
            Line::Program(location) => {
                let name = format!("in {}", location.file().display());
                table.aside("--", name.split(' '), Style::new().bold());
            }
            Line::Source(source) => table.source(source),
            Line::Row(index) => table.row(&page.rows[*index]),
            Line::Fold(fold) => table.fold(fold),
            Line::Gap(rows) => table.gap(*rows),
        }
    }
    if page.unrecorded > 0 {
        table.text += &format!("... and {} more instructions\n", page.unrecorded);
    }
    table.text
}

impl TableWriter<'_> {
    fn paint(&self, text: impl ToString, style: Style) -> String {
        if self.color { format!("{style}{}{style:#}", text.to_string()) } else { text.to_string() }
    }

    /// One cell for each lane, grouped by quad.
    fn strip(&self, cell: impl Fn(usize) -> String) -> String {
        let quads = (0..self.trace.shown_lanes)
            .step_by(4)
            .map(|first| (first..first + 4).map(&cell).collect());
        quads.collect::<Vec<String>>().join(" ")
    }

    fn margin(&self, cycle: &str, place: &str, source: &str) -> String {
        let margin = format!("{cycle:>0$} {place:>1$}", self.cycles, self.places);
        if self.trace.has_source { format!("{margin}{source:>SOURCE_WIDTH$}") } else { margin }
    }

    /// The column at which the strip begins.
    fn indent(&self) -> usize {
        self.margin("", "", "").len() + 9
    }

    /// Whether each row has its strip. If not, a strip stands under each row that changes it.
    fn has_strips_beside(&self) -> bool {
        self.trace.shown_lanes <= NARROW_STRIP || self.trace.is_unfolded
    }

    /// Appends `words` after `start`, which is `width` columns wide, and wraps them under themselves.
    fn wrapped<T: AsRef<str>>(
        &mut self,
        start: &str,
        width: usize,
        words: impl IntoIterator<Item = T>,
        style: Style,
    ) {
        let mut lines = vec![String::new()];
        for word in words {
            let (word, last) = (printable(word.as_ref()), lines.last_mut().expect("it has one"));
            match last.len() {
                0 => *last += &word,
                length if width + length + 1 + word.len() <= COLUMNS => {
                    *last += &format!(" {word}")
                }
                _ => lines.push(format!("  {word}")),
            }
        }
        for (index, line) in lines.iter().enumerate() {
            let start = if index == 0 { start.to_owned() } else { " ".repeat(width) };
            self.text += format!("{start}{}", self.paint(line, style)).trim_end();
            self.text.push('\n');
        }
    }

    fn aside<T: AsRef<str>>(
        &mut self,
        label: &str,
        words: impl IntoIterator<Item = T>,
        style: Style,
    ) {
        let width = self.indent().max(label.len() + 1);
        self.wrapped(&format!("{label:>0$} ", width - 1), width, words, style);
    }

    fn heading(&mut self) {
        let trace = self.trace;
        self.text += &format!("{}\n", trace.heading);
        let corners = trace.pixels.iter().step_by(4).map(|(x, y)| format!("({x},{y})"));
        if !trace.pixels.is_empty() {
            self.wrapped("quads at ", 9, corners, Style::new());
        }
        self.text.extend(trace.remarks.iter().map(|remark| printable(remark) + "\n"));
        let lanes: String =
            (0..trace.shown_lanes).step_by(4).map(|lane| format!("{lane:<5}")).collect();
        let is_text = trace.page.rows.iter().any(|row| row.location.line().is_some());
        let margin = self.margin("cycle", if is_text { "line" } else { "byte" }, "src");
        let is_beside = self.has_strips_beside();
        let title =
            format!("{margin}   mode  {lanes}{}", if is_beside { " instruction" } else { "" });
        let title = title.trim_end();
        self.text += &format!("\n{}\n", self.paint(title, Style::new().bold()));
        if let Some(marked) = trace.marked_lane.filter(|&lane| lane < trace.shown_lanes) {
            self.text +=
                &format!("{:1$}v lane {marked}\n", "", self.indent() + marked + marked / 4);
        }
        let Some(samples) = &trace.samples else { return };
        for sample in 0..samples.count {
            let strip = self.strip(|lane| samples.mark(lane, sample).to_string());
            let line = format!("{:>1$} {strip}", format!("sample {sample}"), self.indent() - 1);
            self.text += &format!("{}\n", line.trim_end());
        }
    }

    fn row(&mut self, row: &TraceRow) {
        let mode = match row.mode {
            Mode::Exact => "exact",
            Mode::WholeQuad => "wqm",
            Mode::WholeWave => "wwm",
        };
        let strip = self.strip(|lane| self.cell(row, lane as u32));
        let source = row.location.source().map(|source| source.line.to_string());
        let margin =
            self.margin(&row.cycle.to_string(), &place(&row.location), &source.unwrap_or_default());
        let start = format!("{margin} {} {mode:<5} ", if row.changed { '*' } else { ' ' });
        let style = if row.changed { Style::new().bold() } else { Style::new() };
        let (indent, words) = (self.indent(), row.location.text().split_whitespace());
        if self.has_strips_beside() {
            let width = indent + self.trace.shown_lanes / 4 * 5 + 1;
            self.wrapped(&format!("{start}{strip}  "), width, words, style);
        } else {
            self.wrapped(&format!("{start}  "), indent + 2, words, style);
            if strip != self.last_strip {
                self.text += &format!("{:>1$} {strip}\n", "lanes", indent - 1);
                self.last_strip = strip;
            }
        }
        self.sources(row);
        for note in &row.notes {
            self.aside("^", note.split(' '), AnsiColor::Yellow.on_default());
        }
        row.registers.iter().for_each(|contents| self.contents(contents));
    }

    fn source(&mut self, source: &SourcePosition) {
        let Some(text) = source.text.as_deref() else { return };
        let name = source.file.file_name().unwrap_or_default().display();
        let end = text.floor_char_boundary(SOURCE_TEXT);
        let cut = if end < text.len() { " ..." } else { "" };
        let line = format!("{name}:{}: {}{cut}", source.line, &text[..end]);
        self.aside("//", line.split_whitespace(), AnsiColor::Blue.on_default());
    }

    fn fold(&mut self, fold: &Fold) {
        let Fold { first, last, .. } = fold;
        let (rows, header) = (words::count(fold.rows, "instruction"), fold.header.short());
        let mut text = match first.number == last.number {
            true => format!("{rows} in trip {} of the loop at {header}", last.number),
            false => {
                format!("{rows} in trips {}-{} of the loop at {header}", first.number, last.number)
            }
        };
        if first.exec != last.exec {
            let lanes = words::count(first.exec.count(), "lane");
            text += &format!(", from {lanes} to {}", last.exec.count());
        }
        if let Some((lane, trip)) = self.trace.marked_lane.zip(fold.marked_until)
            && trip < last.number
        {
            text += &format!("; lane {lane} leaves in trip {trip}");
        }
        self.aside("...", text.split(' '), Style::new().italic());
        fold.registers.iter().for_each(|contents| self.contents(contents));
        self.last_strip.clear();
    }

    fn gap(&mut self, rows: usize) {
        let (rows, wave) = (words::count(rows, "more instruction"), self.trace.wave);
        let launch = self.trace.launch.map(|launch| format!("--launch {launch} "));
        let lane = self.trace.marked_lane.map(|lane| format!(" --lane {lane}"));
        let (launch, lane) = (launch.unwrap_or_default(), lane.unwrap_or_default());
        let text = format!("{rows}, which {launch}--wave {wave}{lane} shows");
        self.aside("...", text.split(' '), Style::new().italic());
        self.last_strip.clear();
    }

    fn cell(&self, row: &TraceRow, lane: u32) -> String {
        let color = match row.role(lane) {
            Role::Live => AnsiColor::Green,
            Role::Helper => AnsiColor::Cyan,
            Role::Demoted => AnsiColor::Magenta,
            Role::Killed => AnsiColor::Red,
            Role::Empty => AnsiColor::White,
        };
        match row.is_on(lane) {
            true => self.paint(row.letter(lane), color.on_default().bold()),
            false => self.paint(row.letter(lane), color.on_default().dimmed()),
        }
    }

    /// Shows the lane that each lane read: under the strip for a move within quads, or else as a
    /// list.
    fn sources(&mut self, row: &TraceRow) {
        let sources = &row.sources[..row.sources.len().min(self.trace.shown_lanes)];
        let reads = || {
            sources
                .iter()
                .enumerate()
                .filter_map(|(lane, from)| Some((lane, usize::from((*from)?))))
        };
        if reads().next().is_none() {
            return;
        }
        if reads().all(|(lane, from)| lane / 4 == from / 4) {
            let strip = self
                .strip(|lane| sources[lane].map_or("-".to_owned(), |from| (from % 4).to_string()));
            return self.aside("from", [strip + "  (lane of the quad)"], Style::new());
        }
        let quad = |quad: &[Option<u8>]| {
            Vec::from_iter(
                quad.iter().map(|from| from.map_or("-".to_owned(), |from| from.to_string())),
            )
            .join(",")
        };
        self.aside("from lane", sources.chunks(4).map(quad), Style::new());
    }

    fn contents(&mut self, contents: &RegisterValue) {
        if !contents.is_vector() {
            return self.aside(
                &format!("{} =", contents.name),
                contents.words.iter().map(|&word| contents.format_word(word)),
                Style::new(),
            );
        }
        for (index, lanes) in contents.words[..self.trace.shown_lanes].chunks(8).enumerate() {
            let quad = |words: &[u32]| {
                words
                    .iter()
                    .map(|&word| format!("{:>11}", contents.format_word(word)))
                    .collect::<String>()
            };
            let line = format!(
                "{:>2}:{}",
                8 * index,
                Vec::from_iter(lanes.chunks(4).map(quad)).join("  |")
            );
            self.aside(
                &if index == 0 { format!("{} =", contents.name) } else { String::new() },
                [line],
                Style::new(),
            );
        }
    }
}

impl Trace {
    /// The trace as text of at most 120 columns, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let legend = if self.page.is_last { legend([self].into_iter()) } else { String::new() };
        table(self, &self.page.lines, color) + &legend
    }
}
