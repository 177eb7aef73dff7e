//! Self-contained HTML pages. The templates are in `templates/`, and escape every value.

mod axis;
mod busy;
mod chart;
mod json;
mod loads;
mod page;
mod plan;
mod plan_tables;
mod stacks;
mod status;
mod table;

pub use axis::Unit;
pub use chart::{Chart, Line};
pub use page::{ChartsPage, Head, Tile};
pub use plan::plan_page;
pub use status::{ListedGroup, status_page};
