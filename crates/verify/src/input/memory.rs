//! Gives a trial's resources their addresses and descriptors.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use quadwave_device::Lds;
use quadwave_isa::Chip;
use quadwave_loader::Shader;
use quadwave_report::Error;
use quadwave_scenario::model::{Data, DataMap, Resource};
use quadwave_scenario::prepare::data::{DataReader, words_of};
use quadwave_scenario::prepare::{Resources, place_resources};
use quadwave_scenario::{Options, Scenario, ScenarioText, ValuePath, model};

use super::test_input::TestInput;

/// Resources at the addresses that a saved scenario would give them.
pub(crate) struct PlacedResources {
    pub layout: Resources,
    scenario: Scenario,
}

impl PlacedResources {
    /// Errors name `file`. The code of `shader` is mapped too, if there is any.
    pub(crate) fn new(
        file: &Path,
        resources: &BTreeMap<String, Resource>,
        chip: &'static Chip,
        shader: Option<&Arc<Shader>>,
    ) -> Result<Self, Error> {
        let chosen = quadwave_loader::Options { chip: Some(chip), ..Default::default() };
        let shader = match shader {
            Some(shader) => shader.clone(),
            None => quadwave_loader::load_text("s_endpgm", "".as_ref(), 1, &chosen)?.into(),
        };
        let mut model =
            model::Scenario::new(Default::default(), model::Launch::Wave(Default::default()));
        model.resources = resources.clone();
        let scenario =
            Scenario::new(ScenarioText::unwritten(file), model, shader, &Options::default());
        Ok(Self { layout: place_resources(&scenario)?, scenario })
    }

    fn reader(&self) -> DataReader<'_> {
        DataReader { scenario: &self.scenario, resources: &self.layout }
    }

    /// The words of a descriptor or an address.
    pub(crate) fn handle_words(&self, handle: &Data) -> Result<Vec<u32>, Error> {
        self.reader().words(handle, &ValuePath::top("resources"), 8, "a descriptor has eight")
    }

    /// The initial contents of LDS as runs of words, by byte offset.
    pub(crate) fn lds_words(&self, lds: &DataMap) -> Result<BTreeMap<u32, Vec<u32>>, Error> {
        let pieces = self.reader().pieces(lds, &ValuePath::top("launch"), Lds::MAX_SIZE.into())?;
        Ok(pieces
            .iter()
            .map(|(offset, contents)| (*offset as u32, words_of(&contents.to_bytes())))
            .collect())
    }
}

/// A test input whose resources have addresses.
pub(crate) struct PlacedInput<'a> {
    pub input: &'a TestInput,
    pub resources: PlacedResources,
    /// The input as the reference interpreter takes it, with descriptors and addresses as values.
    pub launch: quadwave_ir::Launch,
}
