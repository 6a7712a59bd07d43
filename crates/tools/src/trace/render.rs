//! A trace as text. Colour only repeats what the letters say.

use anstyle::{AnsiColor, Style};
use quadwave_trace::{Mode, Role};

use super::page::Trace;
use super::registers::RegisterValue;
use super::rows::TraceRow;

const COLUMNS: usize = 120;

pub(super) const LEGEND: &str = "\n\
L live, H helper, D demoted, K killed; lower case is off in EXEC. An empty lane is + when on and . when off.\n\
Lanes and mode are as the instruction left them. * marks a change of the mode or of the live mask.\n";

struct TableWriter<'a> {
    trace: &'a Trace,
    color: bool,
    /// The width of the cycle column, and of that and the line column together.
    cycles: usize,
    margin: usize,
    text: String,
}

pub(super) fn table(trace: &Trace, color: bool) -> String {
    // The pages of a long trace must line up without seeing each other, so they use wide columns.
    let least = if trace.is_first && trace.is_last { [5, 4] } else { [10, 7] };
    let cycles = trace.rows.last().map_or(0, |row| row.cycle.to_string().len()).max(least[0]);
    let margin = trace.rows.iter().map(|row| place(row).len()).fold(least[1], usize::max);
    let mut table =
        TableWriter { trace, color, cycles, margin: cycles + 1 + margin, text: String::new() };
    if trace.is_first {
        table.heading();
        trace.registers.iter().for_each(|contents| table.contents(contents));
    }
    trace.rows.iter().for_each(|row| table.row(row));
    if trace.unrecorded > 0 {
        table.text += &format!("... and {} more instructions\n", trace.unrecorded);
    }
    table.text
}

fn place(row: &TraceRow) -> String {
    let location = &row.location;
    location
        .line()
        .map_or_else(|| format!("{:#x}", location.offset().unwrap_or(0)), |line| line.to_string())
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

    fn margin_of(&self, cycle: impl std::fmt::Display, place: &str) -> String {
        format!("{cycle:>0$} {place:>1$}", self.cycles, self.margin - self.cycles - 1)
    }

    /// The column at which the strip begins.
    fn indent(&self) -> usize {
        self.margin + 9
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
            let (word, last) = (word.as_ref(), lines.last_mut().expect("there is a line"));
            match last.len() {
                0 => *last += word,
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
        let lanes: String =
            (0..trace.shown_lanes).step_by(4).map(|lane| format!("{lane:<5}")).collect();
        let is_text = trace.rows.iter().any(|row| row.location.line().is_some());
        let title = format!(
            "{:>1$}   mode  {lanes} instruction",
            self.margin_of("cycle", if is_text { "line" } else { "byte" }),
            self.margin
        );
        self.text += &format!("\n{}\n", self.paint(title, Style::new().bold()));
        if let Some(marked) = trace.marked_lane.filter(|&lane| lane < trace.shown_lanes) {
            self.text +=
                &format!("{:1$}v lane {marked}\n", "", self.indent() + marked + marked / 4);
        }
    }

    fn row(&mut self, row: &TraceRow) {
        let mode = match row.mode {
            Mode::Exact => "exact",
            Mode::WholeQuad => "wqm",
            Mode::WholeWave => "wwm",
        };
        let strip = self.strip(|lane| self.cell(row, lane as u32));
        let start = format!(
            "{:>1$} {2} {mode:<5} {strip}  ",
            self.margin_of(row.cycle, &place(row)),
            self.margin,
            if row.changed { '*' } else { ' ' }
        );
        let width = self.indent() + self.trace.shown_lanes / 4 * 5 + 1;
        let style = if row.changed { Style::new().bold() } else { Style::new() };
        self.wrapped(&start, width, row.location.text().split_whitespace(), style);
        self.sources(row);
        for note in &row.notes {
            self.aside("^", note.split(' '), AnsiColor::Yellow.on_default());
        }
        row.registers.iter().for_each(|contents| self.contents(contents));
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
        table(self, color) + if self.is_last { LEGEND } else { "" }
    }
}
