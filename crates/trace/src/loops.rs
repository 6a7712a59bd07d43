//! Finds loops in the path that a wave takes, whatever their layout in the code.
//!
//! The path so far is kept with its cycles erased. An instruction that is already on it is the
//! header of a loop, and begins another trip.

use std::collections::HashMap;

use quadwave_isa::Branch;
use quadwave_wave::{LaneMask, Located};

/// One pass through a loop, from its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trip {
    /// The index of the loop's first instruction.
    pub header: usize,
    /// The step at which the wave entered the loop, which is earlier for an enclosing loop.
    pub entered: usize,
    /// Counted from 1.
    pub number: usize,
    /// EXEC at the header.
    pub exec: LaneMask,
}

/// What a wave did in one loop, over all the times that it entered it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The index of its first instruction.
    pub header: usize,
    /// How many loops enclose it.
    pub depth: usize,
    /// How many times the wave entered it.
    pub entries: usize,
    /// The fewest trips that followed one entry.
    pub fewest_trips: usize,
    /// The most trips that followed one entry.
    pub most_trips: usize,
    /// For each lane, the most trips after one entry that began with the lane on.
    pub lane_trips: [usize; 64],
}

/// An instruction under one chain of calls, so that a function's second call is not a loop.
struct Site {
    instruction: usize,
    first_step: usize,
    /// Its index in the path, while it is on it.
    position: Option<usize>,
    entries: usize,
    fewest_trips: usize,
    most_trips: usize,
    /// The lanes that were ever on here.
    lanes: LaneMask,
    /// As [`Loop::lane_trips`], once it has had a second trip.
    lane_trips: Option<Box<[usize; 64]>>,
    /// The site of the header of the enclosing loop.
    parent: Option<usize>,
}

/// A site on the path.
struct Visit {
    site: usize,
    trip: Trip,
    /// For each lane, the trips that began with it on. Absent during the first.
    lane_trips: Option<Box<[usize; 64]>>,
}

/// A call that has not returned.
struct Call {
    site: usize,
    return_address: u64,
}

/// Follows one wave's path.
#[derive(Default)]
pub(crate) struct LoopTracker {
    /// The index of each site, by the site of its innermost call and by its address.
    numbers: HashMap<(Option<usize>, u64), usize>,
    /// In the order in which they first ran.
    sites: Vec<Site>,
    path: Vec<Visit>,
    calls: Vec<Call>,
}

impl LoopTracker {
    /// Takes in a step. Returns its site and, if that has run before, the present trip of the
    /// outermost loop that made it run again.
    pub(crate) fn add(
        &mut self,
        step: usize,
        (instruction, address): (usize, u64),
        at: &Located,
        exec: LaneMask,
    ) -> (usize, Option<Trip>) {
        self.calls.pop_if(|call| call.return_address == address);
        let site = self.site(step, instruction, address);
        self.sites[site].lanes |= exec;
        match self.sites[site].position {
            Some(position) => self.repeat(position, exec),
            None => {
                self.sites[site].position = Some(self.path.len());
                let trip = Trip { header: instruction, entered: step, number: 1, exec };
                self.path.push(Visit { site, trip, lane_trips: None });
            }
        }
        if matches!(at.instruction.info().branch(), Some(Branch::Call | Branch::SwapPc)) {
            let return_address = address.wrapping_add(at.instruction.size.into());
            self.calls.push(Call { site, return_address });
        }
        let first_step = self.sites[site].first_step;
        let older = self.path.partition_point(|visit| visit.trip.entered <= first_step);
        (site, (first_step < step).then(|| self.path[older - 1].trip))
    }

    fn site(&mut self, step: usize, instruction: usize, address: u64) -> usize {
        let caller = self.calls.last().map(|call| call.site);
        *self.numbers.entry((caller, address)).or_insert_with(|| {
            self.sites.push(Site {
                instruction,
                first_step: step,
                position: None,
                entries: 0,
                fewest_trips: usize::MAX,
                most_trips: 0,
                lanes: LaneMask::NONE,
                lane_trips: None,
                parent: None,
            });
            self.sites.len() - 1
        })
    }

    /// Begins another trip of the loop whose header has this position in the path.
    fn repeat(&mut self, position: usize, exec: LaneMask) {
        self.erase(position + 1, Some(self.path[position].site));
        let Visit { trip, lane_trips, .. } = &mut self.path[position];
        let counts = lane_trips.get_or_insert_with(|| Box::new(single_trip(trip.exec)));
        exec.lanes().for_each(|lane| counts[lane] += 1);
        (trip.number, trip.exec) = (trip.number + 1, exec);
    }

    /// Takes the visits from a position on off the path, and adds their trips to their sites.
    fn erase(&mut self, position: usize, parent: Option<usize>) {
        for Visit { site, trip, lane_trips } in self.path.drain(position..) {
            let site = &mut self.sites[site];
            site.position = None;
            site.parent = site.parent.or(parent);
            site.entries += 1;
            site.fewest_trips = site.fewest_trips.min(trip.number);
            site.most_trips = site.most_trips.max(trip.number);
            if let Some(counts) = lane_trips {
                let most = site.lane_trips.get_or_insert_with(|| counts.clone());
                most.iter_mut().zip(*counts).for_each(|(most, count)| *most = count.max(*most));
            }
        }
    }

    /// The loops that had a second trip, in the order in which they first ran.
    pub(crate) fn finish(mut self) -> Vec<Loop> {
        self.erase(0, None);
        let sites = &self.sites;
        let summarise = |site: &Site| {
            let (most, once) = (site.lane_trips.as_ref()?, single_trip(site.lanes));
            // Loops with several entrances can each be the other's parent, which `take` bounds.
            let parents = std::iter::successors(site.parent, |&parent| sites[parent].parent);
            Some(Loop {
                header: site.instruction,
                depth: parents.take(MAX_DEPTH).count(),
                entries: site.entries,
                fewest_trips: site.fewest_trips,
                most_trips: site.most_trips,
                lane_trips: std::array::from_fn(|lane| most[lane].max(once[lane])),
            })
        };
        sites.iter().filter_map(summarise).collect()
    }
}

/// The greatest [`Loop::depth`].
const MAX_DEPTH: usize = 16;

/// The trips of each lane after one trip under `exec`.
fn single_trip(exec: LaneMask) -> [usize; 64] {
    std::array::from_fn(|lane| usize::from(exec.contains(lane)))
}
