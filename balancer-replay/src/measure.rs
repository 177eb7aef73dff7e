//! What is measured in each round, and how rounds and repetitions are summed up.

use std::ops::{Index, IndexMut, Range};
use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

/// Declares [`Measure`], with each title as its documentation.
macro_rules! measures {
    ($($name:ident: $title:literal,)*) => {
        /// What is measured in a round.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Measure {
            $(#[doc = $title] $name,)*
        }

        impl Measure {
            pub(crate) const ALL: [Self; [$($title),*].len()] = [$(Self::$name),*];

            /// Its meaning, in a few words.
            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$name => $title,)*
                }
            }
        }
    };
}

measures! {
    JobS: "Job time",
    ResponseS: "A task's response time",
    WaitS: "A task's wait",
    RunS: "A task's run time",
    NetworkGb: "Read over the network by a job",
    Moves: "Moves",
    MovesPerRegion: "Moves per region",
    MovedPercent: "Regions moved in a round",
    RepeatedMoves: "Moves of regions that had moved before",
    FailedMoves: "Failed moves",
    MovedGb: "Moved",
    CrossRackGb: "Moved between racks",
    CopiedGb: "Blocks copied before moves",
    RegionPeak: "Peak of regions",
    SizePeak: "Peak of store files",
    ReadPeak: "Peak of reads",
    ReadPeakOverFloor: "Peak of reads over its floor",
    WritePeak: "Peak of writes",
    Locality: "Locality",
    Cached: "Cached",
    Violations: "Violations",
    HotKeys: "Regions that the plan reports as hot keys",
}

impl Measure {
    /// How its rounds make one figure, unless an assertion says otherwise.
    pub fn usual_take(self) -> Take {
        match self {
            Self::Moves | Self::MovesPerRegion | Self::RepeatedMoves | Self::FailedMoves => {
                Take::Sum
            }
            Self::MovedGb | Self::CrossRackGb | Self::CopiedGb => Take::Sum,
            _ => Take::Mean,
        }
    }
}

impl fmt::Display for Measure {
    /// The same word as in a file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One round's measures. A cluster may lack some, such as locality on an object store.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample([Option<f64>; Measure::ALL.len()]);

impl Index<Measure> for Sample {
    type Output = Option<f64>;

    fn index(&self, measure: Measure) -> &Self::Output {
        &self.0[measure as usize]
    }
}

impl IndexMut<Measure> for Sample {
    fn index_mut(&mut self, measure: Measure) -> &mut Self::Output {
        &mut self.0[measure as usize]
    }
}

/// All that was measured of one policy.
pub(crate) struct PolicySamples {
    pub(crate) policy: String,
    /// For each repetition, the start and then each round.
    pub(crate) repetitions: Vec<Vec<Sample>>,
}

impl PolicySamples {
    /// The figure of these samples, for each repetition that has the measure.
    pub(crate) fn figures(&self, measure: Measure, take: Take, samples: Range<usize>) -> Vec<f64> {
        let mut figures = Vec::new();
        for repetition in &self.repetitions {
            let values = repetition[samples.clone()].iter().filter_map(|sample| sample[measure]);
            figures.extend(take.figure(values.collect()));
        }
        figures
    }
}

/// How several rounds make one figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Take {
    /// Their mean.
    Mean,
    /// Their sum.
    Sum,
    /// The largest.
    Max,
    /// The smallest.
    Min,
    /// The last.
    Last,
    /// The last less the first.
    Change,
}

impl Take {
    /// The first of the `times` that counts. The start is no round, so only a change reaches back
    /// to it.
    pub(crate) fn first_sample(self, times: &[Duration], warm_up: Option<Duration>) -> usize {
        match self {
            Self::Change => 0,
            Self::Mean => times.partition_point(|&time| time <= warm_up.unwrap_or_default()),
            _ => 1,
        }
    }

    fn figure(self, values: Vec<f64>) -> Option<f64> {
        let (first, last) = (*values.first()?, *values.last()?);
        Some(match self {
            Self::Mean => values.iter().sum::<f64>() / values.len() as f64,
            Self::Sum => values.iter().sum(),
            Self::Max => values.into_iter().fold(first, f64::max),
            Self::Min => values.into_iter().fold(first, f64::min),
            Self::Last => last,
            Self::Change => last - first,
        })
    }
}

impl fmt::Display for Take {
    /// The same word as in a file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A figure over repetitions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Their mean.
    pub mean: f64,
    /// The sample standard deviation; `None` for one repetition.
    pub spread: Option<f64>,
}

impl Estimate {
    pub(crate) fn of(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let spread = (count > 1.0).then(|| (squares / (count - 1.0)).sqrt());
        (count > 0.0).then_some(Self { mean, spread })
    }
}

impl fmt::Display for Estimate {
    /// The mean to three digits or more, and the spread to the same place.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ROUNDING_ERROR: f64 = 1e-12;
        let digits = if self.mean == 0.0 { 2.0 } else { self.mean.abs().log10().floor() };
        let decimals = (2.0 - digits).clamp(0.0, 4.0) as usize;
        write!(f, "{:.decimals$}", self.mean)?;
        match self.spread.filter(|&spread| spread > ROUNDING_ERROR * self.mean.abs()) {
            Some(spread) => write!(f, " ±{spread:.decimals$}"),
            None => Ok(()),
        }
    }
}

#[test]
fn rounds_then_repetitions_make_one_figure() {
    let sample = |value| {
        let mut sample = Sample::default();
        sample[Measure::Moves] = Some(value);
        sample
    };
    let repetitions = vec![[4.0, 1.0, 2.0].map(sample).into(), [4.0, 3.0, 8.0].map(sample).into()];
    let samples = PolicySamples { policy: String::new(), repetitions };
    let figure = |take: Take, measure| Estimate::of(&samples.figures(measure, take, 0..3));
    let takes = [Take::Mean, Take::Sum, Take::Max, Take::Min, Take::Last, Take::Change];
    assert_eq!(
        takes.map(|take| figure(take, Measure::Moves).unwrap().to_string()),
        ["3.67 ±1.89", "11.0 ±5.7", "6.00 ±2.83", "2.00 ±1.41", "5.00 ±4.24", "1.00 ±4.24"]
    );
    assert_eq!(figure(Take::Mean, Measure::Locality), None);
}
