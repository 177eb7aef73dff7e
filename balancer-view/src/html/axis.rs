//! A chart's axis: its range, its round ticks and their labels.

use balancer_core::{Timestamp, amount_words};

use crate::words::{Grouped, duration, megabytes, moment, percent};

const MOST_STEPS: f64 = 5.0;
const DAY: f64 = 86_400.0;

/// What the numbers on an axis are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Unit {
    /// Any amount.
    #[default]
    Number,
    /// Whole things.
    Count,
    /// 1.5 is `1.5×`.
    Ratio,
    /// 0.5 is `50%`.
    Share,
    /// A size.
    Megabytes,
    /// A length of time.
    Seconds,
    /// Seconds since the Unix epoch, as the time of day in UTC.
    Clock,
}

#[derive(Debug)]
pub(super) struct Axis {
    start: f64,
    end: f64,
    unit: Unit,
    /// Between ticks. `None` on a logarithmic axis.
    step: Option<f64>,
}

impl Axis {
    /// From the first value to the last, exactly.
    pub(super) fn spanning((start, end): (f64, f64), unit: Unit) -> Self {
        let end = if end > start { end } else { start + 1.0 };
        Self { start, end, unit, step: Some(unit.round_up((end - start) / MOST_STEPS)) }
    }

    /// Between round numbers close around the values, so that their differences fill the height.
    pub(super) fn around((least, most): (f64, f64), unit: Unit) -> Self {
        // Rounding errors must not look like changes.
        let span = (most - least).max(most.abs() / 100.0);
        let step = unit.round_up(if span.is_normal() { span } else { 1.0 } / MOST_STEPS);
        let (first, last) = ((least / step + 1e-9).floor(), (most / step - 1e-9).ceil());
        let first = if last > first || first == 0.0 { first } else { first - 1.0 };
        Self { start: first * step, end: last.max(first + 1.0) * step, unit, step: Some(step) }
    }

    /// For values above 0, of which the large ones would press the rest into a thin band.
    pub(super) fn logarithmic((least, most): (f64, f64), unit: Unit) -> Self {
        Self { start: least / 1.05, end: most * 1.05, unit, step: None }
    }

    pub(super) fn is_logarithmic(&self) -> bool {
        self.step.is_none()
    }

    /// Where `value` is, from 0 at the start to 100 at the end.
    pub(super) fn percent(&self, value: f64) -> f64 {
        let part = match self.step {
            Some(_) => (value - self.start) / (self.end - self.start),
            None => (value / self.start).ln() / (self.end / self.start).ln(),
        };
        100.0 * part.clamp(0.0, 1.0)
    }

    /// Each tick's place and label.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let values: Vec<_> = match self.step {
            Some(step) => {
                let first = (self.start / step - 1e-9).ceil() as i64;
                let last = (self.end / step + 1e-9).floor() as i64;
                (first..=last).map(|multiple| multiple as f64 * step).collect()
            }
            None => self.logarithmic_ticks(),
        };
        let label = |value| self.unit.tick(value, &values);
        values.iter().map(|&value| (self.percent(value), label(value))).collect()
    }

    fn logarithmic_ticks(&self) -> Vec<f64> {
        let digits: &[f64] = match self.end / self.start {
            ..12.0 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            ..200.0 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let mut values = Vec::new();
        for power in self.start.log10().floor() as i32..=self.end.log10().floor() as i32 {
            values.extend(digits.iter().map(|digit| digit * 10_f64.powi(power)));
        }
        values.retain(|value| (self.start..=self.end).contains(value));
        let stride = values.len().div_ceil(7).max(1);
        values.into_iter().step_by(stride).collect()
    }
}

impl Unit {
    /// One value, as a reader is told it.
    pub(super) fn words(self, value: f64) -> String {
        match self {
            Self::Count if value.fract() == 0.0 => Grouped(value as u64).to_string(),
            Self::Number | Self::Count => amount_words("", value),
            Self::Ratio => format!("{value:.3}×"),
            Self::Share => percent(value),
            Self::Megabytes => megabytes(value),
            Self::Seconds if value < 60.0 => format!("{} s", amount_words("", value)),
            Self::Seconds => duration(value),
            Self::Clock => moment(time(value)),
        }
    }

