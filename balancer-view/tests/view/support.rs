use balancer_core::{Balancer, Control, Plan, Snapshot, Usage};
use balancer_view::PlanView;
use serde_json::{Value, json};

/// A snapshot with its plan.
pub(crate) struct Planned {
    pub(crate) snapshot: Snapshot,
    pub(crate) balancer: Balancer,
    pub(crate) plan: Plan,
    pub(crate) usage: Usage,
}

impl Planned {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        let balancer = Balancer::builder().build();
        let (plan, usage) = balancer.plan_with_usage(&snapshot, Control::default()).unwrap();
        Self { snapshot, balancer, plan, usage }
    }

    pub(crate) fn view(&self) -> PlanView<'_> {
        PlanView::new(&self.snapshot, self.balancer.config(), &self.plan, &self.usage)
    }
}

/// Servers `rs0`, `rs1` and so on, each with regions of table `t` that have these read rates.
pub(crate) fn reading(rates: &[&[f64]]) -> Snapshot {
    let (mut servers, mut regions) = (Vec::<Value>::new(), Vec::new());
    for (server, rates) in rates.iter().enumerate() {
        let name = format!("rs{server},16020,1");
        servers.push(json!({"name": name}));
        for (index, rate) in rates.iter().enumerate() {
            let region = format!("r{server}-{index}");
            regions.push(json!({"name": region, "table": "t", "server": name, "read_rate": rate}));
        }
    }
    serde_json::from_value(json!({"servers": servers, "regions": regions})).unwrap()
}
