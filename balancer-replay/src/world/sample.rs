//! The measures of a world.

use balancer_core::ServerState;
use foldhash::HashMap;

use super::state::{SimRegion, SimServer, World};
use crate::job::{self, JobTimes, Task};
use crate::measure::{Measure, Sample};
use crate::scenario::{Measurements, Storage};

impl World<'_> {
    /// Runs a job, and measures it, the placement, and the moves since the last sample.
    pub(crate) fn sample(&mut self) -> Sample {
        let (mut sample, regions_by_server) = (Sample::default(), self.regions_by_server());
        let tasks: Vec<Vec<Task>> = (self.servers.values().zip(&regions_by_server))
            .map(|(server, regions)| regions.iter().filter_map(|&r| self.task(server, r)).collect())
            .collect();
        let job = self.run_job(&tasks);
        let seconds = |ms: f64| ratio(ms / 1000.0, job.tasks as f64).filter(|_| job.mb > 0.0);
        sample[Measure::JobS] = (job.mb > 0.0).then_some(job.end / 1000.0);
        sample[Measure::ResponseS] = seconds(job.wait + job.run);
        sample[Measure::WaitS] = seconds(job.wait);
        sample[Measure::RunS] = seconds(job.run);
        sample[Measure::NetworkGb] = (job.mb > 0.0).then_some(job.network_mb / 1024.0);

        let percent = |share: fn(&Task) -> f64| {
            ratio(100.0 * tasks.iter().flatten().map(|t| t.mb * share(t)).sum::<f64>(), job.mb)
        };
        let on_hosts = self.scenario.model.storage == Storage::FileSystem;
        sample[Measure::Locality] = percent(|task| task.on_host).filter(|_| on_hosts);
        sample[Measure::Cached] = percent(|task| task.cached);

        let peak = |load: fn(&SimRegion) -> f64, of: fn(&GroupLoad) -> Option<f64>| {
            self.group_loads(&regions_by_server, load).iter().filter_map(of).reduce(f64::max)
        };
        sample[Measure::RegionPeak] = peak(|_| 1.0, GroupLoad::peak);
        sample[Measure::SizePeak] = peak(SimRegion::mb, GroupLoad::peak);
        sample[Measure::ReadPeak] = peak(|region| region.served[0], GroupLoad::peak);
        sample[Measure::ReadPeakOverFloor] =
            peak(|region| region.served[0], GroupLoad::peak_over_floor);
        sample[Measure::WritePeak] = peak(|region| region.served[1], GroupLoad::peak);

        let (moved, regions) = (std::mem::take(&mut self.moved), self.regions.len() as f64);
        sample[Measure::Moves] = Some(moved.moves);
        sample[Measure::MovesPerRegion] = ratio(moved.moves, regions);
        sample[Measure::MovedPercent] = ratio(100.0 * moved.moves, regions);
        sample[Measure::RepeatedMoves] = Some(moved.repeated);
        sample[Measure::FailedMoves] = Some(moved.failed);
        sample[Measure::MovedGb] = Some(moved.mb / 1024.0);
        sample[Measure::CrossRackGb] = Some(moved.cross_rack_mb / 1024.0);
        sample[Measure::CopiedGb] = Some(moved.copied_mb / 1024.0);
        sample
    }

    /// A job reads primaries only.
    fn task(&self, server: &SimServer, region: usize) -> Option<Task> {
        let (region, rack) = (&self.regions[region], self.hosts.rack(server.host));
        region.base.replica_of.is_none().then(|| Task {
            mb: region.mb(),
            cached: region.cache.on(server.host),
            on_host: region.blocks.on(server.host),
            in_rack: region.blocks.largest(|host| self.hosts.rack(host) == rack),
        })
    }

    /// Runs each server's tasks, and has it note what it will report of them.
    fn run_job(&mut self, tasks: &[Vec<Task>]) -> JobTimes {
        let model = &self.scenario.model;
        let by_server: Vec<JobTimes> = (self.servers.values().zip(tasks))
            .map(|(server, tasks)| job::run(tasks, server.cores, server.speed, model))
            .collect();
        let job = by_server.iter().fold(JobTimes::default(), JobTimes::plus);
        for (server, times) in self.servers.values_mut().zip(by_server) {
            match model.measurements {
                Some(Measurements::TaskTimes) => server.stated.task_ms = ratio(times.run, times.mb),
                Some(Measurements::Utilization) => {
                    server.stated.utilization = ratio(times.run, server.cores as f64 * job.end);
                }
                None => {}
            }
        }
        job
    }

    /// One load in each server group. Capacities are the real ones.
    fn group_loads(
        &self,
        regions_by_server: &[Vec<usize>],
        load: fn(&SimRegion) -> f64,
    ) -> Vec<GroupLoad> {
        let mut groups = HashMap::<&str, GroupLoad>::default();
        for (server, regions) in self.servers.values().zip(regions_by_server) {
            if !matches!(server.stated.state, ServerState::Live | ServerState::Cordoned) {
                continue;
            }
            let group = groups.entry(server.stated.group_name()).or_default();
            let (mut held, capacity) = (0.0, server.capacity * server.speed);
            for amount in regions.iter().map(|&region| load(&self.regions[region])) {
                held += amount;
                group.largest_region = group.largest_region.max(amount);
            }
            group.total += held;
            group.capacity += capacity;
            group.largest_capacity = group.largest_capacity.max(capacity);
            group.busiest = group.busiest.max(held / capacity);
        }
        groups.into_values().collect()
    }
}

#[derive(Default)]
struct GroupLoad {
    total: f64,
    capacity: f64,
    /// The highest load for a unit of capacity.
    busiest: f64,
    largest_region: f64,
    largest_capacity: f64,
}

impl GroupLoad {
    /// The busiest server's load over its share.
    fn peak(&self) -> Option<f64> {
        ratio(self.busiest * self.capacity, self.total)
    }

    /// The floor is a fair share, or the largest region alone on the largest server if that is more.
    fn peak_over_floor(&self) -> Option<f64> {
        let floor = (self.total / self.capacity).max(self.largest_region / self.largest_capacity);
        ratio(self.busiest, floor)
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
