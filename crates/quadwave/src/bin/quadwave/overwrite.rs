//! Stops a command's outputs from overwriting its inputs or each other.

use std::path::{Path, PathBuf};

use crate::status::Failure;

/// Refuses an output that is an input or another output. Call it before anything is written.
pub(crate) fn refuse<'a>(
    inputs: impl IntoIterator<Item = PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let named = |input: PathBuf| if input == Path::new("-") { "/dev/stdin".into() } else { input };
    let inputs = inputs.into_iter().map(named);
    let (inputs, outputs) = (Vec::from_iter(inputs), Vec::from_iter(outputs));
    for (index, output) in outputs.iter().enumerate() {
        let refused = |what: &str, other: &Path| {
            let (output, other) = (output.display(), other.display());
            Failure::Usage(format!(
                "{output}: this would overwrite {what} {other}; choose another name"
            ))
        };
        if let Some(input) =
            inputs.iter().find(|input| input.exists() && quadwave::is_same_file(input, output))
        {
            return Err(refused("the input", input));
        }
        if let Some(other) =
            outputs[..index].iter().find(|other| quadwave::is_same_file(other, output))
        {
            return Err(refused("another output,", other));
        }
    }
    Ok(())
}
