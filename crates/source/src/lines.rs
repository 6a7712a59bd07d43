//! Finds the source lines of the code, in what the driver printed while it compiled.
//!
//! Debug information changes how ACO schedules, so the code that runs is compiled without it. The
//! host then compiles twice more, without it and with it, and has ACO print its IR.

use quadwave_loader::{LineRow, Shader, aco_line_rows};

const SELECTED: &str = "After Instruction Selection:";
const ALLOCATED: &str = "After RA:";

/// The rows name files and lines as the SPIR-V does.
pub(crate) fn rows(log: &str, shader: &Shader) -> Vec<LineRow> {
    let ([.., plain, marked], [.., allocated]) =
        (&irs(log, SELECTED)[..], &irs(log, ALLOCATED)[..])
    else {
        return Vec::new();
    };
    // The numbers of the temporaries are all that joins the two compilations.
    let unmarked = marked.iter().filter(|line| !line.trim_start().starts_with("//"));
    if unmarked.eq(plain) { aco_line_rows(marked, allocated, &shader.listing) } else { Vec::new() }
}

/// The lines of each IR that was printed under a heading.
fn irs<'a>(log: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let lines = |text: &'a str| text.lines().skip(1).take_while(|line| !line.is_empty()).collect();
    log.split(heading).skip(1).map(lines).collect()
}
