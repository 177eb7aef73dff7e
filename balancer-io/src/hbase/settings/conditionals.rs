//! The settings that switch rules on and off.

use balancer_core::{Error, RuleConfig};

use super::{keys, mapper::Mapper, values::refuse};

impl Mapper<'_> {
    pub(super) fn conditionals(&mut self) -> Result<(), Error> {
        for (key, rule) in keys::CONDITIONALS {
            match self.settings.switch(key)? {
                Some(true) => self.enable(rule),
                Some(false) => self.config.conditionals.retain(|on| on.rule != rule),
                None => {}
            }
        }
        let own = self.settings.list(keys::OWN_CONDITIONALS)?;
        for class in self.settings.list(keys::MORE_CONDITIONALS)? {
            self.java_conditional(&class, !own.is_empty())?;
        }
        for rule in own.iter().filter(|&rule| rule != keys::NO_CONDITIONALS) {
            self.enable(rule);
        }
        Ok(())
    }

    /// A site's own class may keep regions safe, so it is passed over only if it `is_replaced`.
    fn java_conditional(&mut self, class: &str, is_replaced: bool) -> Result<(), Error> {
        let (hbase_key, own_key) = (keys::MORE_CONDITIONALS, keys::OWN_CONDITIONALS);
        let name = class.strip_prefix(keys::BALANCER_PACKAGE).unwrap_or(class);
        if let Some((_, rule)) = keys::CONDITIONAL_CLASSES.iter().find(|(own, _)| *own == name) {
            self.enable(rule);
        } else if !class.contains('.') && !class.starts_with(char::is_uppercase) {
            let problem = format!(
                "{class:?} is no Java class name, and HBase loads this key as classes. Move the \
                 names of rules to {own_key}."
            );
            return Err(refuse(hbase_key, problem));
        } else if is_replaced {
            self.warnings.push(format!(
                "The Java class {class:?} in {hbase_key} can't run here. {own_key} takes its place."
            ));
        } else {
            let problem = format!(
                "{class:?} is a Java class name, and Java code can't run here. Name the rules that \
                 take its place in {own_key}, or set that to {:?}.",
                keys::NO_CONDITIONALS
            );
            return Err(refuse(hbase_key, problem));
        }
        Ok(())
    }

    fn enable(&mut self, rule: &str) {
        if !self.config.conditionals.iter().any(|on| on.rule == rule) {
            self.config.conditionals.push(RuleConfig::named(rule));
        }
    }
}
