//! Evaluates an expression on a cluster, once for each distinct input.

use std::sync::Arc;

use balancer_core::{Cluster, RegionId, ServerId};
use cel::{Context, Value};
use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::attribute::{Factors, Scalar};
use super::compile::{Compiled, Expression, MATCHES, Part};

/// An expression may evaluate so many nodes on one cluster, and so many more for each region.
const LEAST_WORK: usize = 5_000_000;
const WORK_PER_REGION: usize = 200;

/// The value of each term. One whose evaluation failed has its message, as `&&` or `||` may still
/// do without it.
type Terms = Vec<Result<Scalar, String>>;

pub(crate) struct Evaluation<'a> {
    compiled: &'a Compiled,
    cluster: &'a Cluster<'a>,
    context: Context<'static, 'static>,
    work_left: usize,
    /// The distinct terms of the servers, each with one such server.
    server_classes: IndexMap<Terms, ServerId>,
    class_of: Vec<usize>,
    /// Places in `verdicts`, by a region's attributes, and by its terms.
    by_attributes: HashMap<Vec<Scalar>, usize>,
    by_terms: HashMap<Terms, usize>,
    /// For each class of servers, whether it is forbidden. `None` if the expression fails there.
    verdicts: IndexSet<Vec<Option<bool>>>,
    /// The first such failure.
    pub(crate) failure: Option<String>,
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(expression: &'a Expression, cluster: &'a Cluster) -> Self {
        let (mut context, compiled) = (Context::default(), expression.0.clone());
        let matches = move |text: Arc<String>, pattern: i64| {
            compiled.patterns[pattern as usize].is_match(&text)
        };
        // The name is not one of the library's own, so this can't fail.
        let _ = context.add_function(MATCHES, matches);
        let mut evaluation = Self {
            compiled: &expression.0,
            cluster,
            context,
            work_left: LEAST_WORK + WORK_PER_REGION * cluster.regions().len(),
            server_classes: IndexMap::new(),
            class_of: Vec::new(),
            by_attributes: HashMap::default(),
            by_terms: HashMap::default(),
            verdicts: IndexSet::new(),
            failure: None,
        };
        let (part, mut known) = (&expression.0.of_server, HashMap::default());
        for server in cluster.servers() {
            let attributes: Vec<_> =
                part.attributes.iter().map(|(_, one)| one.read(cluster, server)).collect();
            let class = *known.entry(attributes).or_insert_with_key(|attributes| {
                let terms = evaluation.terms(part, attributes);
                let class = evaluation.server_classes.entry(terms);
                let number = class.index();
                class.or_insert(server);
                number
            });
            evaluation.class_of.push(class);
        }
        evaluation
    }

    /// A number that stands for the servers which are forbidden to the region, if its loads were
    /// so many times what they are.
    pub(crate) fn verdicts_for(
        &mut self,
        region: RegionId,
        factors: Factors,
    ) -> Result<usize, String> {
        let part = &self.compiled.of_region;
        let attributes: Vec<_> = part
            .attributes
            .iter()
            .map(|(_, one)| one.read(self.cluster, region, factors))
            .collect();
        if let Some(&known) = self.by_attributes.get(&attributes) {
            return Ok(known);
        }
        self.spend(1)?;
        let terms = self.terms(part, &attributes);
        let verdicts = match self.by_terms.get(&terms) {
            Some(&known) => known,
            None => {
                self.spend(self.server_classes.len())?;
                let mut on_each = Vec::new();
                for (of_server, &server) in &self.server_classes {
                    match self.decide(&terms, of_server, region, server) {
                        Ok(is_forbidden) => on_each.push(Some(is_forbidden)),
                        Err(why) => {
                            on_each.push(None);
                            self.failure.get_or_insert(why);
                        }
                    }
                }
                let verdicts = self.verdicts.insert_full(on_each).0;
                self.by_terms.insert(terms, verdicts);
                verdicts
            }
        };
        self.by_attributes.insert(attributes, verdicts);
        Ok(verdicts)
    }

    pub(crate) fn forbids(&self, verdicts: usize, server: ServerId) -> Option<bool> {
        self.verdicts[verdicts][self.class_of[server]]
    }

    fn spend(&mut self, evaluations: usize) -> Result<(), String> {
        let left = self.work_left.checked_sub(evaluations * self.compiled.size);
        self.work_left = left.ok_or(
            "its expression takes too many steps on this cluster. Compare the region with the server in \
             fewer ways, such as by a label and not by the server's name.",
        )?;
        Ok(())
    }

    fn terms<A>(&self, part: &Part<A>, attributes: &[Scalar]) -> Terms {
        let mut scope = self.context.new_inner_scope();
        for ((variable, _), value) in part.attributes.iter().zip(attributes) {
            scope.add_variable_from_value(variable, Value::from(value));
        }
        let value = |term| match scope.resolve(term).map_err(|cause| cause.to_string())? {
            Value::Bool(value) => Ok(Scalar::Bool(value)),
            Value::Int(value) => Ok(Scalar::Int(value)),
            Value::Float(value) => Ok(Scalar::Double(value.to_bits())),
            Value::String(value) => Ok(Scalar::String(value.as_str().into())),
            other => Err(format!("{other:?} is no plain value")),
        };
        part.terms.iter().map(|(_, term)| value(term)).collect()
    }

    /// `region` and `server` are examples of those with such terms.
    fn decide(
        &self,
        of_region: &Terms,
        of_server: &Terms,
        region: RegionId,
        server: ServerId,
    ) -> Result<bool, String> {
        let (mut scope, mut failure) = (self.context.new_inner_scope(), None);
        let variables = self.compiled.of_region.terms.iter().chain(&self.compiled.of_server.terms);
        for ((variable, _), term) in variables.zip(of_region.iter().chain(of_server)) {
            match term {
                Ok(value) => scope.add_variable_from_value(variable, Value::from(value)),
                Err(why) => failure = Some(why.clone()),
            }
        }
        match scope.resolve(&self.compiled.rest) {
            Ok(value) => Ok(value == Value::Bool(true)),
            Err(cause) => {
                let (region, server) =
                    (&self.cluster.region(region).name, &self.cluster.server(server).name);
                let why = failure.unwrap_or_else(|| cause.to_string());
                Err(format!(
                    "its expression fails for region {region:?} on {server:?}: {}",
                    why.escape_debug()
                ))
            }
        }
    }
}

impl From<&Scalar> for Value {
    fn from(scalar: &Scalar) -> Self {
        match scalar {
            Scalar::Bool(value) => Self::Bool(*value),
            Scalar::Int(value) => Self::Int(*value),
            Scalar::Double(bits) => Self::Float(f64::from_bits(*bits)),
            Scalar::String(text) => Self::String(Arc::new(text.to_string())),
        }
    }
}
