//! The files that a scenario is made from.

use std::path::PathBuf;

use crate::model::{Data, Expectation, Launch, Resource};
use crate::scenario::Scenario;

impl Scenario {
    /// The scenario's own file, and each that it or its options name: shaders, data, textures and
    /// expected pictures.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let pictures = self.model.expect.iter().filter_map(|expectation| match expectation {
            Expectation::Image { file, .. } => Some(self.source.resolve(file)),
            _ => None,
        });
        self.inputs_but_expected_pictures().into_iter().chain(pictures).collect()
    }

    pub(crate) fn inputs_but_expected_pictures(&self) -> Vec<PathBuf> {
        let textures = self.model.resources.values().filter_map(|resource| match resource {
            Resource::Image(image) => image.file.as_ref(),
            _ => None,
        });
        let data = self.all_data().into_iter().filter_map(|data| match data {
            Data::File(file) => Some(file),
            _ => None,
        });
        let named = self.model.shader.file.iter().chain(textures).chain(data);
        let chosen = [&self.options.shader, &self.options.machine, &self.options.llc];
        [self.file().to_owned()]
            .into_iter()
            .chain(named.map(|file| self.source.resolve(file)))
            .chain(self.launched.iter().flat_map(|launched| launched.input_files.clone()))
            .chain(chosen.into_iter().flatten().cloned())
            .collect()
    }

    fn all_data(&self) -> Vec<&Data> {
        let model = &self.model;
        let (mut maps, mut arguments) = (vec![&model.sgprs, &model.user_data], &[][..]);
        for resource in model.resources.values() {
            match resource {
                Resource::Buffer(buffer) => maps.push(&buffer.data),
                Resource::Image(image) => maps.push(&image.data),
                Resource::Sampler(_) => {}
            }
        }
        match &model.launch {
            Launch::Draw(_) => {}
            Launch::Wave(wave) => maps.extend([&wave.vgprs, &wave.lds, &wave.scratch]),
            Launch::Dispatch(dispatch) => {
                maps.push(&dispatch.lds);
                arguments = &dispatch.args;
            }
        }
        for expectation in &model.expect {
            match expectation {
                Expectation::Memory { data, .. }
                | Expectation::Lds { data, .. }
                | Expectation::Scratch { data, .. } => maps.push(data),
                Expectation::Registers { sgprs, vgprs, .. } => maps.extend([sgprs, vgprs]),
                _ => {}
            }
        }
        maps.into_iter().flat_map(|map| map.values()).chain(arguments).collect()
    }
}
