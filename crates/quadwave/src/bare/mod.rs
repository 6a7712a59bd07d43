//! Works out a scenario for a shader that has none.

use quadwave_loader::Shader;

use crate::Error;
use crate::scenario::model::{self, Launch, Scenario};

/// A scenario for a bare shader, and what was assumed to make it.
pub(crate) struct SetUp {
    pub scenario: Scenario,
    pub assumptions: Vec<String>,
}

pub(crate) fn set_up(shader: &Shader) -> Result<SetUp, Error> {
    let file = model::Shader { file: Some(shader.file.clone()), ..Default::default() };
    Ok(SetUp {
        scenario: Scenario::new(file, Launch::Wave(model::Wave::default())),
        assumptions: vec!["one wave with every lane on and no register set".into()],
    })
}
