//! Prints the code of a driver's launch.

use std::sync::Arc;

use quadwave_report::Error;

use crate::listing;
use crate::workload::{StageProgram, Workload};

impl Workload {
    /// The lines of one program of the launch: by default that of its last stage.
    /// `program` is a stage, such as `vertex`, or the address of code that a wave jumps to.
    pub fn disassembly(&self, program: Option<&str>) -> Result<Vec<String>, Error> {
        if program.is_some() {
            self.code()?;
        }
        let programs = self.reached();
        let key = |StageProgram { stage, program }: &StageProgram| match program.is_continuation() {
            true => format!("{:#x}", program.address_of(program.entry())),
            false => stage.to_string(),
        };
        let found = programs.iter().find(|reached| match program {
            Some(wanted) => key(reached).eq_ignore_ascii_case(wanted),
            None => Arc::ptr_eq(&reached.program, &self.program),
        });
        let StageProgram { stage, program } = found.ok_or_else(|| {
            let known = Vec::from_iter(programs.iter().map(key)).join(", ");
            Error::at((self.names.locate_launch)(), format!("its programs are {known}"))
        })?;
        Ok(listing::lines(*stage, program).into_iter().map(|line| line.text).collect())
    }
}
