//! One wave with given registers.

use quadwave_device::{Lds, Memory};
use quadwave_isa::{Generation, slot};
use quadwave_wave::Wave;

use crate::draw::differences;
use crate::group::{Group, Progress};
use crate::launch::require;
use crate::{Error, Launch, Totals, Watch};

/// A wave that belongs to no draw or dispatch.
#[derive(Clone, Debug, Default)]
pub struct SingleWave {
    /// The lanes that begin switched on; by default, all.
    pub exec: Option<u64>,
    /// It is no pixel wave, so the other lanes of its quads are not helpers.
    pub compute: bool,
    /// By VGPR number: the words of its lanes from lane 0.
    pub vgprs: Vec<(u8, Vec<u32>)>,
    /// By byte offset: words of LDS.
    pub lds: Vec<(u32, Vec<u32>)>,
    /// By byte offset: one word of scratch for each lane from lane 0.
    pub scratch: Vec<(u32, Vec<u32>)>,
    /// The workgroup's ID, which gfx12 gives a compute wave in TTMP registers.
    pub group_id: [u32; 3],
    /// Each attribute's value at the three vertices of the wave's one triangle.
    pub attributes: Vec<[[f32; 4]; 3]>,
}

/// A lone wave after its last instruction.
pub struct Finished {
    /// Its registers and exports.
    pub wave: Wave,
    /// Its LDS.
    pub lds: Lds,
    /// It returned to an epilog or a caller, so its registers are its result.
    pub returned: bool,
    /// What it did.
    pub totals: Totals,
}

impl SingleWave {
    /// Runs the wave on this thread.
    pub fn run(
        &self,
        launch: &Launch,
        memory: &Memory,
        watch: Option<Watch>,
    ) -> Result<Finished, Error> {
        launch.validate()?;
        let (watchers, collect) = watch.map(|watch| (watch.watchers, watch.collect)).unzip();
        let mut group = Group::new(launch, 1);
        self.start(&mut group, launch)?;
        if let Some(watchers) = &watchers {
            group.watch(watchers, 0);
        }
        let progress = group.run(memory, true);
        if let Some((report, mut collect)) = group.report().zip(collect) {
            collect(report);
        }
        if let Progress::Stopped(stopped) = progress {
            return Err(Error::Stopped(stopped));
        }
        let mut totals = Totals { waves: 1, ..Totals::default() };
        group.add_to(&mut totals);
        let member = group.members.remove(0);
        Ok(Finished { returned: member.returned(), wave: member.wave, lds: group.lds, totals })
    }

    fn start(&self, group: &mut Group, launch: &Launch) -> Result<(), Error> {
        let lanes = launch.program.target().wave_size.lanes();
        let first_lanes = |count: usize| ((1u128 << count) - 1) as u64;
        let exec = self.exec.unwrap_or(first_lanes(lanes));
        require!(exec <= first_lanes(lanes), "exec {exec:#x} does not fit a wave of {lanes} lanes");

        group.begin(None, &[]);
        let member = &mut group.members[0];
        if self.compute {
            member.launch_items(exec);
        } else {
            member.launch_pixels(exec);
        }
        member.preset_user_sgprs(launch, 0);
        member.set_parameters([self.attributes.iter().copied().map(differences)].into_iter());
        for (vgpr, words) in &self.vgprs {
            let count = words.len();
            require!(count <= lanes, "v{vgpr} is given {count} words, but has {lanes} lanes");
            member.preset_vgpr(*vgpr, first_lanes(count))[..count].copy_from_slice(words);
        }
        for (offset, words) in &self.scratch {
            member.wave.scratch_mut(*offset)[..words.len()].copy_from_slice(words);
        }
        if self.compute && launch.program.target().generation == Generation::Gfx12 {
            let [x, y, z] = self.group_id;
            for (ttmp, word) in [(7, z << 16 | y & 0xffff), (8, 0), (9, x)] {
                member.preset_sgpr(slot::TTMP + ttmp, word);
            }
        }
        group.preset_lds(&self.lds);
        Ok(())
    }
}
