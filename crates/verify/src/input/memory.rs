//! Gives a trial's resources their addresses and descriptors.

use std::collections::BTreeMap;
use std::path::Path;

use quadwave_device::Lds;
use quadwave_isa::Target;
use quadwave_loader::Shader;
use quadwave_report::Error;
use quadwave_scenario::model::{Data, DataMap, Resource};
use quadwave_scenario::prepare::data::{DataContext, DataReader};
use quadwave_scenario::prepare::{Resources, jobs, lay_out_resources};
use quadwave_scenario::{ScenarioText, ValuePath};

use super::test_input::TestInput;

/// Resources at the addresses that a saved scenario would give them.
pub(crate) struct PlacedResources<'a> {
    pub layout: Resources,
    source: ScenarioText,
    stated: &'a BTreeMap<String, Resource>,
    target: Target,
}

impl<'a> PlacedResources<'a> {
    /// Errors name `file`. If there is machine `code`, it is mapped too.
    pub(crate) fn new(
        file: &Path,
        stated: &'a BTreeMap<String, Resource>,
        target: Target,
        code: Option<&Shader>,
    ) -> Result<Self, Error> {
        let source = ScenarioText::unwritten(file);
        let layout = lay_out_resources(DataContext { source: &source, stated, target }, code, 0)?;
        Ok(Self { layout, source, stated, target })
    }

    pub(crate) fn reader(&self) -> DataReader<'_> {
        let context =
            DataContext { source: &self.source, stated: self.stated, target: self.target };
        DataReader { context, resources: &self.layout }
    }

    /// The words of a descriptor or an address.
    pub(crate) fn handle_words(&self, handle: &Data) -> Result<Vec<u32>, Error> {
        self.reader().words(handle, &ValuePath::top("resources"), 8, "a descriptor has eight")
    }

    /// The initial contents of LDS as runs of words, by byte offset.
    pub(crate) fn lds_words(&self, lds: &DataMap) -> Result<BTreeMap<u32, Vec<u32>>, Error> {
        jobs::lds(self.reader(), lds, Lds::MAX_SIZE).map(BTreeMap::from_iter)
    }
}

/// A test input whose resources have addresses.
pub(crate) struct PlacedInput<'a> {
    pub input: &'a TestInput,
    pub resources: PlacedResources<'a>,
    /// The input as the reference interpreter takes it, with descriptors and addresses as values.
    pub launch: quadwave_ir::Launch,
}

/// The address at which a trial maps the code.
pub(crate) fn code_address(target: Target) -> u64 {
    let none = BTreeMap::new();
    let placed = PlacedResources::new("".as_ref(), &none, target, None);
    placed.expect("no resource can be at fault").layout.code_address()
}