    /// The smallest round step of at least `least`.
    fn round_up(self, least: f64) -> f64 {
        const CLOCK: [f64; 15] = [
            1.0, 2.0, 5.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0, 1800.0, 3600.0, 7200.0, 14_400.0,
            21_600.0, 43_200.0,
        ];
        let decimal = |least: f64| {
            let power = 10_f64.powf(least.log10().floor());
            let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
            steps.find(|&step| step >= least).unwrap_or(10.0 * power)
        };
        match self {
            Self::Number | Self::Ratio | Self::Share => decimal(least),
            Self::Seconds if least < 1.0 => decimal(least),
            Self::Count => decimal(least.max(1.0)),
            Self::Megabytes => least.max(1.0).log2().ceil().exp2(),
            Self::Clock if least < 60.0 => 60.0,
            Self::Seconds | Self::Clock => (CLOCK.into_iter().find(|&step| step >= least))
                .unwrap_or_else(|| decimal((least / DAY).max(1.0)) * DAY),
        }
    }

    /// The label of one of `all` ticks. Lengths of time all get one unit.
    fn tick(self, value: f64, all: &[f64]) -> String {
        let scaled = |scales: [(f64, &str); 3], smallest: &str, fits: &dyn Fn(f64) -> bool| {
            let scale = scales.into_iter().find(|&(size, _)| fits(size));
            let (size, suffix) = scale.unwrap_or((1.0, smallest));
            format!("{}{suffix}", trimmed(value / size))
        };
        match self {
            Self::Clock => time(value).strftime("%H:%M").to_string(),
            _ if value == 0.0 => "0".to_owned(),
            Self::Number | Self::Count => {
                scaled([(1e9, "G"), (1e6, "M"), (1e3, "k")], "", &|size| value >= size)
            }
            Self::Ratio => format!("{}×", trimmed(value)),
            Self::Share => format!("{}%", trimmed(100.0 * value)),
            Self::Megabytes => megabytes(value),
            Self::Seconds => {
                let divides_all = |size: f64| all.iter().all(|tick| tick % size == 0.0);
                scaled([(DAY, " d"), (3600.0, " h"), (60.0, " min")], " s", &divides_all)
            }
        }
    }
}

fn time(seconds: f64) -> Timestamp {
    Timestamp::from_second(seconds as i64).unwrap_or_default()
}

/// Three steps of 0.1 are 0.3, not 0.30000000000000004.
fn trimmed(value: f64) -> f32 {
    value as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        axis.ticks().into_iter().map(|(_, label)| label).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn ticks_are_round() {
        let spanning = |range, unit| labels(Axis::spanning(range, unit));
        assert_eq!(spanning((0.0, 0.4), Unit::Number), "0|0.1|0.2|0.3|0.4");
        assert_eq!(spanning((1.0, 3.0), Unit::Count), "1|2|3");
        assert_eq!(spanning((0.0, 14.4e6), Unit::Count), "0|5M|10M");
        assert_eq!(spanning((0.0, 7200.0), Unit::Seconds), "0|30 min|60 min|90 min|120 min");
        assert_eq!(spanning((DAY - 4000.0, DAY + 8000.0), Unit::Clock), "23:00|00:00|01:00|02:00");
        assert_eq!(spanning((0.0, 2048.0), Unit::Megabytes), "0|512 MB|1 GB|1.5 GB|2 GB");
    }

    #[test]
    fn the_height_goes_to_the_range_that_the_values_have() {
        let around = |range, unit| labels(Axis::around(range, unit));
        assert_eq!(around((1.06, 1.19), Unit::Ratio), "1.05×|1.1×|1.15×|1.2×");
        assert_eq!(around((1.0, 1.0), Unit::Share), "99.8%|100%");
        assert_eq!(around((0.0, 0.0), Unit::Count), "0|1");
        assert_eq!(labels(Axis::logarithmic((1.0, 6.0), Unit::Ratio)), "1×|1.5×|2×|3×|5×");
    }
}
